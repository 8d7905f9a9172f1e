// Each phrase pair's own log probability of being monotone, swapped or discontinuous with the block before it in
// the target and with the block after it (Galley and Manning 2008).
#pragma once

#include "decoder/feature.hh"

namespace topicbtg {

class Orientations : public Feature<Orientations> {
 public:
  // The first or last phrase of a block's translation, which has yet to meet its neighbour.
  struct Outer {
    uint8_t costs[kOrientations];
    uint8_t edges;  // which ends of the block's source span it touches
  };
  struct State {
    Outer head, tail;
  };

  Orientations(const Resources&, const Weights& weights)
      : before_{weights.Find("monotone_before"), weights.Find("swapped_before"), weights.Find("apart_before")},
        after_{weights.Find("monotone_after"), weights.Find("swapped_after"), weights.Find("apart_after")} {}

  template <class Sum>
  void ScorePhrase(const Phrase& phrase, Memo&, State& state, Sum& sum) {
    if (!before_[0] || !phrase.option) return;
    const auto& [before, after] = phrase.option->orientation;
    state = {{{before[0], before[1], before[2]}, kLeft | kRight}, {{after[0], after[1], after[2]}, kLeft | kRight}};
    sum.Estimate(Hope(before_, state.head) + Hope(after_, state.tail));
  }

  template <class Sum>
  [[gnu::always_inline]] void Merge(Join join, const State& left, const State& right, State& out, Sum& sum) {
    if (!before_[0]) return;
    if (join.rule == kPrefix) {
      // Whatever follows a prefix is joined straight, so its last phrase need not wait.
      Charge(before_, right.head, kLeft, kMonotone, sum);
      Charge(after_, right.tail, kRight, kMonotone, sum);
    } else if (join.rule == kInverted) {
      Charge(after_, right.tail, kLeft, kSwapped, sum);
      Charge(before_, left.head, kRight, kSwapped, sum);
      out = {Touching(right.head, kRight), Touching(left.tail, kLeft)};
    } else {
      Charge(after_, left.tail, kRight, kMonotone, sum);
      Charge(before_, right.head, kLeft, kMonotone, sum);
      out = {Touching(left.head, kLeft), Touching(right.tail, kRight)};
    }
  }

 private:
  static constexpr uint8_t kLeft = 1, kRight = 2;

  static float LogProbability(Outer outer, int orientation) { return outer.costs[orientation] * (-1 / kOrientationCostsPerNat); }

  static float Hope(const Slot* slots, Outer outer) {
    return std::max(slots[kMonotone].weight * LogProbability(outer, kMonotone),
                    slots[kSwapped].weight * LogProbability(outer, kSwapped));
  }

  static Outer Touching(Outer outer, uint8_t edge) {
    outer.edges &= edge;
    return outer;
  }

  template <class Sum>
  static void Charge(const Slot* slots, Outer outer, uint8_t edge, Orientation if_touching, Sum& sum) {
    const int orientation = outer.edges & edge ? if_touching : kDiscontinuous;
    sum.Add(slots[orientation], LogProbability(outer, orientation));
    sum.Estimate(-Hope(slots, outer));
  }

  Slot before_[kOrientations], after_[kOrientations];
};

}  // namespace topicbtg
