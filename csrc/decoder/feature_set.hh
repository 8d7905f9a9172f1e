// Calls each hook of feature.hh on every feature, with no dispatch at run time.
#pragma once

#include <cstring>

#include "common/random.hh"
#include "decoder/feature.hh"

namespace topicbtg {

template <class... Each>
class FeatureSet : Each... {
 public:
  struct State : Each::State... {
    uint64_t Hash() const {
      uint64_t words[(sizeof(State) + 7) / 8] = {}, hash = 0;
      std::memcpy(words, this, sizeof(State));
      for (const uint64_t word : words) hash = ((hash ^ word) * 0x9e3779b97f4a7c15ULL) ^ (hash >> 29);
      return Mix(hash);
    }
  };
  struct Memo : Each::Memo... {};

  FeatureSet(const Resources& model, const Weights& weights) : Each(model, weights)... {}

  void BeginDocument(const Resources& document) { (Each::BeginDocument(document), ...); }
  void BeginSentence(Sentence sentence) { (Each::BeginSentence(sentence), ...); }
  void Forget() { (Each::Forget(), ...); }
  size_t CacheBytes() const { return (Each::CacheBytes() + ...); }

  void GuessPhrase(const Phrase& phrase, ScoreSum& sum) { (Each::GuessPhrase(phrase, sum), ...); }
  [[gnu::always_inline]] void GuessMerge(Join join, const State& left, const State& right, ScoreSum& sum) {
    (Each::GuessMerge(join, left, right, sum), ...);
  }
  void PrefetchPhrase(const Phrase& phrase) const { (Each::PrefetchPhrase(phrase), ...); }
  void PrefetchLeaf(const Phrase& phrase, const Memo& memo) const { (Each::PrefetchLeaf(phrase, memo), ...); }
  void PrefetchMerge(Join join, const State& left, const State& right) const { (Each::PrefetchMerge(join, left, right), ...); }

  template <class Sum>
  void ScorePhrase(const Phrase& phrase, Memo& memo, State& state, Sum& sum) {
    (Each::ScorePhrase(phrase, memo, state, sum), ...);
  }
  template <class Sum>
  void ScoreLeaf(const Phrase& phrase, int begin, int end, Memo& memo, State& state, Sum& sum) {
    (Each::ScoreLeaf(phrase, begin, end, memo, state, sum), ...);
  }
  void Start(State& state) { (Each::Start(state), ...); }
  template <class Sum>
  [[gnu::always_inline]] void Merge(Join join, const State& left, const State& right, State& out, Sum& sum) {
    (Each::Merge(join, left, right, out, sum), ...);
  }
  template <class Sum>
  void End(const State& state, Sum& sum) {
    (Each::End(state, sum), ...);
  }
};

}  // namespace topicbtg
