// Phrase pairs from word links.
#pragma once

#include <vector>

#include "common/corpus.hh"
#include "phrases/pairs.hh"

namespace topicbtg {

struct ShardSide {
  int64_t start;            // the position of the shard's first word in the whole text
  const float* word_costs;  // for each word of the shard, -log p(word | the words that it is linked to)
};

// Appends the pairs of the sentences from `first` on, until `last` or until `out` holds `enough`.
// Returns the first sentence that it has not read.
int64_t ExtractPairs(const AlignedCorpus& shard, ShardSide source, ShardSide target, int longest, int64_t first,
                     int64_t last, size_t enough, std::vector<Sighting>& out);

}  // namespace topicbtg
