// The summed log probability of the orientations under the MaxEnt model (models/reordering/model.py).
// The log-odds of a swap is the sum of one number from each block, which the block carries.
#pragma once

#include <cmath>

#include "decoder/feature.hh"

namespace topicbtg {

class Reordering : public Feature<Reordering> {
 public:
  struct State {
    uint32_t first_word, last_word;
    float as_left, as_right;
  };

  Reordering(const Resources& model, const Weights& weights)
      : slot_(weights.Find("reordering")),
        bias_(model.Get<float>("reordering.bias").Or(0, 0)),
        source_words_(model.Get<Roles>("reordering.source_words")),
        target_words_(model.Get<Roles>("reordering.target_words")),
        words_in_topics_(model.Get<Roles>("reordering.words_in_topics")),
        word_topics_(model.Get<Roles>("reordering.word_topics")),
        document_topics_(model.Get<float>("reordering.document_topics")) {
    if (model.Has("reordering.is_rare")) {
      is_rare_ = model.Get<uint8_t>("reordering.is_rare");
      rare_topic_ = model.Get<Roles>("reordering.rare_topic").Or(0, {});
    }
    for (int i = 0; i < kSamples; ++i) softplus_[i] = std::log1p(std::exp(-static_cast<float>(i) / kSamplesPerUnit));
  }

  void BeginDocument(const Resources& document) {
    document_bias_ = bias_;
    words_in_topic_ = {};
    if (!document_topics_.size) return;
    const Array<float> shares = document.Get<float>("topics");
    if (shares.size != document_topics_.size) throw std::invalid_argument("the reordering model has other topics");
    const size_t topic = std::max_element(shares.data, shares.data + shares.size) - shares.data;
    // Under neutral topics, none is the document's.
    if (shares[topic] == *std::min_element(shares.data, shares.data + shares.size)) return;
    const size_t words = words_in_topics_.size / shares.size;
    document_bias_ += document_topics_[topic];
    words_in_topic_ = {words_in_topics_.data + topic * words, words};
  }

  void BeginSentence(Sentence sentence) {
    positions_.resize(sentence.length);
    const size_t no_topic = word_topics_.size - 1;
    no_content_ = word_topics_.Or(no_topic, {});
    for (int i = 0, content = -1; i < sentence.length; ++i) {
      const Token& token = sentence.tokens[i];
      const Roles word = source_words_.Or(token.word, {}), in_topic = words_in_topic_.Or(token.word, {});
      positions_[i].word = {word.left_first + in_topic.left_first, word.left_last + in_topic.left_last,
                            word.right_first + in_topic.right_first, word.right_last + in_topic.right_last};
      const bool has_topic = word_topics_.size && token.topic < no_topic;
      positions_[i].topic = has_topic ? word_topics_[token.topic] : rare_topic_;
      if (has_topic || is_rare_.Or(token.word, 0)) content = i;
      positions_[i].last_content = content;
    }
    for (int i = sentence.length - 1, content = sentence.length; i >= 0; --i) {
      if (positions_[i].last_content == i) content = i;
      positions_[i].next_content = content;
    }
  }

  void PrefetchLeaf(const Phrase& phrase, const Memo&) const {
    for (const uint32_t word : {phrase.words[0], phrase.words[phrase.length - 1]}) {
      if (word < target_words_.size) Prefetch(&target_words_[word]);
    }
  }

  template <class Sum>
  void ScoreLeaf(const Phrase& phrase, int begin, int end, Memo&, State& state, Sum&) {
    state = Block(begin, end, phrase.words[0], phrase.words[phrase.length - 1]);
  }

  template <class Sum>
  [[gnu::always_inline]] void Merge(Join join, const State& left, const State& right, State& out, Sum& sum) {
    const float odds = left.as_left + right.as_right;
    if (join.split > join.begin) sum.Add(slot_, LogSigmoid(join.rule == kInverted ? odds : -odds));
    if (join.rule == kPrefix) {
      out = Prefix(join.end, right.last_word);
    } else if (join.rule == kInverted) {
      out = Block(join.begin, join.end, right.first_word, left.last_word);
    } else {
      out = Block(join.begin, join.end, left.first_word, right.last_word);
    }
  }

 private:
  static constexpr int kSamplesPerUnit = 32, kRange = 16, kSamples = kSamplesPerUnit * kRange + 2;

  struct Roles {
    float left_first, left_last, right_first, right_last;
  };
  struct Position {
    Roles word, topic;
    int last_content, next_content;  // the nearest content word at or before it, and at or after it
  };

  State Block(int begin, int end, uint32_t first_word, uint32_t last_word) const {
    const Position &from = positions_[begin], &to = positions_[end - 1];
    const bool has_content = from.next_content < end;
    const Roles& first_topic = has_content ? positions_[from.next_content].topic : no_content_;
    const Roles& last_topic = has_content ? positions_[to.last_content].topic : no_content_;
    const Roles first = target_words_.Or(first_word, {}), last = target_words_.Or(last_word, {});
    return {first_word, last_word,
            document_bias_ + from.word.left_first + to.word.left_last + first_topic.left_first + last_topic.left_last +
                first.left_first + last.left_last,
            from.word.right_first + to.word.right_last + first_topic.right_first + last_topic.right_last +
                first.right_first + last.right_last};
  }

  // A prefix starts with the sentence-start marker, which has no weights. Were its first word read instead,
  // hypotheses that differ only there would fill the beam to the end of the sentence. Its first content word's topic
  // must still count: every example has one, so those weights hold a share of the bias.
  State Prefix(int end, uint32_t last_word) const {
    const Position& to = positions_[end - 1];
    const bool has_content = to.last_content >= 0;
    const Roles& first_topic = has_content ? positions_[positions_[0].next_content].topic : no_content_;
    const Roles& last_topic = has_content ? positions_[to.last_content].topic : no_content_;
    const float words = to.word.left_last + target_words_.Or(last_word, {}).left_last;
    return {0, last_word, document_bias_ + words + first_topic.left_first + last_topic.left_last, 0};
  }

  float LogSigmoid(float odds) const {
    // In this order a NaN from a damaged model is clamped too.
    const float at = std::min(float{kRange}, std::abs(odds)) * kSamplesPerUnit;
    const int sample = static_cast<int>(at);
    const float below = softplus_[sample], above = softplus_[sample + 1];
    return std::min(0.0f, odds) - (below + (at - static_cast<float>(sample)) * (above - below));
  }

  Slot slot_;
  float bias_, document_bias_ = 0;
  Array<Roles> source_words_, target_words_, words_in_topics_, word_topics_, words_in_topic_;
  Array<float> document_topics_;
  // A rare or unknown word has no topic, yet is no stop word. It counts as a content word of the average topic.
  Array<uint8_t> is_rare_;
  Roles no_content_{}, rare_topic_{};
  std::vector<Position> positions_;
  float softplus_[kSamples];
};

}  // namespace topicbtg
