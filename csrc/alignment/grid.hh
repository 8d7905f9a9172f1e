// A sentence pair's grid has a cell for each source token and target token. Each distinct pair of words gets a number,
// and each cell holds its pair's number, so that the sampler indexes arrays and needs no hash table. Cells far
// outnumber pairs, so they are produced a block of sentences at a time, for the caller to keep on disk.
#pragma once

#include <vector>

#include "common/corpus.hh"

namespace topicbtg {

struct Grid {
  // Both sides must share one numbering of words, so that a word that is spelt alike in both has one id.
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

  // Writes the pair number of each cell of the sentences from `first` to before `last`, with one row per source word.
  void Number(int64_t first, int64_t last, uint32_t* pairs) const;

 private:
  const Grid& grid_;
  std::vector<uint32_t> first_pairs_;  // by source word
  std::vector<uint32_t> targets_;      // by pair
};

}  // namespace topicbtg
