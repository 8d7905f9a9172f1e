// The storage and the steps that the CKY loop in decoder/cky.pxi is made of. One cell is open at a time:
//
//   Open, then any of the Add methods, then PushCorners; then Pop, Push and ScorePushed for as long as the caller
//   likes; then Close.
//
// A grid is the product of two closed cells' lists. One thread owns a chart, and its memory is reused.
#pragma once

#include <cmath>
#include <limits>

#include "decoder/forest.hh"
#include "decoder/options.hh"

namespace topicbtg {

struct Hypothesis {
  float score;
  uint32_t edge;
  Features::State state;
};

// One combination in a grid.
struct Candidate {
  float score;
  uint32_t grid, row, column;
};

class Chart {
 public:
  Chart(const Features& features, const Options& options) : features(features), options(options) {}

  // With `alternatives`, the forest keeps the derivations that lose at recombination. For `strict`, see Options::Collect.
  void BeginSentence(Sentence sentence, bool alternatives, bool strict) {
    alternatives_ = alternatives;
    forest.clear();
    closed_.clear();
    features.BeginSentence(sentence);
    options.Collect(sentence, strict, features);
  }

  // Anything more than `threshold` below the cell's best is dropped.
  void Open(float threshold) {
    threshold_ = threshold;
    floor_ = -std::numeric_limits<float>::infinity();
    open_.clear();
    states_.Clear();
    grids_.clear();
    heap_.clear();
    pushed_.clear();
  }

  // Options are ranked, and cut at `limit` and `threshold`, before the document has its say. One whose guess is over
  // `doubt` below the threshold is not even scored.
  void AddLeaves(int begin, int end, uint32_t limit, float threshold, float doubt) {
    if (!options.HasAny(begin, end)) return;
    const std::vector<Choice>& choices = options.Likely(begin, end, limit + 1, threshold + doubt, features);
    // An extra option's bonus says little until it is scored in full, so the threshold counts from the table's best.
    const auto best = std::find_if(choices.begin(), choices.end(), [&](Choice each) { return options[each.phrase].phrase.extra < 0; });
    const float lowest = (best != choices.end() ? best->score : choices.empty() ? 0 : choices[0].score) - threshold;
    size_t count = 0;
    for (; count < choices.size() && count < limit && !(choices[count].score < lowest); ++count) {
      const ScoredPhrase& scored = options[choices[count].phrase];
      features.PrefetchLeaf(scored.phrase, scored.memo);
    }
    for (size_t i = 0; i < count; ++i) {
      const uint32_t index = choices[i].phrase;
      ScoredPhrase& scored = options[index];
      Features::State state = scored.state;
      ScoreSum sum{scored.score};
      features.ScoreLeaf(scored.phrase, begin, end, scored.memo, state, sum);
      Offer({sum.score, index, 0, kNoEdge, MakeJoin(begin, end, end, kLeaf)}, state);
    }
  }

  // Lets a closed list compete in the open cell.
  void AddList(Range list) {
    for (uint32_t index = list.begin; index < list.end && !(closed_[index].score < floor_); ++index) {
      Offer({closed_[index].score, closed_[index].edge, 0, kNoEdge, MakeJoin(0, 0, 0, kSame)}, closed_[index].state);
    }
  }

  void AddStart() {
    Features::State state{};
    features.Start(state);
    Offer({0, 0, 0, kNoEdge, MakeJoin(0, 0, 0, kStart)}, state);
  }

  void AddEnds(Range complete) {
    for (uint32_t index = complete.begin; index < complete.end; ++index) {
      ScoreSum sum{closed_[index].score};
      features.End(closed_[index].state, sum);
      if (std::isinf(sum.score)) continue;  // a feature has rejected it
      Offer({sum.score, closed_[index].edge, 0, kNoEdge, MakeJoin(0, 0, 0, kEnd)}, {});
    }
  }

  void AddGrid(Range left, Range right, int begin, int split, int end, Rule rule) {
    if (left.size() && right.size()) grids_.push_back({left, right, MakeJoin(begin, split, end, rule)});
  }

  // Queues each grid's best combination, unless its guess is over `margin` below the best guess or the cell's floor.
  void PushCorners(float margin) {
    float best = floor_;
    if (!std::isinf(margin)) {
      for (Grid& grid : grids_) best = std::max(best, grid.guess = Guess(grid));
    }
    for (uint32_t index = 0; index < grids_.size(); ++index) {
      if (!(grids_[index].guess < best - margin)) Push(index, 0, 0);
    }
    ScorePushed();
  }

  // The combination is no candidate until ScorePushed, and what that will read is fetched meanwhile.
  void Push(uint32_t grid_index, uint32_t row, uint32_t column) {
    const Grid& grid = grids_[grid_index];
    if (row == grid.left.size() || column == grid.right.size()) return;
    features.PrefetchMerge(grid.join, closed_[grid.left.begin + row].state, closed_[grid.right.begin + column].state);
    pushed_.push_back({0, grid_index, row, column});
  }

