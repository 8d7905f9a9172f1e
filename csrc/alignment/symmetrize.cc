#include "alignment/symmetrize.hh"

namespace topicbtg {
namespace {

constexpr uint8_t kForward = 1, kBackward = 2, kChosen = 4;

// The winner among `count` cells that lie `stride` apart, or -1 for "none".
int Elect(const uint8_t* votes, int count, int stride, int total) {
  int best = 0, none = total;
  for (int i = 0; i < count; ++i) {
    none -= votes[i * stride];
    if (votes[i * stride] > votes[best * stride]) best = i;
  }
  return votes[best * stride] > none ? best : -1;
}

}  // namespace

void Symmetrize(const uint8_t* forward, const uint8_t* backward, int total, int n, int m, std::vector<Link>& out) {
  std::vector<uint8_t> cells(n * m), source_linked(n), target_linked(m);
  for (int t = 0; t < m; ++t) {
    if (const int s = Elect(forward + t, n, m, total); s >= 0) cells[s * m + t] |= kForward;
  }
  for (int s = 0; s < n; ++s) {
    if (const int t = Elect(backward + s * m, m, 1, total); t >= 0) cells[s * m + t] |= kBackward;
  }

  std::vector<Link> chosen;
  const auto choose = [&](int s, int t) {
    cells[s * m + t] |= kChosen;
    source_linked[s] = target_linked[t] = true;
    chosen.push_back({static_cast<uint16_t>(s), static_cast<uint16_t>(t)});
  };
  const auto each_cell = [&](auto visit) {
    for (int s = 0; s < n; ++s) {
      for (int t = 0; t < m; ++t) visit(s, t, cells[s * m + t]);
    }
  };

  each_cell([&](int s, int t, uint8_t cell) {
    if (cell == (kForward | kBackward)) choose(s, t);
  });
  constexpr int kNeighbours[8][2] = {{-1, 0}, {0, -1}, {1, 0}, {0, 1}, {-1, -1}, {-1, 1}, {1, -1}, {1, 1}};
  for (size_t grown = 0; grown < chosen.size(); ++grown) {
    for (const auto& step : kNeighbours) {
      const int s = chosen[grown].source + step[0], t = chosen[grown].target + step[1];
      if (s < 0 || s >= n || t < 0 || t >= m) continue;
      if (cells[s * m + t] && !(source_linked[s] && target_linked[t])) choose(s, t);
    }
  }
  for (const uint8_t direction : {kForward, kBackward}) {
    each_cell([&](int s, int t, uint8_t cell) {
      if ((cell & direction) && !source_linked[s] && !target_linked[t]) choose(s, t);
    });
  }
  each_cell([&](int s, int t, uint8_t cell) {
    if (cell & kChosen) out.push_back({static_cast<uint16_t>(s), static_cast<uint16_t>(t)});
  });
}

}  // namespace topicbtg
