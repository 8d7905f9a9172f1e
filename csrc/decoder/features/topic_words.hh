// The log of how much likelier the target words are under the document's topics than in general
// (models/topic_words.py).
#pragma once

#include <cmath>
#include <numeric>

#include "decoder/feature.hh"

namespace topicbtg {

class TopicWords : public Feature<TopicWords> {
 public:
  TopicWords(const Resources& model, const Weights& weights) : slot_(weights.Find("topic_words")) {
    if (slot_) ratios_ = model.Get<float>("topic-words.ratios");
  }

  void BeginDocument(const Resources& document) {
    const Array<float> topics = document.Get<float>("topics");
    if (!slot_ || std::equal(topics_.begin(), topics_.end(), topics.data, topics.data + topics.size)) return;
    topics_.assign(topics.data, topics.data + topics.size);
    known_.resize(ratios_.size / topics.size);
    ++document_;
  }

  template <class Sum>
  void ScoreLeaf(const Phrase& phrase, int, int, Memo&, State&, Sum& sum) {
    for (int i = 0; i < phrase.length; ++i) {
      const uint32_t word = phrase.words[i];
      if (word >= known_.size()) continue;
      if (known_[word].document != document_) {
        const float ratio = std::inner_product(topics_.begin(), topics_.end(), &ratios_[word * topics_.size()], 0.0f);
        known_[word] = {document_, std::log(ratio)};
      }
      sum.Add(slot_, known_[word].value);
    }
  }

 private:
  struct Known {
    uint32_t document;
    float value;
  };

  Slot slot_;
  Array<float> ratios_;
  std::vector<float> topics_;
  std::vector<Known> known_;  // by word
  uint32_t document_ = 0;
};

}  // namespace topicbtg
