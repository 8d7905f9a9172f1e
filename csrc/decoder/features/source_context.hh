#pragma once

#include <cmath>
#include <memory>

#include "context/network.hh"
#include "context/pair_sums.hh"
#include "decoder/feature.hh"

namespace topicbtg {

class SourceContext : public Feature<SourceContext> {
 public:
  SourceContext(const Resources& model, const Weights& weights)
      : choice_(weights.Find("context_choice")),
        s_{weights.Find("swap_odds"), weights.Find("swap_votes"), weights.Find("swap_near"), weights.Find("kept_inside"),
           weights.Find("swap_mean"), weights.Find("swapped_pairs"), weights.Find("inversions")} {
    if (choice_ || s_[0] || s_[1] || s_[2]) network_ = std::make_shared<context::Network>(model);
  }

  void BeginDocument(const Resources& document) {
    if (network_) network_->SetTopics(document.Get<float>("topics"), reading_);
  }

  void BeginSentence(Sentence sentence) {
    if (!network_) return;
    reading_.words.resize(sentence.length);
    for (int i = 0; i < sentence.length; ++i) reading_.words[i] = sentence.tokens[i].word;
    network_->Read(reading_);
    query_span_ = {0, 0};
    linked_.clear();
    for (auto& p : reading_.positions) linked_.push_back(1 / (1 + std::exp(-p.link_odds)));
    for (auto& t : t_) t.Reset(sentence.length);
    for (int b = 1; b < sentence.length; ++b) {
      for (int a = std::max(b - context::kWindow, 0); a < b; ++a) {
        const float odds = network_->SwapOdds(reading_, a, b), w = linked_[a] * linked_[b], p = 1 / (1 + std::exp(-odds));
        t_[0].Set(a, b, w * odds);
        t_[1].Set(a, b, w * (2 * p - 1));
        t_[2].Set(a, b, w * odds / (b - a));
        t_[3].Set(a, b, w * std::max(odds, 0.f) / (b - a));
      }
    }
    for (auto& t : t_) t.Finish();
  }

  template <class Sum>
  void ScoreLeaf(const Phrase& phrase, int begin, int end, Memo&, State&, Sum& sum) {
    if (!network_ || !phrase.option) return;
    if (query_span_ != std::pair(begin, end)) {
      query_span_ = {begin, end};
      query_ = context::Network::SpanQuery(reading_, begin, end);
    }
    sum.Add(choice_, network_->Residual(query_, phrase.words, phrase.length));
    sum.Add(s_[3], t_[3].Inside(begin, end));
  }

  template <class Sum>
  [[gnu::always_inline]] void Merge(Join join, const State&, const State&, State&, Sum& sum) {
    if (join.rule != kInverted || !network_) return;
    for (int i = 0; i < 3; ++i) sum.Add(s_[i], t_[i].Across(join.begin, join.split, join.end));
    const float pairs = (join.split - join.begin) * (join.end - join.split);
    sum.Add(s_[4], t_[0].Across(join.begin, join.split, join.end) / pairs);
    sum.Add(s_[5], pairs);
    sum.Add(s_[6], 1);
  }

 private:
  Slot choice_, s_[7];
  std::shared_ptr<const context::Network> network_;
  context::Reading reading_;
  context::PairSums t_[4];
  std::vector<float> linked_;
  std::pair<int, int> query_span_;
  context::Query query_;
};

}  // namespace topicbtg
