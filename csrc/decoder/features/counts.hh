// How many words, phrases and copied words a translation has.
#pragma once

#include "decoder/feature.hh"

namespace topicbtg {

class Counts : public Feature<Counts> {
 public:
  Counts(const Resources&, const Weights& weights)
      : words_(weights.Find("words")), phrases_(weights.Find("phrases")), copied_(weights.Find("copied")) {}

  template <class Sum>
  void ScorePhrase(const Phrase& phrase, Memo&, State&, Sum& sum) {
    sum.Add(words_, static_cast<float>(phrase.length));
    sum.Add(phrases_, 1);
    sum.Add(copied_, phrase.copied != nullptr);
  }

 private:
  Slot words_, phrases_, copied_;
};

}  // namespace topicbtg
