// From pair counts to the scored, pruned options of the phrase table.
#pragma once

#include <vector>

#include "phrases/merge.hh"

namespace topicbtg {

enum WordKind : uint8_t { kPlainWord, kNumber, kLiteral };

struct PhraseSide {
  const uint32_t* text;
  const uint8_t* kinds;   // by word
  const uint32_t* twins;  // by word: the id of the same spelling on the other side, or 0
};

struct TableLimits {
  int longest;
  int options;           // for each source phrase
  int singleton_length;  // longer source phrases must have been extracted twice
};

// Source phrases in the order of their words, each with at least one option.
struct ScoredPhrases {
  std::vector<uint32_t> words;  // [phrases, longest], padded with 0
  std::vector<uint16_t> option_counts;
  std::vector<Option> options;  // best first
};

// The pairs are sorted by the first two source words, and are all that start with those.
void ScorePairs(const PairCount* first, const PairCount* last, const PairTotals& totals, const PhraseSide& source,
                const PhraseSide& target, TableLimits limits, ScoredPhrases& out);

}  // namespace topicbtg
