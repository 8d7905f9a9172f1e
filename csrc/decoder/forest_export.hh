// The part of a sentence's forest that leads to the goal, in flat arrays, with each edge's feature values.
#pragma once

#include "decoder/replay.hh"

namespace topicbtg {

// Forest in decoder/search.py mirrors this.
struct ExportedEdge {
  uint32_t node;  // numbered so that children come first
  uint32_t rule, begin, end;
  uint32_t left, right;  // nodes in source order, as far as the rule has any
  uint32_t length;       // of a leaf's words
};

class ForestExport {
 public:
  void Read(Chart& chart, uint32_t goal, size_t feature_count) {
    chart_ = &chart;
    feature_count_ = feature_count;
    node_count_ = 0;
    replay_.Reset(chart, feature_count);
    node_of_.assign(chart.forest.size(), kNoEdge);
    edges.clear();
    words.clear();
    features.clear();
    Visit(goal);
  }

  std::vector<ExportedEdge> edges;  // by node, and a node's best first
  std::vector<uint32_t> words;
  std::vector<float> features;  // [edges, feature_count]

 private:
  void Visit(uint32_t hypothesis) {
    if (node_of_[hypothesis] != kNoEdge) return;
    const Forest& forest = chart_->forest;
    for (uint32_t id = hypothesis; id != kNoEdge; id = forest[id].next) {
      if (forest[id].Children() > 0) Visit(forest[id].left);
      if (forest[id].Children() > 1) Visit(forest[id].right);
    }
    node_of_[hypothesis] = node_count_++;
    for (uint32_t id = hypothesis; id != kNoEdge; id = forest[id].next) Write(node_of_[hypothesis], id);
  }

  void Write(uint32_t node, uint32_t id) {
    const Edge& edge = chart_->forest[id];
    edges.push_back({node, edge.join.rule, edge.join.begin, edge.join.end, edge.Children() > 0 ? node_of_[edge.left] : 0,
                     edge.Children() > 1 ? node_of_[edge.right] : 0, 0});
    if (edge.join.rule == kLeaf) {
      const Phrase& phrase = chart_->options[edge.left].phrase;
      words.insert(words.end(), phrase.words, phrase.words + phrase.length);
      edges.back().length = phrase.length;
    }
    features.resize(features.size() + feature_count_);
    replay_.Add(id, &features[features.size() - feature_count_]);
  }

  Chart* chart_ = nullptr;
  size_t feature_count_ = 0;
  uint32_t node_count_ = 0;
  std::vector<uint32_t> node_of_;
  Replay replay_;
};

}  // namespace topicbtg
