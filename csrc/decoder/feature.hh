// What a feature may define. It derives from Feature<Itself>, hides the hooks that it needs, and is listed in
// features/registry.hh. Score each value at the earliest hook that knows enough:
//
//   ScorePhrase   once per translation option, whatever the document; the result is cached
//   ScoreLeaf     each time an option is placed on a span
//   Merge         each time two blocks are joined; this is the hot one
//   End           once per complete hypothesis, which it may reject
//
// The Guess and Prefetch hooks are only for speed. A feature needs them if it is slow or reads a large table.
//
// Hooks report to a Sum (weights.hh), so the same code serves search and replay. Hypotheses recombine when their
// States have equal bytes: a State holds all that later hooks read, in 4-byte fields with no padding.
// A State from ScoreLeaf or Merge is not used after its sentence.
// Each thread has its own copy of a feature, so it may keep caches, but they must never change a score.
#pragma once

#include <cstdint>

#include "common/prefetch.hh"
#include "decoder/resources.hh"
#include "decoder/weights.hh"
#include "phrases/table.hh"

namespace topicbtg {

// What a source word means to meaning/judge.hh. decoder/document.py mirrors these two.
enum Role : uint8_t { kPlain, kOpening, kClosing, kNegation, kOptionalNegation, kName, kNumber, kProtected, kNegativeWord };

struct Token {
  uint32_t word;
  uint32_t copy, copy_in_lm;  // the word as output, for when the table cannot translate it
  uint16_t topic;
  uint8_t is_wall;   // no inversion crosses it
  uint8_t is_fixed;  // only the document's extra options translate it, as for a glossary term
  Role role;
};

struct Sentence {
  const Token* tokens;
  int length;
};

// What a phrase pair does to negation. An implied one is added to a source word that is negative already.
enum NegationChange : uint8_t { kNegationKept, kNegationDropped, kNegationAdded, kNegationImplied };

struct Phrase {
  const Option* option;  // its costs; null for a copied word or a term
  const Token* copied;
  const uint32_t* words;
  int length;
  int extra = -1;  // its number among the document's extra options, if it is one
  NegationChange negation = kNegationKept;
  bool is_unlisted = false;  // an extra option with costs of its own, since the table lacks it
};

// A prefix is the block that starts with the sentence-start marker and grows by straight merges alone.
// The marker by itself is a prefix of no words.
enum Rule : uint8_t { kStraight, kInverted, kPrefix, kSame, kEnd, kLeaf, kStart };

struct Join {
  uint16_t begin, split, end;
  Rule rule;
};

template <class Self>
struct Feature {
  struct State {};
  struct Memo {};  // kept with a cached option, for ScoreLeaf's own use

  void BeginDocument(const Resources&) {}
  void BeginSentence(Sentence) {}
  // Called when the option cache is emptied. No State or Memo from before is used again.
  void Forget() {}
  size_t CacheBytes() const { return 0; }

  // Quick stand-ins for ScorePhrase and Merge, which decide what is worth scoring.
  void GuessPhrase(const Phrase& phrase, ScoreSum& sum) {
    typename Self::Memo memo{};
    typename Self::State state{};
    static_cast<Self*>(this)->ScorePhrase(phrase, memo, state, sum);
  }
  template <class AnyState>
  [[gnu::always_inline]] void GuessMerge(Join join, const AnyState& left, const AnyState& right, ScoreSum& sum) {
    AnyState unused{};
    static_cast<Self*>(this)->Merge(join, left, right, unused, sum);
  }
  // Each of these starts to load what the hook of the like name will soon read.
  void PrefetchPhrase(const Phrase&) const {}
  template <class AnyMemo>
  void PrefetchLeaf(const Phrase&, const AnyMemo&) const {}
  template <class AnyState>
  void PrefetchMerge(Join, const AnyState& /*left*/, const AnyState& /*right*/) const {}

  template <class AnyMemo, class AnyState, class Sum>
  void ScorePhrase(const Phrase&, AnyMemo&, AnyState&, Sum&) {}
  template <class AnyMemo, class AnyState, class Sum>
  void ScoreLeaf(const Phrase&, int /*begin*/, int /*end*/, AnyMemo&, AnyState&, Sum&) {}
  template <class AnyState>
  void Start(AnyState&) {}
  // `left` and `right` are in source order.
  template <class AnyState, class Sum>
  void Merge(Join, const AnyState& /*left*/, const AnyState& /*right*/, AnyState& /*out*/, Sum&) {}
  template <class AnyState, class Sum>
  void End(const AnyState&, Sum&) {}
};

}  // namespace topicbtg
