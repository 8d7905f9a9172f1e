// The edits behind TER (Snover et al. 2006): block moves chosen greedily, then word edits.
//
// The true minimum is NP-hard, so a published TER is defined by one search's limits and tie-breaks.
// These are sacreBLEU's, and the tests hold the two equal; "improving" any of them changes scores.
#pragma once

#include <cstdint>

#include "tuning/bleu.hh"

namespace topicbtg {

// A row of statistics: the fewest edits to any reference, and the references' mean length. Both are multiplied by
// the line's number of references, which keeps them whole numbers.
constexpr std::size_t kTerWidth = 2;

// Writes one row for each candidate.
void CountTer(const SequencesByLine& candidates, const SequencesByLine& references, std::int32_t* rows);

// 100 less TER, since the optimisers look for the highest score.
inline double TerMerit(const double* sums) { return 100 - 100 * (sums[1] > 0 ? sums[0] / sums[1] : sums[0] > 0); }

}  // namespace topicbtg
