// The phrase table's natural log probabilities.
#pragma once

#include "decoder/feature.hh"
#include "phrases/table.hh"

namespace topicbtg {

class PhraseScores : public Feature<PhraseScores> {
 public:
  PhraseScores(const Resources&, const Weights& weights)
      : slots_{weights.Find("direct"),          weights.Find("inverse"),         weights.Find("direct_lexical"),
               weights.Find("inverse_lexical"), weights.Find("direct_smoothed"), weights.Find("inverse_smoothed")} {}

  template <class Sum>
  void ScorePhrase(const Phrase& phrase, Memo&, State&, Sum& sum) {
    if (!phrase.option) return;
    for (int i = 0; i < kPhraseCosts; ++i) sum.Add(slots_[i], phrase.option->costs[i] * (-1 / kCostsPerNat));
  }

 private:
  Slot slots_[kPhraseCosts];
};

}  // namespace topicbtg
