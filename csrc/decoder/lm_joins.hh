// KenLM's chart states as pairs of small ids, with a cache of joins. BTG meets the same boundary again and again,
// so many joins never reach the model. Both last for one sentence, which keeps them within the processor's caches.
#pragma once

#include <memory>
#include <vector>

#include "common/random.hh"
#include "decoder/id_table.hh"
#include "lm/ngram_model.hh"

namespace topicbtg {

class LmJoins {
 public:
  // `left` is odd when the fragment is "full": words added after it cannot change its left state.
  struct Fragment {
    uint32_t left, right;
  };
  struct Scores {
    float exact, estimate;
  };

  explicit LmJoins(std::shared_ptr<const NgramModel> model) : model_(std::move(model)) { Forget(); }

  // `estimate` corrects the first word's score for as long as nothing stands before it.
  Fragment Intern(const ChartState& state, float estimate) { return {InternLeft(state.left, estimate), InternRight(state.right)}; }
  float Estimate(Fragment fragment) const { return lefts_[fragment.left >> 1].estimate; }

  [[gnu::always_inline]] Scores Join(Fragment first, Fragment second, Fragment& out) {
    const uint64_t key = Key(first, second);
    Joined& joined = cache_[Place(key)];
    if (joined.key != key) joined = Compute(key, first, second);
    out = {first.left & 1 ? first.left : joined.out.left, second.left & 1 ? second.right : joined.out.right};
    return joined.scores;
  }

  void Prefetch(Fragment first, Fragment second) const {
    const uint64_t key = Key(first, second);
    if (cache_[Place(key)].key != key) model_->PrefetchJoin(rights_[first.right], lefts_[second.left >> 1].state);
  }

  void Forget();

 private:
  static constexpr int kCacheBits = 11;

  struct Left {
    lm::ngram::Left state;
    float estimate;
  };
  struct Joined {
    uint64_t key;
    Scores scores;
    Fragment out;
  };

  // A fragment that is not full is described completely by its left state.
  static uint64_t Key(Fragment first, Fragment second) {
    return uint64_t{first.left & 1 ? first.right << 1 | 1 : first.left} << 32 | second.left;
  }
  static size_t Place(uint64_t key) { return (key * 0x9e3779b97f4a7c15ULL) >> (64 - kCacheBits); }

  uint32_t InternLeft(const lm::ngram::Left& state, float estimate);
  uint32_t InternRight(const lm::ngram::Right& state);
  Joined Compute(uint64_t key, Fragment first, Fragment second);

  std::shared_ptr<const NgramModel> model_;
  std::vector<Left> lefts_;
  std::vector<lm::ngram::Right> rights_;
  IdTable left_ids_, right_ids_;
  std::vector<Joined> cache_;
};

}  // namespace topicbtg
