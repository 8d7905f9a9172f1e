// The features that a document's extra options bring their own values for, and `unlisted`, which counts those
// that bring their own costs as well.
#pragma once

#include "decoder/feature.hh"

namespace topicbtg {

class ExtraValues : public Feature<ExtraValues> {
 public:
  ExtraValues(const Resources&, const Weights& weights) : unlisted_(weights.Find("unlisted")) {
    while (const Slot slot = weights.Find("extra." + std::to_string(slots_.size()))) slots_.push_back(slot);
  }

  void BeginDocument(const Resources& document) { values_ = document.Get<float>("extra.values"); }

  template <class Sum>
  void ScorePhrase(const Phrase& phrase, Memo&, State&, Sum& sum) {
    if (phrase.extra < 0) return;
    sum.Add(unlisted_, phrase.is_unlisted);
    for (size_t i = 0; i < slots_.size(); ++i) sum.Add(slots_[i], values_.Or(phrase.extra * slots_.size() + i, 0));
  }

 private:
  Slot unlisted_;
  std::vector<Slot> slots_;
  Array<float> values_;  // [options, slots]
};

}  // namespace topicbtg
