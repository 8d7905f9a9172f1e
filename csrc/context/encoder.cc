#include "context/encoder.hh"

#include <algorithm>

namespace topicbtg::context {
namespace {

constexpr int kMaxWidth = 512, kMaxLayers = 4;
enum ShapeField { kWidth, kLayers, kInBytes };

int ShapeOf(const Resources& model, ShapeField field) { return model.Get<int32_t>("context.shape").Or(field, 0); }

int CheckedWidth(const Resources& model) {
  const int width = ShapeOf(model, kWidth), layers = ShapeOf(model, kLayers);
  RequireFit(0 < width && width <= kMaxWidth && 0 < layers && layers <= kMaxLayers);
  return width;
}

}  // namespace

void RequireFit(bool sound) {
  if (!sound) throw std::invalid_argument("the arrays of the networks do not fit each other");
}

WordRows::WordRows(const Resources& model, const std::string& side, size_t width)
    : width_(width), table_(model.Get<float>("context." + side + "_words")), is_listed_(model.Has("context." + side + "_units")) {
  RequireFit(table_.size && table_.size % width == 0);
  if (is_listed_) rows_ = model.Get<int32_t>("context." + side + "_units");
  uint32_t last = 0;
  for (const int32_t row : rows_) last = std::max(last, static_cast<uint32_t>(row));
  RequireFit(last < table_.size / width);
}

Encoder::Encoder(const Resources& model, int max_lanes)
    : kernels_(neural::ChooseKernels(max_lanes)),
      width_(CheckedWidth(model)),
      padded_width_(neural::RoundedUp(width_, neural::kLine)),
      precision_(ShapeOf(model, kInBytes) ? neural::kBytes : neural::kFloats),
      words_(model, "source", width_),
      topics_(model.Get<float>("context.topics")) {
  RequireFit(topics_.size % width_ == 0);
  // Each direction has a row for each gate of each cell: its weights for the input and for the state, and its bias.
  const Array<float> gates = model.Get<float>("context.gates");
  size_t used = 0;
  for (int direction = 0; direction < 2 * ShapeOf(model, kLayers); ++direction) {
    const int inputs = (direction < 2 ? 1 : 2) * width_, stride = inputs + width_ + 1;
    const float* first = gates.data + used;
    used += 4 * width_ * stride;
    RequireFit(used <= gates.size);
    directions_.push_back({Gates({first, stride, 4 * width_, inputs, first + stride - 1}),
                           Gates({first + inputs, stride, 4 * width_, width_, nullptr})});
  }
  RequireFit(used == gates.size);
}

// Each of the four gates starts on a line of its own.
neural::Weights Encoder::Gates(const neural::Block& block) const {
  neural::Weights weights;
  neural::Shape(weights, block.inputs, 4 * padded_width_, precision_);
  for (int row = 0; row < block.outputs; ++row) {
    const float bias = block.biases ? block.biases[row * block.stride] : 0;
    kernels_.set_output(weights, row / width_ * padded_width_ + row % width_, block.first + row * block.stride, bias);
  }
  return weights;
}

neural::Weights Encoder::Layer(const Resources& model, const std::string& name, int outputs, int inputs) const {
  const Array<float> matrix = model.Get<float>(name);
  RequireFit(matrix.size == static_cast<size_t>(outputs) * (inputs + 1));
  return MakeWeights(kernels_, {matrix.data, inputs + 1, outputs, inputs, matrix.data + inputs}, precision_);
}

void Encoder::SetTopics(Array<float> shares, Encoding& encoding) const {
  if (shares.size * width_ != topics_.size) throw std::invalid_argument("the networks have other topics");
  encoding.topic_vector.assign(width_, 0);
  for (size_t topic = 0; topic < shares.size; ++topic) {
    for (int i = 0; i < width_; ++i) encoding.topic_vector[i] += shares[topic] * topics_[topic * width_ + i];
  }
}

void Encoder::Read(Array<uint32_t> words, Encoding& encoding) const {
  const int length = static_cast<int>(words.size);
  encoding.inputs.Resize(length, width_);
  encoding.states.Resize(length, 3 * width_);
  for (int at = 0; at < length; ++at) {
    const float* word = words_[words[at]];
    float* input = encoding.inputs[at];
    for (int i = 0; i < width_; ++i) input[i] = word[i] + encoding.topic_vector[i];
    std::copy_n(input, width_, encoding.states[at] + 2 * width_);
  }
  for (size_t first = 0; first < directions_.size(); first += 2) {
    // Both directions take their inputs before either overwrites the states of the layer below.
    const neural::Matrix& below = first ? encoding.states : encoding.inputs;
    for (const int backward : {0, 1}) {
      kernels_.multiply(directions_[first + backward].from_input, below, encoding.from_inputs[backward]);
    }
    for (const int backward : {0, 1}) Run(directions_[first + backward], backward, encoding);
  }
}

void Encoder::Run(const Direction& direction, bool backward, Encoding& encoding) const {
  const int length = encoding.states.rows();
  encoding.state.Zeros(1, width_);
  encoding.cell.Zeros(1, width_);
  encoding.from_state.Zeros(1, 4 * padded_width_);
  for (int step = 0; step < length; ++step) {
    const int at = backward ? length - 1 - step : step;
    if (step) kernels_.multiply(direction.from_state, encoding.state, encoding.from_state);
    kernels_.lstm_step(encoding.from_inputs[backward][at], encoding.from_state[0], padded_width_, encoding.cell[0], encoding.state[0]);
    std::copy_n(encoding.state[0], width_, encoding.states[at] + backward * width_);
  }
}

}  // namespace topicbtg::context
