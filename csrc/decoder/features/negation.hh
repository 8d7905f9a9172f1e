// Rejects a translation in which a clause has gained or lost a negation. It is a constraint, so it has no weight.
//
// One phrase may drop a negation that another in the clause supplies: German turns "cannot" into "kann" and puts
// "nicht" beside the verb. So each block keeps an account, which must balance at the end of every clause.
#pragma once

#include <cmath>

#include "decoder/feature.hh"

namespace topicbtg {

class Negation : public Feature<Negation> {
 public:
  struct State {
    int8_t owed;      // negations dropped, less those added
    uint8_t implied;  // added negations that may pay for a dropped one, but need not
    uint16_t has_failed;
  };

  Negation(const Resources&, const Weights& weights) : setback_(-kSetback * std::abs(weights.Find("lm").weight)) {}

  void BeginSentence(Sentence sentence) { sentence_ = sentence; }

  template <class Sum>
  void ScorePhrase(const Phrase& phrase, Memo&, State& state, Sum&) {
    state.owed = static_cast<int8_t>((phrase.negation == kNegationDropped) - (phrase.negation == kNegationAdded));
    state.implied = phrase.negation == kNegationImplied;
  }

  template <class Sum>
  [[gnu::always_inline]] void Merge(Join join, const State& left, const State& right, State& out, Sum& sum) {
    if (!(left.owed | left.implied | left.has_failed | right.owed | right.implied)) return;
    out = {static_cast<int8_t>(std::clamp(left.owed + right.owed, -kMost, kMost)),
           static_cast<uint8_t>(std::min(left.implied + right.implied, kMost)), left.has_failed};
    if (join.rule != kPrefix || (join.end < sentence_.length && !sentence_.tokens[join.end - 1].is_wall)) return;
    const bool fails = out.owed < 0 || out.owed > out.implied;
    // A failed hypothesis never completes. It only sinks for now, so that cube pruning still finds its neighbours.
    if (fails) sum.Estimate(setback_);
    out = {0, 0, fails || out.has_failed};
  }

  template <class Sum>
  void End(const State& state, Sum& sum) {
    if (state.has_failed) sum.Reject();
  }

 private:
  static constexpr int kMost = 100;
  static constexpr float kSetback = 4;  // in factors of ten of language-model probability

  float setback_;
  Sentence sentence_{};
};

}  // namespace topicbtg
