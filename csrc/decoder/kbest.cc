#include "decoder/kbest.hh"

namespace topicbtg {
namespace {

constexpr uint32_t kUnvisited = UINT32_MAX;
constexpr uint64_t kHashBase = 0x9e3779b97f4a7c15ULL;
// A scan of a node's first few derivations finds a repeat faster than a hash table does.
constexpr size_t kScanned = 16;

constexpr auto Worse = [](const Derivation& a, const Derivation& b) { return a.score < b.score; };

}  // namespace

void KBest::Reset(const Forest& forest, Options& options) {
  forest_ = &forest;
  options_ = &options;
  node_of_.assign(forest.size(), kUnvisited);
  nodes_used_ = 0;
  seen_.Clear();
}

const Derivation* KBest::Get(uint32_t hypothesis, uint32_t rank) {
  Node& node = Visit(hypothesis);
  while (rank >= node.found.size() && !node.exhausted) {
    // Most hypotheses are only asked for their best, so the edges that lost to it wait until now.
    for (uint32_t edge = std::exchange(node.rivals, kNoEdge); edge != kNoEdge; edge = (*forest_)[edge].next) Queue(node, edge, 0, 0);
    const Derivation last = node.last;
    const int children = (*forest_)[last.edge].Children();
    // Each pair of ranks has one predecessor, so none is queued twice.
    if (children == 2) Queue(node, last.edge, last.ranks[0], last.ranks[1] + 1);
    if (children >= 1 && last.ranks[1] == 0) Queue(node, last.edge, last.ranks[0] + 1, 0);
    node.exhausted = node.frontier.empty();
    if (node.exhausted) break;
    std::pop_heap(node.frontier.begin(), node.frontier.end(), Worse);
    const Derivation next = node.frontier.back();
    node.frontier.pop_back();
    Accept(node, hypothesis, next);
  }
  return rank < node.found.size() ? &node.found[rank] : nullptr;
}

KBest::Node& KBest::Visit(uint32_t hypothesis) {
  if (node_of_[hypothesis] != kUnvisited) return nodes_[node_of_[hypothesis]];
  if (nodes_used_ == nodes_.size()) nodes_.emplace_back();
  Node& node = nodes_[node_of_[hypothesis] = nodes_used_++];
  node.found.clear();
  node.frontier.clear();
  node.exhausted = false;
  node.rivals = (*forest_)[hypothesis].next;
  // The search's own winner comes first even on a tie, so the best translation does not depend on k.
  Accept(node, hypothesis, {(*forest_)[hypothesis].score, hypothesis, {0, 0}, 0, 1});
  return node;
}

void KBest::Queue(Node& node, uint32_t edge_id, uint32_t left_rank, uint32_t right_rank) {
  const Edge& edge = (*forest_)[edge_id];
  Derivation derivation{edge.score, edge_id, {left_rank, right_rank}, 0, 1};
  for (const int i : {0, 1}) {
    if (!derivation.ranks[i]) continue;
    const uint32_t child = i ? edge.right : edge.left;
    const Derivation* below = Get(child, derivation.ranks[i]);
    if (!below) return;
    derivation.score += below->score - (*forest_)[child].score;
  }
  node.frontier.push_back(derivation);
  std::push_heap(node.frontier.begin(), node.frontier.end(), Worse);
}

void KBest::Accept(Node& node, uint32_t hypothesis, Derivation derivation) {
  const auto append = [&](uint64_t hash, uint64_t shift) {
    derivation.hash = derivation.hash * shift + hash;
    derivation.shift *= shift;
  };
  const Edge& edge = (*forest_)[derivation.edge];
  if (edge.join.rule == kLeaf) {
    const Phrase& phrase = (*options_)[edge.left].phrase;
    for (int i = 0; i < phrase.length; ++i) append(Mix(phrase.words[i] + uint64_t{1}), kHashBase);
  }
  for (int i = 0; i < edge.Children(); ++i) {
    const int child = edge.join.rule == kInverted ? 1 - i : i;
    const Derivation* below = Get(child ? edge.right : edge.left, derivation.ranks[child]);
    append(below->hash, below->shift);
  }
  node.last = derivation;
  const size_t scanned = std::min(node.found.size(), kScanned);
  const auto is_same = [&](const Derivation& other) { return other.hash == derivation.hash; };
  if (std::any_of(node.found.begin(), node.found.begin() + scanned, is_same)) return;
  if (scanned < kScanned || seen_.Insert(Mix(derivation.hash + hypothesis), 0).second) node.found.push_back(derivation);
}

}  // namespace topicbtg
