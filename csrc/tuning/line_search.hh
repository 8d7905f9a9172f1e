// Och's exact line search. A step t along a direction gives candidate c the model score
// intercepts[c] + t * slopes[c], so the metric is a step function of t. The caller chooses the step.
#pragma once

#include <vector>

#include "tuning/pool.hh"

namespace topicbtg {

// scores[i] holds from edges[i] to edges[i + 1].
struct Surface {
  std::vector<double> edges;
  std::vector<double> scores;
};

// The metric for every step from `low` to `high`, which are finite, with low < high.
Surface TraceSurface(const Pool& pool, const float* intercepts, const float* slopes, double low,
                     double high);

}  // namespace topicbtg
