#include "decoder/lm_joins.hh"

namespace topicbtg {

void LmJoins::Forget() {
  lefts_.clear();
  rights_.clear();
  left_ids_.Clear();
  right_ids_.Clear();
  cache_.assign(size_t{1} << kCacheBits, Joined{~uint64_t{0}, {}, {}});
}

uint32_t LmJoins::InternLeft(const lm::ngram::Left& state, float estimate) {
  const uint64_t longest = state.length ? state.pointers[state.length - 1] : 0;
  const auto [id, is_new] = left_ids_.Insert(Mix(Mix(longest) + state.length), static_cast<uint32_t>(lefts_.size()));
  if (is_new) lefts_.push_back({state, state.length ? estimate : 0});
  return id << 1 | state.full;
}

uint32_t LmJoins::InternRight(const lm::ngram::Right& state) {
  uint64_t hash = state.length;
  for (int i = 0; i < state.length; ++i) hash = (hash + state.words[i]) * 0x9e3779b97f4a7c15ULL;
  const auto [id, is_new] = right_ids_.Insert(Mix(hash), static_cast<uint32_t>(rights_.size()));
  if (is_new) rights_.push_back(state);
  return id;
}

LmJoins::Joined LmJoins::Compute(uint64_t key, Fragment first, Fragment second) {
  ChartState a, b, out;
  a.left.length = 0;
  if (!(first.left & 1)) a.left = lefts_[first.left >> 1].state;
  a.left.full = first.left & 1;
  a.right = rights_[first.right];
  b.left = lefts_[second.left >> 1].state;
  b.left.full = second.left & 1;
  b.right.length = 0;
  if (!b.left.full) b.right = rights_[second.right];

  Joined joined{key, {model_->Join(a, b, out), -Estimate(second)}, {}};
  // Most joins find no n-gram across the boundary, and then the outer states keep their words and their ids.
  if (!a.left.full) {
    joined.out.left = out.left.length == a.left.length ? first.left | out.left.full : InternLeft(out.left, Estimate(first));
  }
  if (!b.left.full) joined.out.right = out.right.length == b.right.length ? second.right : InternRight(out.right);
  return joined;
}

}  // namespace topicbtg
