#include "alignment/symmetrize.hh"

namespace topicbtg {
namespace {

constexpr uint8_t kForward = 1, kBackward = 2, kChosen = 4;

// The index of the cell with the most votes among `count` that lie `stride` apart, or -1 unless it passes `quorum`.
int Elect(const uint16_t* votes, int count, int stride, int quorum) {
  int best = 0;
  for (int i = 1; i < count; ++i) {
    if (votes[i * stride] > votes[best * stride]) best = i;
  }
  return votes[best * stride] > quorum ? best : -1;
}

}  // namespace

void Symmetrize(const uint16_t* votes, int quorum, int n, int m, std::vector<Link>& out) {
  std::vector<uint8_t> cells(n * m), source_linked(n), target_linked(m);
  for (int t = 0; t < m; ++t) {
    if (const int s = Elect(votes + t, n, m, quorum); s >= 0) cells[s * m + t] |= kForward;
  }
  for (int s = 0; s < n; ++s) {
    if (const int t = Elect(votes + s * m, m, 1, quorum); t >= 0) cells[s * m + t] |= kBackward;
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
