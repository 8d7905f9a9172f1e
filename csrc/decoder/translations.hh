// Reads the best translations out of each sentence's forest, and joins those of a line's sentences.
#pragma once

#include "decoder/kbest.hh"
#include "decoder/replay.hh"

namespace topicbtg {

// A phrase pair of a derivation: its span among the line's tokens, and how many words it gives.
struct Leaf {
  uint32_t begin, end, length;
};

// Candidates in flat arrays. Each group, a sentence or a line, has at least one, best first.
struct Candidates {
  std::vector<int64_t> group_offsets{0}, word_offsets{0}, leaf_offsets{0};
  std::vector<uint32_t> words;
  std::vector<Leaf> leaves;  // in target order
  std::vector<float> scores, features;

  void Clear();
};

class Translations {
 public:
  // A `feature_count` of 0 skips the replay.
  void Reset(uint32_t count, size_t feature_count, bool with_leaves);
  void AddSentence(Chart& chart, uint32_t goal, uint32_t length);
  void EndLine();

  Candidates lines;

 private:
  // One translation of the line's first sentences.
  struct Path {
    double score;
    uint32_t previous, candidate;  // ranks among the paths one sentence shorter, and the last sentence's candidates
  };

  void Extend(const std::vector<Path>& paths, size_t sentence, std::vector<Path>& longer) const;

  uint32_t count_ = 1;
  size_t feature_count_ = 0;
  bool with_leaves_ = false;
  uint32_t line_length_ = 0;  // tokens of the sentences so far
  Candidates sentences_;
  KBest kbest_;
  Replay replay_;
};

}  // namespace topicbtg
