// chrF (Popović 2015) on character ids: counts for each candidate, and a score for any sum of them.
// Both equal sacreBLEU's at its defaults.
#pragma once

#include "tuning/bleu.hh"

namespace topicbtg {

// A row of statistics holds three counts for each order: the candidate's n-grams, the reference's, and the matches.
constexpr std::size_t kChrfOrder = 6;
constexpr std::size_t kChrfWidth = 3 * kChrfOrder;

// Writes one row for each candidate, against the reference that gives it the best score.
void CountChrf(const SequencesByLine& candidates, const SequencesByLine& references, std::int32_t* rows);

// From 0 to 100.
double ChrfScore(const double* sums);

}  // namespace topicbtg
