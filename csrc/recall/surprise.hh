// How much the language model is surprised by a pair of target words. A learnt pair that it expects anyway, such as
// "of the", needs no help, and rewarding it would only make translations longer.
#pragma once

#include "decoder/resources.hh"
#include "lm/ngram_model.hh"

namespace topicbtg::recall {

class Surprise {
 public:
  explicit Surprise(const Resources& model)
      : model_(NgramModel::Load(model.Text("lm.path"))), ids_(model.Get<uint32_t>("lm.ids")), size_(model_->VocabularySize()) {}

  // From 0 to 1. A word of 0 is the sentence's start or end.
  float Of(uint32_t first, uint32_t second) const {
    if (!first || !second) return kAtAnEdge;
    const uint32_t words[2] = {IdOf(first), IdOf(second)};
    ChartState state;
    return std::clamp((model_->Score(words, 1, state) - model_->Score(words, 2, state)) / kLargestCost, 0.0f, 1.0f);
  }

 private:
  static constexpr float kLargestCost = 6;  // in factors of ten
  static constexpr float kAtAnEdge = 0.25f;

  uint32_t IdOf(uint32_t word) const {
    const uint32_t id = ids_.Or(word, 0);
    return id < size_ ? id : 0;
  }

  std::unique_ptr<const NgramModel> model_;
  Array<uint32_t> ids_;
  uint32_t size_;
};

}  // namespace topicbtg::recall
