// How many inversions a translation has, and how many pairs of source words they swap.
#pragma once

#include "decoder/feature.hh"

namespace topicbtg {

class Inversions : public Feature<Inversions> {
 public:
  Inversions(const Resources&, const Weights& weights)
      : count_(weights.Find("inversions")), pairs_(weights.Find("swapped_pairs")) {}

  template <class Sum>
  [[gnu::always_inline]] void Merge(Join join, const State&, const State&, State&, Sum& sum) {
    if (join.rule != kInverted) return;
    sum.Add(count_, 1);
    sum.Add(pairs_, static_cast<float>((join.split - join.begin) * (join.end - join.split)));
  }

 private:
  Slot count_, pairs_;
};

}  // namespace topicbtg
