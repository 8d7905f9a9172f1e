// Training examples for the reordering model: two blocks that meet at a corner of the alignment grid.
#pragma once

#include <vector>

#include "common/corpus.hh"

namespace topicbtg {

// The left block is the one on the left in the source. Source positions count from the start of the corpus.
struct ReorderingExample {
  uint32_t sentence, begin, split, end;
  uint32_t left_first, left_last, right_first, right_last;  // target words
  uint32_t inverted;
};

enum ExampleRule {
  kExtremes,  // the smallest straight pair and the largest inverted pair at each corner (Xiong, Liu and Lin 2006)
  kSampled    // pairs drawn from all those at each corner whose blocks are at most `widest` words
};

std::vector<ReorderingExample> ExtractExamples(const AlignedCorpus& corpus, int64_t first, int64_t last,
                                               ExampleRule rule, int widest, int draws, uint64_t seed);

}  // namespace topicbtg
