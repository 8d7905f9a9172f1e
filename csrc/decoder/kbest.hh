// Lazy k-best derivations (Huang and Chiang 2005), distinct by their words at every node.
#pragma once

#include <deque>

#include "decoder/forest.hh"
#include "decoder/options.hh"

namespace topicbtg {

struct Derivation {
  float score;
  uint32_t edge;
  uint32_t ranks[2];     // among the derivations of the edge's left and right child
  uint64_t hash, shift;  // a polynomial hash of the words, and its base raised to their number
};

class KBest {
 public:
  void Reset(const Forest& forest, Options& options);

  // Null if the hypothesis has no more than `rank` translations. The pointer lasts until the next call.
  const Derivation* Get(uint32_t hypothesis, uint32_t rank);

  // Calls visit(edge) for every edge of the derivation, and so for its leaves in target order.
  template <class Visit>
  void Walk(uint32_t hypothesis, uint32_t rank, Visit& visit) {
    const Derivation& derivation = nodes_[node_of_[hypothesis]].found[rank];
    const Edge& edge = (*forest_)[derivation.edge];
    visit(derivation.edge);
    for (int i = 0; i < edge.Children(); ++i) {
      const int child = edge.join.rule == kInverted ? 1 - i : i;
      Walk(child ? edge.right : edge.left, derivation.ranks[child], visit);
    }
  }

 private:
  struct Node {
    std::vector<Derivation> found, frontier;
    Derivation last;  // popped, and its successors not yet queued
    uint32_t rivals;  // the first of the recombined edges, until they are queued
    bool exhausted;
  };

  Node& Visit(uint32_t hypothesis);
  void Queue(Node& node, uint32_t edge, uint32_t left_rank, uint32_t right_rank);
  void Accept(Node& node, uint32_t hypothesis, Derivation derivation);

  const Forest* forest_ = nullptr;
  Options* options_ = nullptr;
  std::vector<uint32_t> node_of_;
  std::deque<Node> nodes_;
  uint32_t nodes_used_ = 0;
  IdTable seen_;
};

}  // namespace topicbtg
