// Feature values of a forest's edges, from running the features again with a vector in place of a score.
#pragma once

#include "decoder/chart.hh"

namespace topicbtg {

// Adds what the edge alone contributes to `values`, and returns its state. Only the children that it has are read.
inline Features::State ScoreEdge(Chart& chart, const Edge& edge, const Features::State& left,
                                 const Features::State& right, float* values) {
  VectorSum sum{values};
  Features::State state{};
  Features& features = chart.features;
  if (edge.join.rule == kLeaf) {
    ScoredPhrase& scored = chart.options[edge.left];
    features.ScorePhrase(scored.phrase, scored.memo, state, sum);
    features.ScoreLeaf(scored.phrase, edge.join.begin, edge.join.end, scored.memo, state, sum);
  } else if (edge.join.rule == kStart) {
    features.Start(state);
  } else if (edge.join.rule == kSame) {
    state = left;
  } else if (edge.join.rule == kEnd) {
    features.End(left, sum);
  } else {
    features.Merge(edge.join, left, right, state, sum);
  }
  return state;
}

class Replay {
 public:
  void Reset(Chart& chart, size_t feature_count) {
    chart_ = &chart;
    feature_count_ = feature_count;
    replayed_.assign(chart.forest.size(), kNoEdge);
    states_.clear();
    values_.clear();
  }

  // Adds what this edge alone contributes. Recombined children have equal states, so their best edges serve.
  void Add(uint32_t edge, float* sum) {
    const size_t first = Run(edge) * feature_count_;
    for (size_t i = 0; i < feature_count_; ++i) sum[i] += values_[first + i];
  }

 private:
  uint32_t Run(uint32_t id) {
    if (replayed_[id] != kNoEdge) return replayed_[id];
    const Edge& edge = chart_->forest[id];
    const uint32_t left = edge.Children() > 0 ? Run(edge.left) : 0, right = edge.Children() > 1 ? Run(edge.right) : 0;
    values_.resize(values_.size() + feature_count_);
    float* values = values_.data() + values_.size() - feature_count_;
    states_.emplace_back();
    states_.back() = ScoreEdge(*chart_, edge, states_[left], states_[right], values);
    return replayed_[id] = static_cast<uint32_t>(states_.size() - 1);
  }

  Chart* chart_ = nullptr;
  size_t feature_count_ = 0;
  std::vector<uint32_t> replayed_;
  std::vector<Features::State> states_;
  std::vector<float> values_;
};

}  // namespace topicbtg
