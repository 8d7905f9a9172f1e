#include "tuning/chrf.hh"

#include "tuning/ngrams.hh"

namespace topicbtg {

void CountChrf(const SequencesByLine& candidates, const SequencesByLine& references, std::int32_t* rows) {
  for (std::size_t line = 0; line < candidates.lines; ++line) {
    const std::int64_t first = candidates.line_offsets[line], last = candidates.line_offsets[line + 1];
    std::vector<double> best_scores(last - first, -1);
    for (auto r = references.line_offsets[line]; r < references.line_offsets[line + 1]; ++r) {
      const std::int64_t reference_length = references.word_offsets[r + 1] - references.word_offsets[r];
      ReferenceNgrams<kChrfOrder> ngrams;
      ngrams.Add(references.words + references.word_offsets[r], reference_length);
      for (auto c = first; c < last; ++c) {
        const std::int64_t length = candidates.word_offsets[c + 1] - candidates.word_offsets[c];
        std::int32_t matches[kChrfOrder];
        ngrams.CountMatches(candidates.words + candidates.word_offsets[c], length, matches);
        double row[kChrfWidth];
        for (std::size_t n = 0; n < kChrfOrder; ++n) {
          const std::int32_t in_reference = NgramCount(reference_length, n + 1);
          row[3 * n] = in_reference ? NgramCount(length, n + 1) : 0;
          row[3 * n + 1] = in_reference;
          row[3 * n + 2] = matches[n];
        }
        if (const double score = ChrfScore(row); score > best_scores[c - first]) {
          best_scores[c - first] = score;
          std::copy_n(row, kChrfWidth, rows + c * kChrfWidth);
        }
      }
    }
  }
}

double ChrfScore(const double* sums) {
  constexpr double kRecallWeight = 4;  // beta squared
  double precision = 0, recall = 0, orders = 0;
  for (const double* counts = sums; counts < sums + kChrfWidth; counts += 3) {
    if (counts[0] <= 0 || counts[1] <= 0) continue;
    precision += counts[2] / counts[0];
    recall += counts[2] / counts[1];
    ++orders;
  }
  if (precision + recall <= 0) return 0;
  precision /= orders;
  recall /= orders;
  return 100 * ((1 + kRecallWeight) * precision * recall / (kRecallWeight * precision + recall));
}

}  // namespace topicbtg
