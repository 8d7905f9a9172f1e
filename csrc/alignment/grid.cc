#include "alignment/grid.hh"

#include <limits>
#include <numeric>
#include <stdexcept>

namespace topicbtg {

Grid::Grid(Sentences source, Sentences target, int64_t sentences, uint32_t vocabulary_size)
    : source(source), target(target), sentences(sentences), vocabulary_size(vocabulary_size), offsets(sentences + 1) {
  for (int64_t s = 0; s < sentences; ++s) offsets[s + 1] = offsets[s] + source.Length(s) * target.Length(s);
  pairs.resize(offsets.back());

  struct Row {
    uint32_t sentence, position;
  };
  std::vector<int64_t> row_ends(vocabulary_size + 1);
  for (int64_t at = 0; at < source.offsets[sentences]; ++at) ++row_ends[source.words[at] + 1];
  std::partial_sum(row_ends.begin(), row_ends.end(), row_ends.begin());
  std::vector<Row> rows(row_ends.back());
  for (int64_t s = 0; s < sentences; ++s) {
    for (int i = 0; i < source.Length(s); ++i) {
      rows[row_ends[source.Words(s)[i]]++] = {static_cast<uint32_t>(s), static_cast<uint32_t>(i)};
    }
  }

  // One source word at a time: a target word's latest number is current only if it was given for this word.
  std::vector<int64_t> latest(vocabulary_size, -1);
  int64_t row = 0, next = 0;
  for (uint32_t word = 0; word < vocabulary_size; ++word) {
    const int64_t first = next;
    for (; row < row_ends[word]; ++row) {
      const auto [s, position] = rows[row];
      uint32_t* cells = &pairs[offsets[s] + position * target.Length(s)];
      for (int t = 0; t < target.Length(s); ++t) {
        int64_t& number = latest[target.Words(s)[t]];
        if (number < first) number = next++;
        cells[t] = static_cast<uint32_t>(number);
      }
    }
    if (latest[word] >= first) identical.push_back(static_cast<uint32_t>(latest[word]));
  }
  if (next > std::numeric_limits<uint32_t>::max()) throw std::overflow_error("too many word pairs to align");
  pair_count = static_cast<uint32_t>(next);
}

}  // namespace topicbtg
