// The target network (models/target/network.py), for rescoring. Threads share one Network, and each has its own Reading.
// Call SetTopics for each document and Read for each source line. Then Predict takes any situations in that line, and
// Score gives a unit's log probability in one of them.
#pragma once

#include "context/encoder.hh"
#include "decoder/id_table.hh"
#include "target/events.hh"

namespace topicbtg::target {

// Attention reaches two blocks of source positions to each side of the last one translated. That is further than any
// training sentence is long, and keeps the time for a very long line in proportion to its length.
constexpr int kBlock = 64, kBlocksInReach = 5;
constexpr int FirstBlockInReach(int position) { return position / kBlock < 2 ? 0 : position / kBlock - 2; }

// All that a head knows when it predicts a word.
struct Situation {
  int32_t history[kHistory];
  int32_t previous;
  uint64_t covered[kBlocksInReach];  // a bit for each source position in reach that an earlier word translates
};

struct SourceLine {
  Array<uint32_t> words;
  Array<uint32_t> copies;  // the target id of each word's own spelling
};

// What target units add to a head's first hidden layer, from each place in the history. The candidates of a few lines
// share most of their words, so this spares most of that layer's products.
struct HistoryCache {
  IdTable rows;
  std::vector<float> values;  // for each row, kHistory vectors
};

// One thread's current source line, and scratch space.
struct Reading {
  context::Encoding encoding;
  std::vector<float> from_topics[kHeads];
  neural::Matrix memory[kHeads];  // a row for each source position
  neural::Matrix keys[kHeads];    // a column for each
  // The softmax is taken over these units only: the commonest, and the translations of the line's words.
  std::vector<int32_t> shortlist;
  std::vector<uint8_t> is_listed;  // for each unit
  neural::Weights outputs;
  HistoryCache histories[kHeads];
  // For each situation of the last call to Predict:
  std::vector<float> queries, normalisers;
  neural::Matrix in, hidden, plan, attention, found, out;
};

class Network {
 public:
  // Throws std::invalid_argument unless the arrays "context.*" fit each other.
  Network(const Resources& model, int max_lanes);

  const Lexicon& lexicon() const { return lexicon_; }
  void SetTopics(Array<float> shares, Reading& reading) const;
  void Read(const SourceLine& line, Reading& reading) const;
  void Predict(Head head, const std::vector<Situation>& situations, Reading& reading) const;
  float Score(uint32_t situation, int32_t unit, const Reading& reading) const;

 private:
  struct HeadLayers {
    neural::Weights memory, history, plan, output;  // `history` takes one unit, and has outputs for each of its places
    Array<float> topics;
  };

  void CopyVector(int32_t unit, float* to) const;
  void ChooseShortlist(const SourceLine& line, Reading& reading) const;
  void SetOutputs(const std::vector<int32_t>& units, size_t first, neural::Weights& outputs) const;
  neural::Weights HistoryLayer(const Resources& model, const std::string& name) const;
  void SumHistories(Head head, const Situation* situations, int count, Reading& reading) const;
  void PredictSome(Head head, const Situation* situations, int count, size_t first, Reading& reading) const;
  void Attend(Head head, const Situation& situation, const float* plan, Reading& reading, float* found) const;

  context::Encoder encoder_;
  const neural::Kernels& kernels_;
  int width_, hidden_;
  Array<uint16_t> vectors_;  // in bfloat16
  Array<float> biases_, boundaries_;
  Lexicon lexicon_;
  HeadLayers heads_[kHeads];
  std::vector<int32_t> common_units_;
  neural::Weights common_outputs_;
};

}  // namespace topicbtg::target
