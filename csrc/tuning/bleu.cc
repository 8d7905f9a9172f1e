#include "tuning/bleu.hh"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>
#include <vector>

#include "tuning/ngrams.hh"

namespace topicbtg {
namespace {

// Of two equally close lengths, BLEU takes the shorter.
std::int64_t ClosestLength(const std::vector<std::int64_t>& lengths, std::int64_t length) {
  return *std::min_element(lengths.begin(), lengths.end(), [length](std::int64_t a, std::int64_t b) {
    return std::pair(std::abs(a - length), a) < std::pair(std::abs(b - length), b);
  });
}

}  // namespace

void CountBleu(const SequencesByLine& candidates, const SequencesByLine& references, std::int32_t* rows) {
  for (std::size_t line = 0; line < candidates.lines; ++line) {
    ReferenceNgrams<kBleuOrder> ngrams;
    std::vector<std::int64_t> lengths;
    for (auto r = references.line_offsets[line]; r < references.line_offsets[line + 1]; ++r) {
      lengths.push_back(references.word_offsets[r + 1] - references.word_offsets[r]);
      ngrams.Add(references.words + references.word_offsets[r], lengths.back());
    }
    for (auto c = candidates.line_offsets[line]; c < candidates.line_offsets[line + 1]; ++c) {
      const std::int64_t length = candidates.word_offsets[c + 1] - candidates.word_offsets[c];
      std::int32_t* row = rows + c * kBleuWidth;
      row[0] = length;
      row[1] = ClosestLength(lengths, length);
      ngrams.CountMatches(candidates.words + candidates.word_offsets[c], length, row + kBleuMatches);
      for (std::size_t n = 0; n < kBleuOrder; ++n) row[kBleuTotals + n] = NgramCount(length, n + 1);
    }
  }
}

double BleuScore(const double* sums) {
  if (sums[kBleuMatches] <= 0 || sums[kBleuWidth - 1] <= 0) return 0;
  double matches = 1, totals = 1, stand_in = 1;
  for (std::size_t n = 0; n < kBleuOrder; ++n) {
    matches *= sums[kBleuMatches + n] > 0 ? sums[kBleuMatches + n] : (stand_in /= 2);
    totals *= sums[kBleuTotals + n];
  }
  static_assert(kBleuOrder == 4, "two square roots take the geometric mean");
  const double brevity = sums[0] < sums[1] ? std::exp(1 - sums[1] / sums[0]) : 1;
  return 100 * brevity * std::sqrt(std::sqrt(matches / totals));
}

}  // namespace topicbtg
