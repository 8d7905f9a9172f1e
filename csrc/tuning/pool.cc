#include "tuning/pool.hh"

#include <algorithm>
#include <cstring>
#include <vector>

namespace topicbtg {
namespace {

std::uint64_t Combine(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

}  // namespace

void ScoreLine(const Pool& pool, std::size_t line, const double* weights, float* scores) {
  const std::size_t first = pool.line_offsets[line], count = pool.line_offsets[line + 1] - first;
  std::fill_n(scores, count, 0.0f);
  for (std::size_t f = 0; f < pool.feature_count; ++f) {
    const float weight = weights[f];
    if (weight == 0) continue;
    const float* values = pool.features + f * pool.size() + first;
    for (std::size_t c = 0; c < count; ++c) scores[c] += weight * values[c];
  }
}

void ScorePool(const Pool& pool, const double* weights, float* scores) {
  for (std::size_t line = 0; line < pool.lines; ++line) {
    ScoreLine(pool, line, weights, scores + pool.line_offsets[line]);
  }
}

double ScoreWinners(const Pool& pool, const double* weights) {
  std::vector<double> sums(pool.metric.width);
  std::vector<float> scores;
  for (std::size_t line = 0; line < pool.lines; ++line) {
    scores.resize(pool.line_offsets[line + 1] - pool.line_offsets[line]);
    ScoreLine(pool, line, weights, scores.data());
    const auto winner = std::max_element(scores.begin(), scores.end()) - scores.begin();
    const std::int32_t* row = pool.row(pool.line_offsets[line] + winner);
    for (std::size_t s = 0; s < sums.size(); ++s) sums[s] += row[s];
  }
  return pool.metric.score(sums.data());
}

void Fingerprint(const SequencesByLine& candidates, const float* features, std::size_t feature_count,
                 std::uint64_t* hashes) {
  for (std::size_t line = 0; line < candidates.lines; ++line) {
    for (auto c = candidates.line_offsets[line]; c < candidates.line_offsets[line + 1]; ++c) {
      std::uint64_t hash = Combine(~std::uint64_t{0}, line);
      for (auto w = candidates.word_offsets[c]; w < candidates.word_offsets[c + 1]; ++w) {
        hash = Combine(hash, candidates.words[w]);
      }
      for (std::size_t f = 0; f < feature_count; ++f) {
        std::uint32_t bits;
        std::memcpy(&bits, features + c * feature_count + f, sizeof bits);
        hash = Combine(hash, bits);
      }
      hashes[c] = hash;
    }
  }
}

}  // namespace topicbtg
