// Turns a sentence pair into events: the predictions that the target network makes about it. Training and rescoring
// share this code, so the network meets the same kind of input in both.
//
// Call Reset, then Link for each link that the pair may have, then Events for each head.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "decoder/resources.hh"

namespace topicbtg::target {

// models/target/settings.py mirrors these.
enum Head { kForward, kBackward, kHeads };
enum SpecialUnit { kUnknown, kBoundary };
constexpr int kHistory = 4;

struct Event {
  int32_t unit;               // the one to predict
  int32_t history[kHistory];  // the units before it in the direction of reading, the nearest first
  // Source positions count from 1, because the source has a boundary at each end.
  int32_t previous;  // that of the last linked word before this one
  int32_t position;  // this word's own, which training teaches attention to find
};

// Each target word's unit, which is its row in the network's tables, and how strongly two words translate each other.
class Lexicon {
 public:
  // Throws std::invalid_argument unless the arrays fit each other and every unit is below `units`.
  Lexicon(const Resources& model, size_t units);

  int32_t TargetUnit(uint32_t word) const { return target_units_.Or(word, kUnknown); }
  // The target words that are listed as translations of a source word, in ascending order.
  Array<uint32_t> Partners(uint32_t source) const;
  // From 0, for a pair that is not listed, to 1.
  float Strength(uint32_t source, uint32_t target) const;

 private:
  Array<int32_t> target_units_, partner_offsets_;
  Array<uint32_t> partners_;
  Array<uint8_t> strengths_;
};

class LinkedPair {
 public:
  explicit LinkedPair(const Lexicon& lexicon) : lexicon_(lexicon) {}

  void Reset(size_t source_length, Array<uint32_t> target);
  // A target word keeps only its strongest link. `nearness`, up to 1, decides between links that are equally strong.
  void Link(int source, int target, float strength, float nearness);
  // Makes these target words unknown ones.
  void Hide(size_t first, size_t length) { std::fill_n(units_.begin() + kHistory + first, length, kUnknown); }
  // One for each target word, in the order of reading, and a last one for the boundary where reading ends.
  const std::vector<Event>& Events(Head head);

 private:
  struct Word {
    int32_t partner;
    float strength;
    bool may_stay_unlinked;
  };

  const Lexicon& lexicon_;
  int source_length_ = 0;
  std::vector<Word> target_;
  std::vector<int32_t> units_;  // of the target, with kHistory boundaries on each side
  std::vector<Event> events_;
};

}  // namespace topicbtg::target
