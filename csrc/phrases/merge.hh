// Sums sightings, which must be sorted by key, into the counts of distinct phrase pairs.
#pragma once

#include <vector>

#include "phrases/pairs.hh"
#include "phrases/table.hh"

namespace topicbtg {

// The corpus-wide counts that smoothing needs. Those of different key ranges add up, field by field.
struct PairTotals {
  int64_t distinct, occurrences;
  int64_t with_count[4];  // pairs seen once, twice and so on
  int64_t orientations[2][kOrientations];
};

// Merges the sightings of each pair in place, up to a count of 255, so that a very common phrase does not swamp the one
// task that will sum it. Returns the new end of the range.
Sighting* CombineSightings(Sighting* first, Sighting* last);

// Appends one PairCount for each distinct pair, and adds to `totals`. The range must hold every sighting of its target
// phrases. A pair's new key is the first two words of its source phrase in `source_text` or, if that is null, the
// source phrase's hash.
void SumSightings(Sighting* first, Sighting* last, const uint32_t* source_text, std::vector<PairCount>& out,
                  PairTotals& totals);

}  // namespace topicbtg
