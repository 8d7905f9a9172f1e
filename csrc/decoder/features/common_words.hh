// How often each of the target language's commonest words is used. Without these the language model is too
// fond of articles and commas.
#pragma once

#include "decoder/feature.hh"

namespace topicbtg {

class CommonWords : public Feature<CommonWords> {
 public:
  CommonWords(const Resources&, const Weights& weights) : slots_(1) {
    while (const Slot slot = weights.Find("word_" + std::to_string(slots_.size()))) slots_.push_back(slot);
  }

  template <class Sum>
  void ScorePhrase(const Phrase& phrase, State&, Sum& sum) {
    for (int i = 0; i < phrase.length; ++i) {
      if (phrase.words[i] < slots_.size()) sum.Add(slots_[phrase.words[i]], 1);
    }
  }

 private:
  std::vector<Slot> slots_;  // by word id, which is its rank
};

}  // namespace topicbtg