  void ScorePushed() {
    for (Candidate candidate : pushed_) {
      Features::State unused{};
      candidate.score = Merge(grids_[candidate.grid], candidate.row, candidate.column, unused);
      if (candidate.score < floor_) continue;
      floor_ = std::max(floor_, candidate.score - threshold_);
      heap_.push_back(candidate);
      std::push_heap(heap_.begin(), heap_.end(), Worse());
    }
    pushed_.clear();
  }

  bool HasCandidate() const { return !heap_.empty() && !(heap_[0].score < floor_); }

  // Moves the best candidate into the cell. Returns whether its state is new there.
  bool Pop(Candidate& popped) {
    popped = heap_[0];
    std::pop_heap(heap_.begin(), heap_.end(), Worse());
    heap_.pop_back();
    const Grid& grid = grids_[popped.grid];
    Features::State state{};
    Merge(grid, popped.row, popped.column, state);
    return Offer({popped.score, closed_[grid.left.begin + popped.row].edge,
                  closed_[grid.right.begin + popped.column].edge, kNoEdge, grid.join},
                 state);
  }

  // The best hypotheses, in order.
  Range Close(uint32_t beam) {
    const uint32_t first = static_cast<uint32_t>(closed_.size());
    order_.clear();
    for (uint32_t i = 0; i < open_.size(); ++i) {
      if (!(open_[i].score < floor_)) order_.push_back(uint64_t{Rank(open_[i].score)} << 32 | i);
    }
    std::sort(order_.begin(), order_.end());
    for (size_t i = 0; i < std::min<size_t>(beam, order_.size()); ++i) closed_.push_back(open_[static_cast<uint32_t>(order_[i])]);
    return {first, static_cast<uint32_t>(closed_.size())};
  }

  // The score of joining the best of two lists, neither of them empty.
  float BestJoin(Range left, Range right, int begin, int split, int end, Rule rule) {
    Features::State unused{};
    return Merge({left, right, MakeJoin(begin, split, end, rule)}, 0, 0, unused);
  }

  float GuessBestJoin(Range left, Range right, int begin, int split, int end, Rule rule) {
    return Guess({left, right, MakeJoin(begin, split, end, rule)});
  }

  const Hypothesis& Best(Range list) const { return closed_[list.begin]; }
  int BestSplit(Range list) const { return forest[Best(list).edge].join.split; }

  Features features;
  Options options;
  Forest forest;

 private:
  struct Grid {
    Range left, right;
    Join join;
    float guess = 0;
  };
  struct Worse {
    bool operator()(const Candidate& a, const Candidate& b) const { return a.score < b.score; }
  };

  // An integer that rises as the score falls, which sorts faster than a float and safely if it is NaN.
  static uint32_t Rank(float score) {
    uint32_t bits;
    std::memcpy(&bits, &score, sizeof bits);
    return bits >> 31 ? bits : ~bits & INT32_MAX;
  }

  [[gnu::always_inline]] float Merge(const Grid& grid, uint32_t row, uint32_t column, Features::State& out) {
    const Hypothesis &left = closed_[grid.left.begin + row], &right = closed_[grid.right.begin + column];
    ScoreSum sum{0};
    features.Merge(grid.join, left.state, right.state, out, sum);
    return left.score + right.score + sum.score;
  }

  float Guess(const Grid& grid) {
    const Hypothesis &left = closed_[grid.left.begin], &right = closed_[grid.right.begin];
    ScoreSum sum{0};
    features.GuessMerge(grid.join, left.state, right.state, sum);
    return left.score + right.score + sum.score;
  }

  bool Offer(Edge edge, const Features::State& state) {
    if (edge.score < floor_) return false;
    floor_ = std::max(floor_, edge.score - threshold_);
    const uint32_t id = static_cast<uint32_t>(forest.size());
    const auto [index, is_new] = states_.Insert(state.Hash(), static_cast<uint32_t>(open_.size()));
    if (is_new) {
      open_.push_back({edge.score, id, state});
    } else if (Hypothesis& rival = open_[index]; edge.score > rival.score) {
      if (alternatives_) edge.next = rival.edge;
      rival.score = edge.score;
      rival.edge = id;
    } else if (alternatives_) {
      edge.next = std::exchange(forest[rival.edge].next, id);
    } else {
      return false;
    }
    forest.push_back(edge);
    return is_new;
  }

  bool alternatives_ = false;
  float threshold_ = 0, floor_ = 0;
  std::vector<Hypothesis> closed_, open_;
  IdTable states_;
  std::vector<Grid> grids_;
  std::vector<Candidate> heap_, pushed_;
  std::vector<uint64_t> order_;
};

}  // namespace topicbtg
