// What the source-context network (models/context/) makes of each phrase's translation and of each inversion.
// Order is judged by pairs of source words, each weighted by the chance that both are translated at all.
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
        odds_(weights.Find("swap_odds")),
        votes_(weights.Find("swap_votes")),
        inside_(weights.Find("swaps_inside")) {
    if (choice_ || odds_ || votes_ || inside_) network_ = std::make_shared<context::Network>(model);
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
    for (int at = 0; at < sentence.length; ++at) linked_.push_back(Sigmoid(reading_[at].link_odds));

    for (context::PairSums* sums : {&odds_sums_, &vote_sums_, &inside_sums_}) sums->Reset(sentence.length);
    for (int later = 1; later < sentence.length; ++later) {
      for (int earlier = std::max(later - context::kWindow, 0); earlier < later; ++earlier) {
        const float odds = network_->SwapOdds(reading_, earlier, later), both = linked_[earlier] * linked_[later];
        const float nearness = both / static_cast<float>(later - earlier);
        odds_sums_.Set(earlier, later, nearness * odds);
        vote_sums_.Set(earlier, later, both * (2 * Sigmoid(odds) - 1));
        inside_sums_.Set(earlier, later, nearness * std::max(odds, 0.0f));
      }
    }
    for (context::PairSums* sums : {&odds_sums_, &vote_sums_, &inside_sums_}) sums->Finish();
  }

  template <class Sum>
  void ScoreLeaf(const Phrase& phrase, int begin, int end, Memo&, State&, Sum& sum) {
    if (!network_ || !phrase.option) return;
    if (query_span_ != std::pair(begin, end)) {
      query_span_ = {begin, end};
      query_ = context::Network::SpanQuery(reading_, begin, end);
    }
    sum.Add(choice_, network_->Residual(query_, phrase.words, phrase.length, phrase.is_unlisted));
    // A phrase has made its own swaps, so it gets the credit that an inversion would have got for them.
    sum.Add(inside_, inside_sums_.Inside(begin, end));
  }

  template <class Sum>
  [[gnu::always_inline]] void Merge(Join join, const State&, const State&, State&, Sum& sum) {
    if (join.rule != kInverted || !network_) return;
    sum.Add(odds_, odds_sums_.Across(join.begin, join.split, join.end));
    sum.Add(votes_, vote_sums_.Across(join.begin, join.split, join.end));
  }

 private:
  static float Sigmoid(float odds) { return 1 / (1 + std::exp(-odds)); }

  Slot choice_, odds_, votes_, inside_;
  std::shared_ptr<const context::Network> network_;
  context::Reading reading_;
  context::PairSums odds_sums_, vote_sums_, inside_sums_;
  std::vector<float> linked_;
  std::pair<int, int> query_span_;
  context::Query query_;
};

}  // namespace topicbtg
