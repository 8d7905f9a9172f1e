#include "context/network.hh"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>

namespace topicbtg::context {
namespace {

constexpr int kMaxWidth = 512, kMaxLayers = 4;
constexpr int kOutputs = offsetof(Position, padding) / sizeof(float);
static_assert(sizeof(Position) == tbrae::PaddedWidth(kOutputs) * sizeof(float));

// The heads' vectors are short, so four lanes, which every processor has, are enough.
using Lanes = float __attribute__((vector_size(16)));
constexpr int kLanes = 4;

Lanes Load(const float* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

// Word vectors are mapped from a file and not checked, and a NaN must not reach the decoder's heaps.
float FiniteSum(Lanes lanes, float more) {
  const float sum = (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]) + more;
  return std::isfinite(sum) ? sum : 0;
}

void Require(bool sound) {
  if (!sound) throw std::invalid_argument("the arrays of the source-context network do not fit each other");
}

// Words past the table's end share its first row.
const float* Row(Array<float> table, uint32_t word, size_t width) {
  return table.data + (word * width < table.size ? word * width : 0);
}

// `matrix` has the bias as its last column.
tbrae::Layer MakeLayer(const float* matrix, int rows, int columns) {
  std::vector<float> bias(rows);
  for (int row = 0; row < rows; ++row) bias[row] = matrix[row * (columns + 1) + columns];
  return {matrix, columns + 1, bias.data(), rows, columns};
}

// The gates are input, forget, candidate and output. All but the candidate are halved, because
// sigmoid(x) = (1 + tanh(x / 2)) / 2 lets one call to `squash` serve all four.
tbrae::Layer MakeGates(const float* matrix, int width, int columns) {
  const int per_gate = width * (columns + 1);
  std::vector<float> scaled(matrix, matrix + 4 * per_gate);
  for (const int gate : {0, 1, 3}) {
    for (int i = 0; i < per_gate; ++i) scaled[gate * per_gate + i] /= 2;
  }
  return MakeLayer(scaled.data(), 4 * width, columns);
}

}  // namespace

Network::Network(const Resources& model)
    : kernels_(tbrae::ChooseKernels(16)),
      width_(model.Get<int32_t>("context.shape").Or(0, 0)),
      layers_(model.Get<int32_t>("context.shape").Or(1, 0)),
      source_words_(model.Get<float>("context.source_words")),
      topics_(model.Get<float>("context.topics")),
      distances_(model.Get<float>("context.distances")),
      swap_(model.Get<float>("context.swap")),
      target_words_(model.Get<float>("context.target_words")) {
  Require(0 < width_ && width_ <= kMaxWidth && 0 < layers_ && layers_ <= kMaxLayers);
  Require(source_words_.size && source_words_.size % width_ == 0 && topics_.size % width_ == 0);
  Require(target_words_.size && target_words_.size % kChoiceWidth == 0);
  Require(distances_.size == kWindow * kPairWidth && swap_.size == kPairWidth + 1);

  const Array<float> gates = model.Get<float>("context.gates"), output = model.Get<float>("context.output");
  size_t used = 0;
  for (int direction = 0; direction < 2 * layers_; ++direction) {
    const int columns = (direction < 2 ? 2 : 3) * width_;
    const size_t size = 4 * width_ * (columns + 1);
    Require(used + size <= gates.size);
    gates_.push_back(MakeGates(gates.data + used, width_, columns));
    used += size;
  }
  Require(used == gates.size && output.size == static_cast<size_t>(kOutputs * (3 * width_ + 1)));
  output_ = MakeLayer(output.data, kOutputs, 3 * width_);

  // An identity layer lets `squash` serve as a plain tanh. Even with the wasted product, that is several times as fast
  // as the C library's tanh.
  std::vector<float> identity(width_ * width_);
  for (int i = 0; i < width_; ++i) identity[i * width_ + i] = 1;
  identity_ = {identity.data(), width_, nullptr, width_, width_};
}

void Network::SetTopics(Array<float> shares, Reading& reading) const {
  if (shares.size * width_ != topics_.size) throw std::invalid_argument("the source-context network has other topics");
  reading.topic_vector.assign(width_, 0);
  for (size_t topic = 0; topic < shares.size; ++topic) {
    for (int i = 0; i < width_; ++i) reading.topic_vector[i] += shares[topic] * topics_[topic * width_ + i];
  }
}

// A word's row of `states` is its forward state, its backward state and its input, padded with zeros.
void Network::Read(Reading& reading) const {
  const size_t length = reading.words.size(), stride = output_.inputs;
  reading.states.assign(length * stride, 0);
  for (size_t at = 0; at < length; ++at) {
    const float* word = Row(source_words_, reading.words[at], width_);
    float* input = &reading.states[at * stride + 2 * width_];
    for (int i = 0; i < width_; ++i) input[i] = word[i] + reading.topic_vector[i];
  }
  for (int layer = 0; layer < layers_; ++layer) {
    reading.below = reading.states;
    for (const int backward : {0, 1}) RunDirection(layer, backward, reading);
  }
  reading.positions.resize(length);
  for (size_t at = 0; at < length; ++at) {
    kernels_.affine(output_, &reading.states[at * stride], reinterpret_cast<float*>(&reading.positions[at]));
  }
}

void Network::RunDirection(int layer, int backward, Reading& reading) const {
  const tbrae::Layer& weights = gates_[2 * layer + backward];
  const int length = static_cast<int>(reading.words.size()), stride = output_.inputs, width = width_;
  const int first_input = layer ? 0 : 2 * width, inputs = layer ? 2 * width : width;
  reading.in.assign(weights.inputs, 0);
  reading.cell.assign(identity_.inputs, 0);
  reading.gates.resize(weights.outputs);
  reading.squashed.resize(identity_.outputs);
  float *in = reading.in.data(), *state = in + inputs, *cell = reading.cell.data();
  float *gates = reading.gates.data(), *squashed = reading.squashed.data();
  for (int step = 0; step < length; ++step) {
    const int at = backward ? length - 1 - step : step;
    std::copy_n(&reading.below[at * stride + first_input], inputs, in);
    kernels_.squash(weights, in, gates);
    for (int i = 0; i < width; ++i) {
      cell[i] = 0.5f * ((1 + gates[width + i]) * cell[i] + (1 + gates[i]) * gates[2 * width + i]);
    }
    kernels_.squash(identity_, cell, squashed);
    for (int i = 0; i < width; ++i) state[i] = 0.5f * (1 + gates[3 * width + i]) * squashed[i];
    std::copy_n(state, width, &reading.states[at * stride + backward * width]);
  }
}

float Network::SwapOdds(const Reading& reading, int earlier, int later) const {
  const float *a = reading.positions[earlier].as_earlier, *b = reading.positions[later].as_later;
  const float* distance = &distances_[(later - earlier - 1) * kPairWidth];
  Lanes sum{};
  for (int i = 0; i < kPairWidth; i += kLanes) {
    const Lanes hidden = Load(a + i) + Load(b + i) + Load(distance + i);
    sum += (hidden > 0 ? hidden : 0) * Load(&swap_[i]);
  }
  return FiniteSum(sum, swap_[kPairWidth]);
}

Query Network::SpanQuery(const Reading& reading, int begin, int end) {
  Query query{};
  for (int at = begin; at < end; ++at) {
    for (int i = 0; i < kChoiceWidth; ++i) query.values[i] += reading.positions[at].as_member[i];
  }
  const Position &first = reading.positions[begin], &last = reading.positions[end - 1];
  const float share = 1 / static_cast<float>(end - begin);
  for (int i = 0; i < kChoiceWidth; ++i) query.values[i] = query.values[i] * share + first.as_first[i] + last.as_last[i];
  return query;
}

float Network::Residual(const Query& query, const uint32_t* words, int length) const {
  Lanes sums[4] = {};  // separate sums, so that no addition waits for the one before
  for (int at = 0; at < length; ++at) {
    const float* key = Row(target_words_, words[at], kChoiceWidth);
    for (int i = 0; i < kChoiceWidth; i += kLanes) sums[i / kLanes % 4] += Load(query.values + i) * Load(key + i);
  }
  return FiniteSum((sums[0] + sums[1]) + (sums[2] + sums[3]), 0);
}

}  // namespace topicbtg::context
