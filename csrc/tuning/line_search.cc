#include "tuning/line_search.hh"

#include <algorithm>

namespace topicbtg {
namespace {

// Break points closer than this share of the range are one point, split only by rounding.
constexpr double kResolution = 1e-7;

struct BreakPoint {
  double step;
  std::size_t loser, winner;
};

// Finds upper envelopes as quickhull finds hulls. Few of a line's candidates ever lead, so discarding the
// rest in a pass or two is several times faster than sorting them all by slope.
class Envelopes {
 public:
  Envelopes(const float* intercepts, const float* slopes) : intercepts_(intercepts), slopes_(slopes) {}

  // Records where the lead changes among candidates first to last, and returns the leader at `low`.
  std::size_t Add(std::size_t first, std::size_t last, double low, double high) {
    std::size_t left = first, right = first;
    double left_height = Height(first, low), right_height = Height(first, high);
    for (std::size_t c = first + 1; c < last; ++c) {
      if (Height(c, low) > left_height) left_height = Height(left = c, low);
      if (Height(c, high) > right_height) right_height = Height(right = c, high);
    }
    if (slopes_[left] >= slopes_[right]) return left;

    const double step = Crossing(left, right, low, high), level = Height(left, step);
    rivals_.clear();
    for (std::size_t c = first; c < last; ++c) {
      if (Height(c, step) > level) rivals_.push_back(c);
    }
    Divide(left, right, low, high, 0, rivals_.size());
    return left;
  }

  std::vector<BreakPoint> break_points;

 private:
  double Height(std::size_t c, double step) const { return intercepts_[c] + step * slopes_[c]; }

  double Crossing(std::size_t a, std::size_t b, double low, double high) const {
    const double lead = double{intercepts_[a]} - intercepts_[b];
    return std::clamp(lead / (double{slopes_[b]} - slopes_[a]), low, high);
  }

  // `left` leads at `low` and `right` at `high`. Whoever leads in between is above both where they cross,
  // and is among rivals_[begin] to rivals_[end].
  void Divide(std::size_t left, std::size_t right, double low, double high, std::size_t begin,
              std::size_t end) {
    const double step = Crossing(left, right, low, high), level = Height(left, step);
    const std::size_t mark = rivals_.size();
    std::size_t middle = left;
    for (std::size_t i = begin; i < end; ++i) {
      const std::size_t c = rivals_[i];
      // The test of slopes follows from that of heights, but only it ends the recursion despite rounding.
      if (Height(c, step) > level && slopes_[c] > slopes_[left] && slopes_[c] < slopes_[right]) {
        rivals_.push_back(c);
        if (Height(c, step) > Height(middle, step)) middle = c;
      }
    }
    if (middle == left) {
      break_points.push_back({step, left, right});
    } else {
      const std::size_t survivors_end = rivals_.size();
      Divide(left, middle, low, step, mark, survivors_end);
      Divide(middle, right, step, high, mark, survivors_end);
    }
    rivals_.resize(mark);
  }

  const float* intercepts_;
  const float* slopes_;
  std::vector<std::size_t> rivals_;  // a stack with one run for each level of `Divide`
};

}  // namespace

Surface TraceSurface(const Pool& pool, const float* intercepts, const float* slopes, double low,
                     double high) {
  Envelopes envelopes(intercepts, slopes);
  std::vector<double> sums(pool.metric.width);
  for (std::size_t line = 0; line < pool.lines; ++line) {
    const std::size_t leader = envelopes.Add(pool.line_offsets[line], pool.line_offsets[line + 1], low, high);
    const std::int32_t* row = pool.row(leader);
    for (std::size_t s = 0; s < sums.size(); ++s) sums[s] += row[s];
  }
  auto& points = envelopes.break_points;
  std::sort(points.begin(), points.end(), [](const auto& a, const auto& b) { return a.step < b.step; });

  const double resolution = kResolution * (high - low);
  Surface surface{{low}, {}};
  double previous = low;
  for (const BreakPoint& point : points) {
    if (point.step > high - resolution) break;
    if (point.step > previous + resolution) {
      surface.scores.push_back(pool.metric.score(sums.data()));
      surface.edges.push_back(point.step);
    }
    previous = point.step;
    const std::int32_t *lost = pool.row(point.loser), *won = pool.row(point.winner);
    for (std::size_t s = 0; s < sums.size(); ++s) sums[s] += won[s] - lost[s];
  }
  surface.scores.push_back(pool.metric.score(sums.data()));
  surface.edges.push_back(high);
  return surface;
}

}  // namespace topicbtg
