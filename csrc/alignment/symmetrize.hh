// From the two directions' votes to one set of links.
#pragma once

#include <vector>

#include "common/corpus.hh"

namespace topicbtg {

// Each target word takes its best source word in `forward`, and each source word its best target word in
// `backward`, unless "none" has more of the `total` votes. The two choices are joined by grow-diag-final-and.
// Votes have one row per source word. Links are appended in order.
void Symmetrize(const uint8_t* forward, const uint8_t* backward, int total, int source_length, int target_length,
                std::vector<Link>& out);

}  // namespace topicbtg
