// Turns a sentence pair's link votes, summed over both alignment directions, into one set of links.
#pragma once

#include <vector>

#include "common/corpus.hh"

namespace topicbtg {

// Each target word takes the source word with the most votes, and each source word the target word, if it has
// more than `quorum`. The two sets of links are joined by grow-diag-final-and and appended in order.
// `votes` has one row per source word.
void Symmetrize(const uint16_t* votes, int quorum, int source_length, int target_length, std::vector<Link>& out);

}  // namespace topicbtg
