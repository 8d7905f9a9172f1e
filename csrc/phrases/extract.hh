// Extracts the phrase pairs that are consistent with the word links.
#pragma once

#include <vector>

#include "common/corpus.hh"
#include "phrases/pairs.hh"

namespace topicbtg {

struct ShardSide {
  int64_t start;            // the position of the shard's first word in the whole text
  const float* word_costs;  // for each word of the shard, -log p(word | the words that it is linked to)
};

// Appends one Sighting for each phrase pair of the sentences from `first` to before `last`, stopping early once `out`
// holds `enough`. Returns the first sentence that was not read.
int64_t ExtractPairs(const AlignedCorpus& shard, ShardSide source, ShardSide target, int longest, int64_t first,
                     int64_t last, size_t enough, std::vector<Sighting>& out);

}  // namespace topicbtg
