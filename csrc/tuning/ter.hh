// The edits behind TER (Snover et al. 2006): block moves chosen greedily, then word edits.
//
// The true minimum is NP-hard, so a published TER is defined by one search's limits and tie-breaks.
// These are sacreBLEU's, and the tests hold the two equal; "improving" any of them changes scores.
#pragma once

#include <cstdint>

#include "tuning/bleu.hh"

namespace topicbtg {

// Writes, for each candidate, its fewest edits to any reference of its line.
void CountTerEdits(const SequencesByLine& candidates, const SequencesByLine& references,
                   std::int32_t* edits);

}  // namespace topicbtg
