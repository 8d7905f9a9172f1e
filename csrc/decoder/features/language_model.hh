// The n-gram language model's base-10 log probability, with the sentence's start and end.
#pragma once

#include "decoder/feature.hh"
#include "decoder/lm_joins.hh"

namespace topicbtg {

class LanguageModel : public Feature<LanguageModel> {
 public:
  struct State {
    LmJoins::Fragment fragment;
  };

  struct Memo {
    ChartState chart_state;
    float estimate;
  };

  LanguageModel(const Resources& model, const Weights& weights)
      : slot_(weights.Find("lm")),
        ids_(model.Get<uint32_t>("lm.ids")),
        frequencies_(model.Get<float>("lm.frequencies")),
        model_(NgramModel::Load(model.Text("lm.path"))),
        vocabulary_size_(model_->VocabularySize()),
        joins_(model_) {}

  void BeginSentence(Sentence) { joins_.Forget(); }

  void GuessPhrase(const Phrase& phrase, ScoreSum& sum) const { sum.Add(slot_, kFurtherWord * static_cast<float>(phrase.length)); }
  // Each block's score already holds an estimate for its first word.
  void GuessMerge(Join, const State&, const State&, ScoreSum&) const {}

  void PrefetchPhrase(const Phrase& phrase) const {
    if (phrase.length < 2) return;
    uint32_t words[UINT8_MAX];
    Translate(phrase, words);
    model_->PrefetchScore(words, phrase.length);
  }

  void PrefetchMerge(Join join, const State& left, const State& right) const {
    const bool inverted = join.rule == kInverted;
    joins_.Prefetch((inverted ? right : left).fragment, (inverted ? left : right).fragment);
  }

  template <class Sum>
  void ScorePhrase(const Phrase& phrase, Memo& memo, State&, Sum& sum) {
    uint32_t words[UINT8_MAX];
    Translate(phrase, words);
    // Kneser-Ney's unigrams assume that a longer context has just failed. Here it is only not known yet.
    memo.estimate = 0;
    if (words[0] && phrase.words[0] < frequencies_.size) {
      memo.estimate = frequencies_[phrase.words[0]] - model_->Score(words, 1, memo.chart_state);
    }
    sum.Add(slot_, model_->Score(words, phrase.length, memo.chart_state));
    sum.Estimate(memo.chart_state.left.length ? slot_.weight * memo.estimate : 0);
  }

  template <class Sum>
  void ScoreLeaf(const Phrase&, int, int, Memo& memo, State& state, Sum&) {
    state.fragment = joins_.Intern(memo.chart_state, memo.estimate);
  }

  void Start(State& state) {
    ChartState marker;
    model_->BeginSentence(marker);
    state.fragment = joins_.Intern(marker, 0);
    end_score_ = model_->EndSentence(marker);
    end_ = joins_.Intern(marker, 0);
  }

  template <class Sum>
  [[gnu::always_inline]] void Merge(Join join, const State& left, const State& right, State& out, Sum& sum) {
    const bool inverted = join.rule == kInverted;
    const LmJoins::Scores scores =
        joins_.Join((inverted ? right : left).fragment, (inverted ? left : right).fragment, out.fragment);
    sum.Add(slot_, scores.exact);
    sum.Estimate(slot_.weight * scores.estimate);
  }

  template <class Sum>
  void End(const State& state, Sum& sum) {
    LmJoins::Fragment whole;
    sum.Add(slot_, end_score_ + joins_.Join(state.fragment, end_, whole).exact);
  }

 private:
  // What a word more usually costs among the translations of one phrase. Looking at the words ranked them no better.
  static constexpr float kFurtherWord = -0.7f;

  // Writes the phrase's words as the model's own ids.
  void Translate(const Phrase& phrase, uint32_t* words) const {
    for (int i = 0; i < phrase.length; ++i) {
      const uint32_t word = phrase.copied ? phrase.copied->copy_in_lm : ids_.Or(phrase.words[i], 0);
      words[i] = word < vocabulary_size_ ? word : 0;
    }
  }

  Slot slot_;
  Array<uint32_t> ids_;
  Array<float> frequencies_;
  std::shared_ptr<const NgramModel> model_;
  uint32_t vocabulary_size_;
  LmJoins joins_;
  LmJoins::Fragment end_{};
  float end_score_ = 0;
};

}  // namespace topicbtg
