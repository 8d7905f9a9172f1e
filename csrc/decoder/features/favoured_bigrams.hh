// Rewards the pairs of target words that a line's corrections and close matches have: a small cache language model.
#pragma once

#include <vector>

#include "common/random.hh"
#include "decoder/features/reordering.hh"

namespace topicbtg {

// decoder/document.py mirrors this. A word of 0 is the sentence's start or end.
struct FavouredBigram {
  uint32_t start, end;  // the line that it is for, among the document's tokens
  uint32_t first, second;
  float values[2];
};

// It has no state of its own, as the reordering model's holds each block's first and last word.
class FavouredBigrams : public Feature<FavouredBigrams> {
 public:
  FavouredBigrams(const Resources&, const Weights& weights) : slots_{weights.Find("learnt_bigrams"), weights.Find("match_bigrams")} {}

  void BeginDocument(const Resources& document) {
    if (!slots_[0]) return;
    document_ = document.Get<Token>("tokens").data;
    bigrams_ = document.Get<FavouredBigram>("bigrams");
  }

  void BeginSentence(Sentence sentence) {
    table_.clear();
    if (!bigrams_.size) return;
    const uint32_t start = static_cast<uint32_t>(sentence.tokens - document_);
    const auto first = std::partition_point(bigrams_.begin(), bigrams_.end(), [&](const auto& each) { return each.end <= start; });
    const auto last = std::partition_point(first, bigrams_.end(), [&](const auto& each) { return each.start <= start; });
    if (first == last) return;
    size_t size = 64;
    while (size < 4 * static_cast<size_t>(last - first)) size *= 2;
    table_.assign(size, nullptr);
    for (const FavouredBigram* each = first; each != last; ++each) table_[Find(each->first, each->second)] = each;
  }

  template <class Sum>
  void ScoreLeaf(const Phrase& phrase, int, int, Memo&, State&, Sum& sum) {
    for (int i = 1; !table_.empty() && i < phrase.length; ++i) Reward(phrase.words[i - 1], phrase.words[i], sum);
  }

  template <class AnyState, class Sum>
  [[gnu::always_inline]] void Merge(Join join, const AnyState& left, const AnyState& right, AnyState&, Sum& sum) {
    if (table_.empty()) return;
    const Reordering::State &before = join.rule == kInverted ? right : left, &after = join.rule == kInverted ? left : right;
    Reward(before.last_word, after.first_word, sum);
  }

  template <class AnyState, class Sum>
  void End(const AnyState& state, Sum& sum) {
    if (!table_.empty()) Reward(static_cast<const Reordering::State&>(state).last_word, 0, sum);
  }

 private:
  size_t Find(uint32_t first, uint32_t second) const {
    const size_t mask = table_.size() - 1;
    size_t at = ((uint64_t{first} << 32 | second) * 0x9e3779b97f4a7c15ULL >> 40) & mask;
    while (table_[at] && (table_[at]->first != first || table_[at]->second != second)) at = (at + 1) & mask;
    return at;
  }

  template <class Sum>
  void Reward(uint32_t first, uint32_t second, Sum& sum) const {
    if (const FavouredBigram* found = table_[Find(first, second)]) {
      sum.Add(slots_[0], found->values[0]);
      sum.Add(slots_[1], found->values[1]);
    }
  }

  Slot slots_[2];
  const Token* document_ = nullptr;
  Array<FavouredBigram> bigrams_;
  std::vector<const FavouredBigram*> table_;
};

}  // namespace topicbtg
