// Links the words of one new sentence pair, without training.
//
// An HMM (Vogel, Ney and Tillmann 1996) runs in each direction. Its translation probabilities come from the phrase
// table and from spelling, and words that neither explains are linked by their position. The two directions'
// posteriors are multiplied, and the sure links are then grown to their neighbours.
#pragma once

#include <string_view>
#include <vector>

#include "decoder/meaning/dictionary.hh"
#include "recall/pair.hh"

namespace topicbtg::recall {

struct Side {
  Text ids;  // 0 for a word that the model does not know
  std::vector<std::string_view> spellings;

  int Length() const { return static_cast<int>(ids.size); }
};

std::vector<Link> Align(meaning::Dictionary& dictionary, const Side& source, const Side& target);

// For a target that is only the start of a translation, so that any source word may stay unlinked. Returns
// [3, source words, target words]: each link's translation probability, and its posterior in each direction.
std::vector<float> AlignStart(meaning::Dictionary& dictionary, const Side& source, const Side& target);

}  // namespace topicbtg::recall
