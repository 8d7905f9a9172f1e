// The pooled n-best candidates as the optimisers see them. Python owns the arrays.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tuning/metric.hh"

namespace topicbtg {

// Every line has a candidate. Among candidates of equal score the first wins, in every kernel.
struct Pool {
  std::size_t lines;
  std::size_t feature_count;
  const std::int64_t* line_offsets;  // [lines + 1]
  const float* features;             // [feature_count, size()], so that a dot product vectorises
  const std::int32_t* statistics;    // [size(), metric.width]
  AdditiveMetric metric;

  std::size_t size() const { return line_offsets[lines]; }
  const std::int32_t* row(std::size_t candidate) const { return statistics + candidate * metric.width; }
  float feature(std::size_t candidate, std::size_t f) const { return features[f * size() + candidate]; }
};

// Writes the model scores of one line's candidates.
void ScoreLine(const Pool& pool, std::size_t line, const double* weights, float* scores);

// Writes the model scores of all candidates.
void ScorePool(const Pool& pool, const double* weights, float* scores);

// The metric's score for the candidates that these weights put first.
double ScoreWinners(const Pool& pool, const double* weights);

// Writes a hash of each candidate's line, words and features; `features` is [candidates, feature_count].
void Fingerprint(const SequencesByLine& candidates, const float* features, std::size_t feature_count,
                 std::uint64_t* hashes);

}  // namespace topicbtg
