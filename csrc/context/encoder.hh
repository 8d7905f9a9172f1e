// The bidirectional LSTM that reads a source text, for both the source-context network and the target network.
// Threads share one Encoder, and each has its own Encoding. Call SetTopics for each document, and Read for each text.
#pragma once

#include <cstdint>
#include <vector>

#include "decoder/resources.hh"
#include "neural/kernels.hh"

namespace topicbtg::context {

struct Encoding {
  neural::Matrix states;  // a row for each word: its forward state, its backward state and its input
  std::vector<float> topic_vector;
  neural::Matrix inputs, from_inputs[2], from_state, state, cell;
};

// Each word's row in a table of vectors. A model of format 1 has no list of rows: there a word's id is its row, and
// words past the table's end share the first.
class WordRows {
 public:
  // Throws std::invalid_argument unless the table has whole rows, and all that the list names.
  WordRows(const Resources& model, const std::string& side, size_t width);

  size_t RowOf(uint32_t word) const { return is_listed_ ? rows_.Or(word, 0) : word * width_ < table_.size ? word : 0; }
  const float* operator[](uint32_t word) const { return table_.data + width_ * RowOf(word); }

 private:
  size_t width_;
  Array<float> table_;
  bool is_listed_;
  Array<int32_t> rows_;
};

class Encoder {
 public:
  // Throws std::invalid_argument unless the arrays "context.*" fit each other.
  Encoder(const Resources& model, int max_lanes);

  const neural::Kernels& kernels() const { return kernels_; }
  neural::Precision precision() const { return precision_; }
  int width() const { return width_; }
  int topics() const { return static_cast<int>(topics_.size) / width_; }
  // Reads a layer of this size from the array of that name, which has the bias as its last column.
  neural::Weights Layer(const Resources& model, const std::string& name, int outputs, int inputs) const;

  void SetTopics(Array<float> shares, Encoding& encoding) const;
  void Read(Array<uint32_t> words, Encoding& encoding) const;

 private:
  struct Direction {
    neural::Weights from_input, from_state;
  };

  neural::Weights Gates(const neural::Block& block) const;
  void Run(const Direction& direction, bool backward, Encoding& encoding) const;

  const neural::Kernels& kernels_;
  int width_, padded_width_;
  neural::Precision precision_;
  WordRows words_;
  Array<float> topics_;
  std::vector<Direction> directions_;  // by layer, forward first
};

// Throws std::invalid_argument unless `sound`.
void RequireFit(bool sound);

}  // namespace topicbtg::context
