// Translations in flat arrays, as they go back to Python.
#pragma once

#include <cstdint>
#include <vector>

namespace topicbtg {

// A phrase pair of a derivation. decoder/search.py mirrors this.
struct Leaf {
  uint32_t begin, end;    // among the line's tokens
  uint32_t length;        // of its translation
  uint32_t opened;        // how many merges begin with it in the target, which is enough to rebuild the tree
  uint32_t alternatives;  // its group among them, if they were asked for
  // If verdicts were asked for:
  uint32_t count;     // how often training saw it, up to 255
  uint32_t dropped;   // as in meaning::Verdict
  uint32_t negation;  // a NegationChange
};

// In groups, such as those of a sentence or a line.
struct Candidates {
  std::vector<int64_t> group_offsets{0}, word_offsets{0}, leaf_offsets{0};
  std::vector<uint32_t> words;
  std::vector<Leaf> leaves;  // in target order
  std::vector<float> scores, features;

  void Clear() {
    group_offsets.resize(1);
    word_offsets.resize(1);
    leaf_offsets.resize(1);
    words.clear();
    leaves.clear();
    scores.clear();
    features.clear();
  }
};

}  // namespace topicbtg
