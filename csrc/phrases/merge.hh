// From sightings, sorted by key, to the counts of pairs.
#pragma once

#include <vector>

#include "phrases/pairs.hh"
#include "phrases/table.hh"

namespace topicbtg {

// What smoothing needs to know of all pairs. The totals of parts add up, field by field.
struct PairTotals {
  int64_t distinct, occurrences;
  int64_t with_count[4];  // pairs seen once, twice and so on
  int64_t orientations[2][kOrientations];
};

// Joins the sightings of each pair in place, so that no common phrase is too much for one task. Returns their end.
Sighting* CombineSightings(Sighting* first, Sighting* last);

// The range must hold every sighting of its target phrases. A pair's key is the first two words of its source
// phrase in `source_text` or, if that is null, the phrase's hash.
void SumSightings(Sighting* first, Sighting* last, const uint32_t* source_text, std::vector<PairCount>& out,
                  PairTotals& totals);

}  // namespace topicbtg
