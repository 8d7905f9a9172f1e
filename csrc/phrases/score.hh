// From pair counts to the scored, pruned options of the phrase table.
#pragma once

#include <vector>

#include "phrases/extract.hh"
#include "phrases/table.hh"

namespace topicbtg {

enum WordKind : uint8_t { kPlainWord, kNumber, kLiteral };

struct PhraseSide {
  const uint32_t* text;
  const uint32_t* positions;  // by n-gram number
  const int64_t* level_offsets;
  const uint32_t* counts;    // by n-gram number: extracted pairs that hold it
  const uint32_t* partners;  // by n-gram number: distinct pairs that hold it
  const uint8_t* kinds;      // by word
  const uint32_t* twins;     // by word: the id of the same spelling on the other side, or 0

  int Length(uint32_t ngram) const {
    int length = 1;
    while (ngram >= level_offsets[length]) ++length;
    return length;
  }
};

struct TableLimits {
  int options;           // for each source phrase
  int singleton_length;  // longer source phrases must have been extracted twice
};

// Fills `options`, best first for each source phrase, and `sources` with the n-gram number of each.
void ScorePairs(PairCounts pairs, const PhraseSide& source, const PhraseSide& target, TableLimits limits,
                std::vector<Option>& options, std::vector<uint32_t>& sources);

}  // namespace topicbtg
