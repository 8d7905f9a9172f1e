#include "alignment/grid.hh"

#include <limits>
#include <numeric>
#include <stdexcept>

namespace topicbtg {
namespace {

struct Row {
  uint32_t sentence, position;
};

// Calls `visit(word, row)` for each source token of the sentences from `first` to before `last`, sorted by word id.
template <class Visit>
void ForRowsByWord(const Grid& grid, int64_t first, int64_t last, Visit visit) {
  const Sentences source = grid.source;
  std::vector<int64_t> ends(size_t{grid.vocabulary_size} + 1);
  for (int64_t at = source.offsets[first]; at < source.offsets[last]; ++at) ++ends[source.words[at] + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Row> rows(ends.back());
  for (int64_t s = first; s < last; ++s) {
    for (int i = 0; i < source.Length(s); ++i) {
      rows[ends[source.Words(s)[i]]++] = {static_cast<uint32_t>(s), static_cast<uint32_t>(i)};
    }
  }
  int64_t row = 0;
  for (uint32_t word = 0; word < grid.vocabulary_size; ++word) {
    while (row < ends[word]) visit(word, rows[row++]);
  }
}

// Calls `visit(source word, target word)` once for each pair that shares a sentence, in the order of their numbers.
template <class Visit>
void ForPairs(const Grid& grid, Visit visit) {
  std::vector<uint32_t> latest_source(grid.vocabulary_size, grid.vocabulary_size);
  ForRowsByWord(grid, 0, grid.sentences, [&](uint32_t word, Row row) {
    const uint32_t* targets = grid.target.Words(row.sentence);
    for (int t = 0, length = grid.target.Length(row.sentence); t < length; ++t) {
      if (latest_source[targets[t]] == word) continue;
      latest_source[targets[t]] = word;
      visit(word, targets[t]);
    }
  });
}

}  // namespace

Grid::Grid(Sentences source, Sentences target, int64_t sentences, uint32_t vocabulary_size)
    : source(source), target(target), sentences(sentences), vocabulary_size(vocabulary_size) {
  ForPairs(*this, [&](uint32_t source_word, uint32_t target_word) {
    if (pair_count == std::numeric_limits<uint32_t>::max()) throw std::overflow_error("too many word pairs to align");
    if (source_word == target_word) identical.push_back(pair_count);
    ++pair_count;
  });
}

CellNumbering::CellNumbering(const Grid& grid) : grid_(grid), first_pairs_(size_t{grid.vocabulary_size} + 1) {
  targets_.reserve(grid.pair_count);
  ForPairs(grid, [&](uint32_t source_word, uint32_t target_word) {
    ++first_pairs_[source_word + 1];
    targets_.push_back(target_word);
  });
  std::partial_sum(first_pairs_.begin(), first_pairs_.end(), first_pairs_.begin());
}

void CellNumbering::Number(int64_t first, int64_t last, uint32_t* pairs) const {
  std::vector<int64_t> first_cells{0};
  for (int64_t s = first; s < last; ++s) {
    first_cells.push_back(first_cells.back() + grid_.source.Length(s) * grid_.target.Length(s));
  }
  std::vector<uint32_t> pair_with(grid_.vocabulary_size);  // by target word, for the current source word
  uint32_t current = grid_.vocabulary_size;
  ForRowsByWord(grid_, first, last, [&](uint32_t word, Row row) {
    if (word != current) {
      for (uint32_t pair = first_pairs_[word], end = first_pairs_[word + 1]; pair < end; ++pair) {
        pair_with[targets_[pair]] = pair;
      }
      current = word;
    }
    const int length = grid_.target.Length(row.sentence);
    const uint32_t* targets = grid_.target.Words(row.sentence);
    uint32_t* cells = pairs + first_cells[row.sentence - first] + row.position * length;
    for (int t = 0; t < length; ++t) cells[t] = pair_with[targets[t]];
  });
}

}  // namespace topicbtg
