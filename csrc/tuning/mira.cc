#include "tuning/mira.hh"

#include <algorithm>
#include <vector>

namespace topicbtg {
namespace {

// The score of the background with this candidate added, times its length in words. The worth of one line then
// does not shrink as the background grows.
double Gain(const AdditiveMetric& metric, const std::int32_t* row, const double* background) {
  double sums[kWidestMetric] = {};
  for (std::size_t s = 0; s < metric.width; ++s) sums[s] = background[s] + row[s];
  return metric.score(sums) * sums[1] / 100 / metric.units_a_word;
}

// Moves the weights toward `hope` and away from `fear`, just far enough to cancel `loss`.
void Update(const Pool& pool, std::size_t hope, std::size_t fear, double loss, double max_step,
            double* weights) {
  const auto difference = [&](std::size_t f) {
    return double{pool.feature(hope, f)} - pool.feature(fear, f);
  };
  double squared_norm = 0;
  for (std::size_t f = 0; f < pool.feature_count; ++f) squared_norm += difference(f) * difference(f);
  if (loss <= 0 || squared_norm == 0) return;
  const double step = std::min(max_step, loss / squared_norm);
  for (std::size_t f = 0; f < pool.feature_count; ++f) weights[f] += step * difference(f);
}

}  // namespace

void MiraEpoch(const Pool& pool, const std::int64_t* order, double max_step, double decay, MiraState state) {
  std::vector<float> scores;
  std::vector<double> gains;
  for (std::size_t visit = 0; visit < pool.lines; ++visit) {
    const std::size_t line = order[visit], first = pool.line_offsets[line];
    scores.resize(pool.line_offsets[line + 1] - first);
    gains.resize(scores.size());
    ScoreLine(pool, line, state.weights, scores.data());
    for (std::size_t c = 0; c < gains.size(); ++c) gains[c] = Gain(pool.metric, pool.row(first + c), state.background);

    std::size_t hope = 0, fear = 0;
    for (std::size_t c = 1; c < gains.size(); ++c) {
      if (scores[c] + gains[c] > scores[hope] + gains[hope]) hope = c;
      if (scores[c] - gains[c] > scores[fear] - gains[fear]) fear = c;
    }
    const double loss = (gains[hope] - gains[fear]) - (scores[hope] - scores[fear]);
    Update(pool, first + hope, first + fear, loss, max_step, state.weights);

    const std::int32_t* row = pool.row(first + hope);
    for (std::size_t s = 0; s < pool.metric.width; ++s) state.background[s] = decay * state.background[s] + row[s];
    for (std::size_t f = 0; f < pool.feature_count; ++f) state.weight_sum[f] += state.weights[f];
  }
}

}  // namespace topicbtg
