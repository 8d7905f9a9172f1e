// The source-context network (models/context/network.py), for decoding. Threads share one Network, and each has its own
// Reading. Call SetTopics for each document and Read for each sentence; then the other methods score it.
#pragma once

#include <cstdint>
#include <vector>

#include "decoder/resources.hh"
#include "tbrae/kernels.hh"

namespace topicbtg::context {

// models/context/settings.py mirrors these.
constexpr int kWindow = 20, kPairWidth = 32, kChoiceWidth = 64;

// The encoder's output for one source word. The order head reads the word as the earlier or later of a pair, and the
// choice head as the first word, the last word or any member of a phrase.
struct Position {
  float as_earlier[kPairWidth], as_later[kPairWidth];
  float as_first[kChoiceWidth], as_last[kChoiceWidth], as_member[kChoiceWidth];
  float link_odds;
  float padding[tbrae::kTile - 1];  // a layer writes whole tiles
};

// A source span's vector in the choice head.
struct Query {
  float values[kChoiceWidth];
};

// One thread's current sentence, its encoding, and scratch space.
struct Reading {
  std::vector<uint32_t> words;
  std::vector<Position> positions;
  std::vector<float> topic_vector, states, below, in, gates, cell, squashed;
};

class Network {
 public:
  // Throws std::invalid_argument unless the arrays "context.*" fit each other.
  explicit Network(const Resources& model);

  void SetTopics(Array<float> shares, Reading& reading) const;
  // Runs the LSTM over `reading.words`, and fills `reading.positions`.
  void Read(Reading& reading) const;

  // The log-odds that the translations of two linked words, at most kWindow apart, change places.
  float SwapOdds(const Reading& reading, int earlier, int later) const;
  static Query SpanQuery(const Reading& reading, int begin, int end);
  // What the context adds to the log probability of translating a span as these words.
  float Residual(const Query& query, const uint32_t* words, int length) const;

 private:
  void RunDirection(int layer, int backward, Reading& reading) const;

  const tbrae::Kernels& kernels_;
  int width_, layers_;
  Array<float> source_words_, topics_, distances_, swap_, target_words_;
  std::vector<tbrae::Layer> gates_;  // by layer, then direction
  tbrae::Layer identity_, output_;
};

}  // namespace topicbtg::context
