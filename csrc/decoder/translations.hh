// Reads the best translations out of each sentence's forest, and joins those of a line's sentences.
#pragma once

#include "decoder/alternatives.hh"
#include "decoder/kbest.hh"
#include "decoder/replay.hh"

namespace topicbtg {

class Translations {
 public:
  // A `feature_count` of 0 skips the replay. Alternatives need the replay and the leaves; verdicts, the leaves.
  void Reset(uint32_t count, size_t feature_count, bool with_leaves, bool with_alternatives, bool with_verdicts);
  void AddSentence(Chart& chart, uint32_t goal, uint32_t length);
  void EndLine();

  Candidates lines;  // each has at least one, best first
  Alternatives alternatives;

 private:
  // One translation of the line's first sentences.
  struct Path {
    double score;
    uint32_t previous, candidate;  // ranks among the paths one sentence shorter, and the last sentence's candidates
  };

  void Extend(const std::vector<Path>& paths, size_t sentence, std::vector<Path>& longer) const;

  uint32_t count_ = 1;
  size_t feature_count_ = 0;
  bool with_leaves_ = false, with_alternatives_ = false, with_verdicts_ = false;
  uint32_t line_length_ = 0;  // tokens of the sentences so far
  Candidates sentences_;
  std::vector<uint32_t> walked_;
  KBest kbest_;
  Replay replay_;
};

}  // namespace topicbtg
