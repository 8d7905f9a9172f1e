// The source-context network (models/context/network.py), for decoding. Threads share one Network, and each has its own
// Reading. Call SetTopics for each document and Read for each sentence; then the other methods score it.
#pragma once

#include <cstdint>
#include <vector>

#include "context/encoder.hh"

namespace topicbtg::context {

// models/context/settings.py mirrors these.
constexpr int kWindow = 20, kPairWidth = 32, kChoiceWidth = 64;

// The heads' view of one source word. The order head reads the word as the earlier or later of a pair, and the
// choice head as the first word, the last word or any member of a phrase.
struct Position {
  float as_earlier[kPairWidth], as_later[kPairWidth];
  float as_first[kChoiceWidth], as_last[kChoiceWidth], as_member[kChoiceWidth];
  float link_odds;
};

// A source span's vector in the choice head.
struct Query {
  float values[kChoiceWidth];
};

// One thread's current sentence, its encoding, and scratch space.
struct Reading {
  std::vector<uint32_t> words;
  Encoding encoding;
  neural::Matrix outputs;

  const Position& operator[](int at) const { return *reinterpret_cast<const Position*>(outputs[at]); }
};

class Network {
 public:
  // Throws std::invalid_argument unless the arrays "context.*" fit each other.
  explicit Network(const Resources& model);

  void SetTopics(Array<float> shares, Reading& reading) const { encoder_.SetTopics(shares, reading.encoding); }
  // Gives each of `reading.words` its Position.
  void Read(Reading& reading) const;

  // The log-odds that the translations of two linked words, at most kWindow apart, change places.
  float SwapOdds(const Reading& reading, int earlier, int later) const;
  static Query SpanQuery(const Reading& reading, int begin, int end);
  // What the context adds to the log probability of translating a span as these words.
  // In a model of format 1, the row that unknown words share holds a large penalty. `spares_unknown` leaves it out.
  float Residual(const Query& query, const uint32_t* words, int length, bool spares_unknown) const;

 private:
  Encoder encoder_;
  neural::Weights output_;
  WordRows target_words_;
  Array<float> distances_, swap_;
};

}  // namespace topicbtg::context
