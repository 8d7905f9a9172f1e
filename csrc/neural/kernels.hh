// The arithmetic of the source-context and target networks, compiled once for each instruction set and chosen at run
// time. A row's result never depends on the other rows, or on its place among them.
#pragma once

#include "neural/matrix.hh"

namespace topicbtg::neural {

constexpr int kMostInputs = 4096;

struct Kernels {
  // Sets one output's weights, after Shape has made room for them.
  void (*set_output)(Weights&, int output, const float* weights, float bias);
  // Resizes `out`, and fills it with the layer's outputs for the first `inputs` numbers of each row of `in`.
  void (*multiply)(const Weights&, const Matrix& in, Matrix& out);
  // One step of an LSTM. The gates are the sum of two parts, and each part holds the input, forget, candidate and
  // output gate, `width` numbers apiece. `width` is a multiple of kLine.
  void (*lstm_step)(const float* from_input, const float* from_state, int width, float* cell, float* state);
  // Replaces the logits by their probabilities, and returns ln of the normaliser. It may overwrite the row's spare numbers.
  float (*softmax)(float* logits, int count);
  // Writes the sum of `count` rows that lie `stride` apart, each times its factor. It works on whole tiles of columns.
  void (*blend)(const float* factors, const float* rows, int stride, int count, int columns, float* out);
};

// The fastest kernels that this processor can run with at most `max_lanes` floats to a register.
const Kernels& ChooseKernels(int max_lanes);

// Makes room for a layer. New outputs have weights of 0, and old ones keep theirs if the inputs are as before.
void Shape(Weights& weights, int inputs, int outputs, Precision precision);

// A block of a row-major array, whose rows are a layer's outputs.
struct Block {
  const float* first;
  int stride, outputs, inputs;
  const float* biases;  // `stride` apart, or null for none
};

Weights MakeWeights(const Kernels& kernels, const Block& block, Precision precision);

}  // namespace topicbtg::neural
