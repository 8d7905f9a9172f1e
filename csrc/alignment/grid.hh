// Numbers the word pair in every cell of every sentence's alignment grid, so that sampling needs no hash table.
// The cells are far more than the pairs, so they come a block at a time, for the caller to keep on disk.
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
  std::vector<uint32_t> identical;  // the pairs of a word with itself
};

class CellNumbering {
 public:
  explicit CellNumbering(const Grid& grid);

  // Writes the pair in each cell of the sentences from `first` to before `last`. A sentence has a row per source word.
  void Number(int64_t first, int64_t last, uint32_t* pairs) const;

 private:
  const Grid& grid_;
  std::vector<uint32_t> first_pairs_;  // by source word
  std::vector<uint32_t> targets_;      // by pair
};

}  // namespace topicbtg
