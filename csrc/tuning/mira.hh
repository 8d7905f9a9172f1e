// One epoch of batch k-best MIRA (Cherry and Foster 2012) over a pool.
#pragma once

#include <cstdint>

#include "tuning/pool.hh"

namespace topicbtg {

// What one epoch hands to the next.
struct MiraState {
  double* weights;     // [feature_count]
  double* weight_sum;  // [feature_count]: the weights after each line so far, added up
  double* background;  // [metric.width]: a decaying sum of the statistics of past hope candidates
};

// Visits the lines in `order`, which has pool.lines entries. `max_step` is MIRA's C.
void MiraEpoch(const Pool& pool, const std::int64_t* order, double max_step, double decay, MiraState state);

}  // namespace topicbtg
