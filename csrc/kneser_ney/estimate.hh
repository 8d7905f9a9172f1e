// Interpolated modified Kneser-Ney estimation, on the rows that share their nearest context word.
//
// All that an n-gram of two or more words needs is in those rows: its counts, its context's, and the same of its
// lower orders. Only the discounts and the unigrams come from the whole text. So a first pass calls CountRows on
// every part, and a second calls EstimateRows.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace topicbtg {

constexpr int kHighestOrder = 6, kDiscountedCounts = 4;

// One token of the text and the words before it, nearest first. They end in 0s at the model's order or after the
// sentence's start.
struct Row {
  std::array<uint32_t, kHighestOrder - 1> context;
  uint32_t word;
};

// An n-gram's last word comes first. An entry holds either base-10 logarithm, or both.
struct Entry {
  std::array<uint32_t, kHighestOrder> words;
  float probability, backoff;
};

// The two ids after the vocabulary are the sentence's start and end.
struct Shape {
  int order;
  uint32_t vocabulary_size;

  uint32_t Start() const { return vocabulary_size; }
  uint32_t End() const { return vocabulary_size + 1; }
};

// Writes one row for each word and each sentence's end.
void MakeRows(const uint32_t* words, const int64_t* offsets, int64_t sentences, Shape shape, Row* out);

// Sorts the rows, which are grouped by their nearest context word already. Adds to `with_count`, [order, 4], the
// n-grams above the unigrams whose adjusted count is 1 to 4, and appends the last word of each bigram.
void CountRows(Row* rows, size_t size, Shape shape, int64_t* with_count, std::vector<uint32_t>& bigram_words);

struct Smoothing {
  const double* discounts;        // [order, 4], by adjusted count
  const int64_t* minimum_counts;  // [order]; the mass of a rarer n-gram goes to the back-off
  const double* unigrams;         // by word
};

// Appends the probabilities of the sorted rows' n-grams above the unigrams, and the back-offs of their contexts.
void EstimateRows(const Row* rows, size_t size, Shape shape, Smoothing smoothing, std::vector<Entry>& out);

}  // namespace topicbtg
