// Numbers the word pair in every cell of every sentence's alignment grid, so that sampling needs no hash table.
#pragma once

#include <vector>

#include "common/corpus.hh"

namespace topicbtg {

struct Grid {
  // Both sides share one numbering of words, so that a word can be seen to equal its translation.
  Grid(Sentences source, Sentences target, int64_t sentences, uint32_t vocabulary_size);

  Sentences source, target;
  int64_t sentences;
  uint32_t vocabulary_size;
  uint32_t pair_count = 0;
  std::vector<int64_t> offsets;     // of each sentence's first cell
  std::vector<uint32_t> pairs;      // by cell; a sentence has one row per source word
  std::vector<uint32_t> identical;  // the pairs of a word with itself
};

}  // namespace topicbtg
