// The target network (models/target/network.py), for rescoring. Threads share one Network, and each has its own Reading.
// Call Read for each source line; then Score gives the log probabilities of any events about it.
#pragma once

#include "target/events.hh"
#include "target/product.hh"

namespace topicbtg::target {

// One thread's current source line, and scratch space. The matrices have a row for each position.
struct Reading {
  Matrix states;
  Matrix as_current[kHeads], as_previous[kHeads];  // what a state adds to the hidden layer of each head
  Matrix in, hidden, summary, out;
};

class Network {
 public:
  // Throws std::invalid_argument unless the arrays fit each other.
  Network(const Resources& model, int max_lanes);

  const Lexicon& lexicon() const { return lexicon_; }
  void Read(Array<uint32_t> source, Reading& reading) const;
  void Score(Head head, const Event* events, int count, Reading& reading, float* scores) const;

 private:
  struct HeadLayers {
    tbrae::Layer history, current, previous, output;
    Array<float> jump_vectors;
  };

  void CopyVector(int32_t unit, float* to) const;

  Product multiply_;
  Array<uint16_t> inputs_, outputs_;  // in bfloat16
  Array<float> biases_;
  Lexicon lexicon_;
  int width_;
  tbrae::Layer near_, far_, whole_;
  HeadLayers heads_[kHeads];
};

}  // namespace topicbtg::target
