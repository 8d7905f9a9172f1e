// Links the words of one new sentence pair, without training.
//
// An HMM (Vogel, Ney and Tillmann 1996) runs in each direction. Its translation probabilities come from the phrase
// table and from spelling, and words that neither explains are linked by their position. The two directions'
// posteriors are multiplied, and the sure links are then grown to their neighbours.
#pragma once

#include <vector>

#include "recall/changes.hh"

namespace topicbtg::recall {

std::vector<Link> Align(meaning::Dictionary& dictionary, const Side& source, const Side& target);

// For a target that is only the start of a translation, so that any source word may stay unlinked. Returns
// [3, source words, target words]: each link's translation probability, and its posterior in each direction.
std::vector<float> AlignStart(meaning::Dictionary& dictionary, const Side& source, const Side& target);

}  // namespace topicbtg::recall
