// All that an optimiser knows of a metric: rows of counts add up, and a sum has a score.
#pragma once

#include "tuning/bleu.hh"
#include "tuning/chrf.hh"
#include "tuning/ter.hh"

namespace topicbtg {

// In every metric's row, the second count is the length of the reference.
struct AdditiveMetric {
  std::size_t width;
  void (*count)(const SequencesByLine& candidates, const SequencesByLine& references, std::int32_t* rows);
  double (*score)(const double* sums);  // up to 100, and higher is better
  double units_a_word;                  // roughly; MIRA measures its margins in words
};

constexpr std::size_t kWidestMetric = kChrfWidth;

inline constexpr AdditiveMetric kBleu{kBleuWidth, CountBleu, BleuScore, 1};
inline constexpr AdditiveMetric kChrf{kChrfWidth, CountChrf, ChrfScore, 5};
inline constexpr AdditiveMetric kTer{kTerWidth, CountTer, TerMerit, 1};

}  // namespace topicbtg
