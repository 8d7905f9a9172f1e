// The derivations of one sentence. A hypothesis is named by its best edge; the edges that recombined with it
// follow in a list.
#pragma once

#include <vector>

#include "decoder/feature.hh"

namespace topicbtg {

constexpr uint32_t kNoEdge = UINT32_MAX;

inline Join MakeJoin(int begin, int split, int end, Rule rule) {
  return {static_cast<uint16_t>(begin), static_cast<uint16_t>(split), static_cast<uint16_t>(end), rule};
}

struct Edge {
  float score;           // of the best derivation through it
  uint32_t left, right;  // hypotheses in source order. kSame and kEnd have only `left`; kLeaf has a phrase there instead
  uint32_t next;
  Join join;

  int Children() const { return join.rule <= kPrefix ? 2 : join.rule <= kEnd ? 1 : 0; }
};

using Forest = std::vector<Edge>;

}  // namespace topicbtg
