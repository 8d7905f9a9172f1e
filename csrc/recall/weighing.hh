// Weighs what the learnt pairs say about a phrase against what the phrase table says.
//
// One free translation of a common word is weak evidence beside thousands of training lines. The same evidence decides
// for a word that training hardly saw, and for a term that a post-editor has replaced on purpose.
#pragma once

#include "decoder/meaning/dictionary.hh"
#include "recall/offers.hh"

namespace topicbtg::recall {

// Adjusts the costs of an offer from the learnt pairs, and fills in the values that depend on the table.
void WeighAgainstTable(meaning::Dictionary& dictionary, const Line& line, Offer& offer);

// Credits each offer with the changed terms that it holds, so that a longer phrase or a repair can win with them too.
void CountChangedTerms(std::vector<Offer>& offers);

}  // namespace topicbtg::recall
