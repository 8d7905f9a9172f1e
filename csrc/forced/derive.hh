// Leave-one-out forced decoding (Wuebker, Mauser and Ney 2010): the best BTG derivation of a training pair, under
// phrase probabilities from which that pair's own counts are removed.
#pragma once

#include <vector>

#include "phrases/extract.hh"

namespace topicbtg {

struct UnprunedTable {
  PairCounts pairs;
  const uint32_t* targets;    // of the pairs, packed together for searching
  const int64_t* first_pair;  // by source n-gram, with an end marker
  const uint32_t *source_counts, *target_counts;
  NgramIds source, target;
};

struct ForcedSettings {
  float direct, inverse, direct_lexical, inverse_lexical, phrase, inversion;  // weights
  int beam;        // target spans kept for a source span
  int span_limit;  // wider source spans only grow from the sentence's start
};

struct UsedPair {
  uint32_t position;        // of the source phrase in the corpus
  uint32_t source, target;  // n-gram numbers
};

// Appends the pairs of each derivation, less those seen in no other sentence. Returns how many were derived.
int64_t Derive(const AlignedCorpus& corpus, const UnprunedTable& table, const ForcedSettings& settings, int64_t first,
               int64_t last, std::vector<UsedPair>& out);

}  // namespace topicbtg
