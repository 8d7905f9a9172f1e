// Leave-one-out forced decoding (Wuebker, Mauser and Ney 2010): the best BTG derivation of a training pair, under
// phrase probabilities from which that pair's own counts are removed.
#pragma once

#include <vector>

#include "common/corpus.hh"
#include "forced/table.hh"

namespace topicbtg {

struct ForcedSettings {
  float direct, inverse, direct_lexical, inverse_lexical, phrase, inversion;  // weights
  int beam;        // target spans kept for a source span
  int span_limit;  // wider source spans only grow from the sentence's start
};

struct UsedPair {
  int64_t position;             // of the source phrase in the shard
  int64_t source, translation;  // their numbers in the table
};

// Force-decodes the shard, and appends each derivation's phrase pairs, except those seen in no other sentence. Returns
// how many sentence pairs had a derivation.
int64_t Derive(const AlignedCorpus& shard, int64_t sentences, const UnprunedTable& table,
               const ForcedSettings& settings, std::vector<UsedPair>& out);

}  // namespace topicbtg
