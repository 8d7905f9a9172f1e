// The phrase table's records, as they lie in the model folder. models/phrase_table.py mirrors them.
#pragma once

#include <cstdint>

namespace topicbtg {

enum PhraseCost { kDirect, kInverse, kDirectLexical, kInverseLexical, kDirectSmoothed, kInverseSmoothed, kPhraseCosts };
enum Orientation { kMonotone, kSwapped, kDiscontinuous, kOrientations };

constexpr float kOrientationCostsPerNat = 16;

struct Option {
  uint32_t target;  // where its words start in the table's target text
  uint8_t length;
  uint8_t count;  // at most 255
  uint8_t orientation[2][kOrientations];  // towards the block before it in the target, then the block after
  uint16_t costs[kPhraseCosts];
};

// Source phrases form a trie in breadth-first order, so a node's children and options end where the next node's
// begin. The first nodes are the words, by id, and the last is only an end marker.
struct TrieNode {
  uint32_t word, children, options;
};

}  // namespace topicbtg
