// Turns pair counts into the phrase table's options: each source phrase's best translations, with their scores.
#pragma once

#include <vector>

#include "phrases/merge.hh"

namespace topicbtg {

// A literal is a token that must be copied exactly, such as a URL or a tag.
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

// Scores and prunes a range of pairs. The range must be sorted by the first two source words, and must hold every pair
// that starts with any such two words in it.
void ScorePairs(const PairCount* first, const PairCount* last, const PairTotals& totals, const PhraseSide& source,
                const PhraseSide& target, TableLimits limits, ScoredPhrases& out);

}  // namespace topicbtg
