// Interpolated modified Kneser-Ney estimation, a part of the text at a time.
//
// Each token becomes a Row, and the rows are divided into parts by the word just before the token. One part then has
// all that an n-gram of two or more words needs: its counts, its context's, and those of its lower orders. Only the
// discounts and the unigrams come from the whole text. So a first pass calls CountRows on every part, and a second
// calls EstimateRows.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace topicbtg {

constexpr int kHighestOrder = 6, kDiscountedCounts = 4;

// One token of the text and the words before it, nearest first. The context is padded with 0 beyond the model's order
// and beyond the sentence's start.
struct Row {
  std::array<uint32_t, kHighestOrder - 1> context;
  uint32_t word;
};

// An n-gram, last word first, with its log10 probability and back-off. EstimateRows writes those two in separate
// entries, and JoinEntries merges them.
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

// Sorts rows that are already grouped by their nearest context word, and counts their n-grams of two or more words.
// `with_count`, [order, 4], gains the number whose adjusted count is 1, 2, 3 and 4, which the discounts need.
// `bigram_words` gains the last word of each distinct bigram, which the unigrams need.
void CountRows(Row* rows, size_t size, Shape shape, int64_t* with_count, std::vector<uint32_t>& bigram_words);

struct Smoothing {
  const double* discounts;        // [order, 4], by adjusted count
  const int64_t* minimum_counts;  // [order]; the mass of a rarer n-gram goes to the back-off
  const double* unigrams;         // by word
};

// Appends the probabilities of the sorted rows' n-grams above the unigrams, and the back-offs of their contexts.
void EstimateRows(const Row* rows, size_t size, Shape shape, Smoothing smoothing, std::vector<Entry>& out);

}  // namespace topicbtg
