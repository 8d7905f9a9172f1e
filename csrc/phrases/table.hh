// The phrase table's records, as they are stored in the model folder. models/phrases/table.py mirrors them.
#pragma once

#include <algorithm>
#include <cstdint>

#include "common/offset.hh"

namespace topicbtg {

enum PhraseCost { kDirect, kInverse, kDirectLexical, kInverseLexical, kDirectSmoothed, kInverseSmoothed, kPhraseCosts };
enum Orientation { kMonotone, kSwapped, kDiscontinuous, kOrientations };

// Negative log probabilities are stored in fixed point.
constexpr float kCostsPerNat = 256, kOrientationCostsPerNat = 16;
inline uint16_t ToCost(double nats) { return static_cast<uint16_t>(std::clamp(nats * kCostsPerNat + 0.5, 0.0, 65535.0)); }

#pragma pack(push, 1)
// One translation of a source phrase.
struct Option {
  Offset target;  // where its words start in the table's target text
  uint8_t length;
  uint8_t count;  // at most 255
  uint8_t orientation[2][kOrientations];  // towards the block before it in the target, then the block after
  uint16_t costs[kPhraseCosts];
};
#pragma pack(pop)

// Source phrases form a trie in breadth-first order, so a node's children end where the next node's begin.
// The first nodes are the words, by id, and the last is only an end marker.
struct TrieNode {
  uint32_t word;
  Offset children, options;
  uint16_t option_count;
};

}  // namespace topicbtg
