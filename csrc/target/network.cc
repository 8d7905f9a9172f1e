#include "target/network.hh"

#include <algorithm>
#include <cstring>
#include <string>

namespace topicbtg::target {
namespace {

// models/target/network.py mirrors these: the offsets that each layer of the encoder reads.
constexpr int kNear[] = {-2, -1, 0, 1, 2}, kFar[] = {-3, 0, 3};
constexpr int kMaxWidth = 512;

void Require(bool sound) {
  if (!sound) throw std::invalid_argument("the arrays of the target network do not fit each other");
}

// The array has the bias as its last column.
tbrae::Layer MakeLayer(const Resources& model, const std::string& name, int rows, int columns) {
  const Array<float> matrix = model.Get<float>(name);
  Require(matrix.size == static_cast<size_t>(rows) * (columns + 1));
  std::vector<float> bias(rows);
  for (int row = 0; row < rows; ++row) bias[row] = matrix[row * (columns + 1) + columns];
  return {matrix.data, columns + 1, bias.data(), rows, columns};
}

float Widen(uint16_t bfloat16) {
  const uint32_t bits = uint32_t{bfloat16} << 16;
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

void Add(const float* from, int count, float* to) {
  for (int i = 0; i < count; ++i) to[i] += from[i];
}

void Rectify(const float* from, int count, float* to) {
  for (int i = 0; i < count; ++i) to[i] = from[i] > 0 ? from[i] : 0;
}

// Separate sums let the compiler use vector instructions. `count` is a multiple of their number.
float Dot(const float* vector, const uint16_t* row, int count) {
  constexpr int kSums = 16;
  float sums[kSums] = {}, total = 0;
  for (int i = 0; i < count; i += kSums) {
    for (int k = 0; k < kSums; ++k) sums[k] += vector[i + k] * Widen(row[i + k]);
  }
  for (const float sum : sums) total += sum;
  return total;
}

}  // namespace

Network::Network(const Resources& model, int max_lanes)
    : multiply_(ChooseProduct(max_lanes)),
      inputs_(model.Get<uint16_t>("inputs")),
      outputs_(model.Get<uint16_t>("outputs")),
      biases_(model.Get<float>("biases")),
      lexicon_(model, biases_.size),
      width_(model.Get<int32_t>("shape").Or(0, 0)) {
  const int state = 2 * width_, hidden = 4 * width_;
  Require(0 < width_ && width_ <= kMaxWidth && state % tbrae::kTile == 0);
  Require(inputs_.size == biases_.size * width_ && outputs_.size == biases_.size * state);
  near_ = MakeLayer(model, "near", state, std::size(kNear) * width_);
  far_ = MakeLayer(model, "far", state, std::size(kFar) * state);
  whole_ = MakeLayer(model, "whole", state, width_);
  for (const Head head : {kForward, kBackward}) {
    const std::string name = "heads." + std::to_string(head) + ".";
    HeadLayers& layers = heads_[head];
    layers.history = MakeLayer(model, name + "history", hidden, kHistory * width_);
    layers.output = MakeLayer(model, name + "output", state, hidden);
    layers.current = MakeLayer(model, name + "current", hidden, state);
    layers.previous = MakeLayer(model, name + "previous", hidden, state);
    layers.jump_vectors = model.Get<float>(name + "jump_vectors");
    Require(layers.jump_vectors.size == static_cast<size_t>(kJumps * hidden));
  }
}

void Network::CopyVector(int32_t unit, float* to) const {
  const uint16_t* row = inputs_.data + static_cast<size_t>(unit) * width_;
  for (int i = 0; i < width_; ++i) to[i] = Widen(row[i]);
}

void Network::Read(Array<uint32_t> source, Reading& reading) const {
  const int length = static_cast<int>(source.size) + 2, state = 2 * width_;
  Matrix &in = reading.in, &near = reading.hidden, &summary = reading.summary, &whole = reading.out;
  in.Resize(length, near_.inputs);
  summary.Resize(1, whole_.inputs);
  std::fill_n(summary[0], whole_.inputs, 0);
  for (int at = 0; at < length; ++at) {
    for (size_t k = 0; k < std::size(kNear); ++k) {
      const int word = at + kNear[k] - 1;
      CopyVector(0 <= word && word < length - 2 ? lexicon_.SourceUnit(source[word]) : kBoundary, in[at] + k * width_);
    }
    Add(in[at] + std::size(kNear) / 2 * width_, width_, summary[0]);
  }
  for (int i = 0; i < width_; ++i) summary[0][i] /= static_cast<float>(length);
  multiply_(whole_, summary, whole);
  multiply_(near_, in, near);
  for (int at = 0; at < length; ++at) {
    Add(whole[0], state, near[at]);
    Rectify(near[at], state, near[at]);
  }
  in.Resize(length, far_.inputs);
  for (int at = 0; at < length; ++at) {
    for (size_t k = 0; k < std::size(kFar); ++k) std::copy_n(near[std::clamp(at + kFar[k], 0, length - 1)], state, in[at] + k * state);
  }
  multiply_(far_, in, reading.states);
  for (int at = 0; at < length; ++at) {
    Rectify(reading.states[at], state, reading.states[at]);
    Add(near[at], state, reading.states[at]);
  }
  for (const Head head : {kForward, kBackward}) {
    multiply_(heads_[head].current, reading.states, reading.as_current[head]);
    multiply_(heads_[head].previous, reading.states, reading.as_previous[head]);
  }
}

void Network::Score(Head head, const Event* events, int count, Reading& reading, float* scores) const {
  const HeadLayers& layers = heads_[head];
  const int state = 2 * width_, size = 4 * width_;
  reading.in.Resize(count, layers.history.inputs);
  for (int row = 0; row < count; ++row) {
    for (int slot = 0; slot < kHistory; ++slot) CopyVector(events[row].history[slot], reading.in[row] + slot * width_);
  }
  multiply_(layers.history, reading.in, reading.hidden);
  for (int row = 0; row < count; ++row) {
    const float *current = reading.as_current[head][events[row].position], *previous = reading.as_previous[head][events[row].previous];
    const float* jump = &layers.jump_vectors[events[row].jump * size];
    float* hidden = reading.hidden[row];
    for (int i = 0; i < size; ++i) hidden[i] = std::max(hidden[i] + current[i] + previous[i] + jump[i], 0.f);
  }
  multiply_(layers.output, reading.hidden, reading.out);
  for (int row = 0; row < count; ++row) {
    Add(reading.states[events[row].position], state, reading.out[row]);
    // Training keeps the softmax's normaliser near 1, so the logit serves as the log probability.
    const size_t unit = events[row].unit;
    scores[row] = Dot(reading.out[row], &outputs_[unit * state], state) + biases_[unit];
  }
}

}  // namespace topicbtg::target
