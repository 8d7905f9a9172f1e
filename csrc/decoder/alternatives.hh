// The other translations of a derivation's phrases, each with what it would change in the feature values.
#pragma once

#include "decoder/candidates.hh"
#include "decoder/replay.hh"

namespace topicbtg {

class Alternatives {
 public:
  void Reset(size_t feature_count) {
    feature_count_ = feature_count;
    found.Clear();
  }

  // Adds a group for each leaf, in target order. `edges` are a derivation's, in the order of KBest::Walk.
  void AddDerivation(Chart& chart, const std::vector<uint32_t>& edges) {
    steps_.clear();
    values_.assign(edges.size() * feature_count_, 0);
    Read(chart, edges, kNoEdge);
    for (uint32_t leaf = 0; leaf < steps_.size(); ++leaf) {
      const Edge& edge = steps_[leaf].edge;
      if (edge.join.rule != kLeaf) continue;
      for (const Choice choice : chart.options.All(edge.join.begin, edge.join.end, chart.features)) {
        if (choice.phrase != edge.left) Substitute(chart, leaf, choice.phrase);
      }
      EndGroup();
    }
  }

  // Adds a group of the options for a sentence's first words, with their own feature values.
  void AddPhrase(Chart& chart, int length) {
    const uint16_t end = static_cast<uint16_t>(length);
    for (const Choice choice : chart.options.All(0, length, chart.features)) {
      if (!chart.options[choice.phrase].phrase.option) continue;
      ScoreEdge(chart, {0, choice.phrase, 0, kNoEdge, {0, end, end, kLeaf}}, {}, {}, AddCandidate(chart, choice.phrase));
    }
    EndGroup();
  }

  Candidates found;  // without scores or leaves; a group may be empty

 private:
  struct Step {
    Edge edge;
    uint32_t parent, children[2];  // among the steps; the children are in source order
    Features::State state;
  };

  uint32_t Read(Chart& chart, const std::vector<uint32_t>& edges, uint32_t parent) {
    const uint32_t step = static_cast<uint32_t>(steps_.size());
    const Edge& edge = chart.forest[edges[step]];
    steps_.push_back({edge, parent, {step, step}, {}});
    for (int i = 0; i < edge.Children(); ++i) {
      const uint32_t child = Read(chart, edges, step);
      steps_[step].children[edge.join.rule == kInverted ? 1 - i : i] = child;
    }
    const auto [left, right] = steps_[step].children;
    steps_[step].state = ScoreEdge(chart, edge, steps_[left].state, steps_[right].state, &values_[step * feature_count_]);
    return step;
  }

  // Only the edges above the leaf can change, and none above one whose state is as before.
  void Substitute(Chart& chart, uint32_t leaf, uint32_t option) {
    float* change = AddCandidate(chart, option);
    Features::State state{};
    for (uint32_t step = leaf, below = kNoEdge; step != kNoEdge; below = step, step = steps_[step].parent) {
      Edge edge = steps_[step].edge;
      if (step == leaf) edge.left = option;
      const auto [left, right] = steps_[step].children;
      state = ScoreEdge(chart, edge, left == below ? state : steps_[left].state,
                        right == below ? state : steps_[right].state, change);
      for (size_t i = 0; i < feature_count_; ++i) change[i] -= values_[step * feature_count_ + i];
      if (state.Hash() == steps_[step].state.Hash()) break;
    }
  }

  float* AddCandidate(Chart& chart, uint32_t option) {
    const Phrase& phrase = chart.options[option].phrase;
    found.words.insert(found.words.end(), phrase.words, phrase.words + phrase.length);
    found.word_offsets.push_back(static_cast<int64_t>(found.words.size()));
    found.features.resize(found.features.size() + feature_count_);
    return found.features.data() + found.features.size() - feature_count_;
  }

  void EndGroup() { found.group_offsets.push_back(static_cast<int64_t>(found.word_offsets.size() - 1)); }

  size_t feature_count_ = 0;
  std::vector<Step> steps_;
  std::vector<float> values_;  // [steps, features]
};

}  // namespace topicbtg
