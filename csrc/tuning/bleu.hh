// BLEU on word ids: counts for each candidate, and a score for any sum of them. Both equal sacreBLEU's.
#pragma once

#include <cstddef>
#include <cstdint>

namespace topicbtg {

// A row of statistics: candidate length, closest reference length, matches by order, n-grams by order.
constexpr std::size_t kBleuOrder = 4;
constexpr std::size_t kBleuMatches = 2;
constexpr std::size_t kBleuTotals = kBleuMatches + kBleuOrder;
constexpr std::size_t kBleuWidth = kBleuTotals + kBleuOrder;

// Word sequences grouped by line. Line i owns sequences line_offsets[i] to line_offsets[i + 1].
struct SequencesByLine {
  std::size_t lines;
  const std::int64_t* line_offsets;
  const std::int64_t* word_offsets;
  const std::uint32_t* words;
};

// Writes one row for each candidate. Every line needs a reference, though it may be empty.
void CountBleu(const SequencesByLine& candidates, const SequencesByLine& references, std::int32_t* rows);

// From 0 to 100, with sacreBLEU's default smoothing of orders that have no match.
double BleuScore(const double* sums);

}  // namespace topicbtg
