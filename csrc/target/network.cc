#include "target/network.hh"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>

#include "common/random.hh"

namespace topicbtg::target {
namespace {

using context::RequireFit;

// models/target/ mirrors these.
constexpr int kKeyWidth = 64, kLongestJump = 7, kJumps = 2 * kLongestJump + 1;
constexpr float kKeyScale = 0.25f, kJumpScale = 2;

constexpr size_t kCommonUnits = 192, kLongestShortlist = 1024;
// So many situations at a time keep their layers in the processor's cache.
constexpr size_t kSituationsAtOnce = 24, kCachedUnits = 256;

float Widen(uint16_t bfloat16) {
  const uint32_t bits = uint32_t{bfloat16} << 16;
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

void AddAndRectify(const float* one, const float* other, int count, float* to) {
  for (int i = 0; i < count; ++i) {
    const float sum = to[i] + one[i] + other[i];
    to[i] = sum > 0 ? sum : 0;
  }
}

// Separate sums let the compiler use vector instructions.
float Dot(const float* vector, const uint16_t* row, int count) {
  constexpr int kSums = 16;
  float sums[kSums] = {}, total = 0;
  int i = 0;
  for (; i + kSums <= count; i += kSums) {
    for (int k = 0; k < kSums; ++k) sums[k] += vector[i + k] * Widen(row[i + k]);
  }
  for (; i < count; ++i) total += vector[i] * Widen(row[i]);
  for (const float sum : sums) total += sum;
  return total;
}

}  // namespace

// A row of `memory` is a position's value, what it adds as the last one translated, and its key. A row of `plan` is
// what the history adds to the second hidden layer, its key to look for, and its liking for each kind of jump.
Network::Network(const Resources& model, int max_lanes)
    : encoder_(model, max_lanes),
      kernels_(encoder_.kernels()),
      width_(encoder_.width()),
      hidden_(2 * width_),
      vectors_(model.Get<uint16_t>("context.target.vectors")),
      biases_(model.Get<float>("context.target.biases")),
      boundaries_(model.Get<float>("context.target.boundaries")),
      lexicon_(model, biases_.size) {
  RequireFit(vectors_.size == biases_.size * width_ && boundaries_.size == static_cast<size_t>(2 * 3 * width_));
  for (const Head head : {kForward, kBackward}) {
    const std::string name = "context.target." + std::to_string(head) + ".";
    heads_[head] = {encoder_.Layer(model, name + "memory", 2 * hidden_ + kKeyWidth, 3 * width_),
                    HistoryLayer(model, name + "history"),
                    encoder_.Layer(model, name + "plan", hidden_ + kKeyWidth + 2 * kJumps, hidden_),
                    encoder_.Layer(model, name + "output", width_, hidden_), model.Get<float>(name + "topics")};
    RequireFit(heads_[head].topics.size == static_cast<size_t>(encoder_.topics()) * 2 * hidden_);
  }
  // Units go by frequency. The unknown one is never predicted.
  for (size_t unit = kBoundary; unit < std::min(biases_.size, kBoundary + kCommonUnits); ++unit) common_units_.push_back(unit);
  SetOutputs(common_units_, 0, common_outputs_);
}

neural::Weights Network::HistoryLayer(const Resources& model, const std::string& name) const {
  const Array<float> matrix = model.Get<float>(name);
  const int stride = kHistory * width_ + 1;
  RequireFit(matrix.size == static_cast<size_t>(hidden_) * stride);
  neural::Weights weights;
  neural::Shape(weights, width_, kHistory * hidden_, encoder_.precision());
  for (int slot = 0; slot < kHistory; ++slot) {
    for (int output = 0; output < hidden_; ++output) {
      const float* row = &matrix[static_cast<size_t>(output) * stride];
      kernels_.set_output(weights, slot * hidden_ + output, row + slot * width_, slot ? 0 : row[stride - 1]);
    }
  }
  return weights;
}

void Network::CopyVector(int32_t unit, float* to) const {
  const uint16_t* row = vectors_.data + static_cast<size_t>(unit) * width_;
  for (int i = 0; i < width_; ++i) to[i] = Widen(row[i]);
}

void Network::SetOutputs(const std::vector<int32_t>& units, size_t first, neural::Weights& outputs) const {
  float vector[neural::kMostInputs];
  neural::Shape(outputs, width_, static_cast<int>(units.size()), heads_[0].output.precision);
  for (size_t at = first; at < units.size(); ++at) {
    CopyVector(units[at], vector);
    kernels_.set_output(outputs, static_cast<int>(at), vector, biases_[units[at]]);
  }
}

void Network::SetTopics(Array<float> shares, Reading& reading) const {
  encoder_.SetTopics(shares, reading.encoding);
  for (const Head head : {kForward, kBackward}) {
    std::vector<float>& sums = reading.from_topics[head];
    sums.assign(2 * hidden_, 0);
    for (size_t topic = 0; topic < shares.size; ++topic) {
      for (size_t i = 0; i < sums.size(); ++i) sums[i] += shares[topic] * heads_[head].topics[topic * sums.size() + i];
    }
  }
}

void Network::ChooseShortlist(const SourceLine& line, Reading& reading) const {
  std::vector<int32_t>& units = reading.shortlist;
  if (units.empty()) {
    reading.is_listed.assign(biases_.size, false);
    reading.outputs = common_outputs_;
  }
  for (const int32_t unit : units) reading.is_listed[unit] = false;
  units.clear();
  const auto add = [&](int32_t unit) {
    if (unit == kUnknown || reading.is_listed[unit] || units.size() == kLongestShortlist) return;
    reading.is_listed[unit] = true;
    units.push_back(unit);
    __builtin_prefetch(&vectors_[static_cast<size_t>(unit) * width_]);
  };
  for (const int32_t unit : common_units_) add(unit);
  for (size_t at = 0; at < line.words.size; ++at) {
    add(lexicon_.TargetUnit(line.copies[at]));
    for (const uint32_t partner : lexicon_.Partners(line.words[at])) add(lexicon_.TargetUnit(partner));
  }
  SetOutputs(units, common_units_.size(), reading.outputs);
}

void Network::Read(const SourceLine& line, Reading& reading) const {
  ChooseShortlist(line, reading);
  encoder_.Read(line.words, reading.encoding);
  const int positions = static_cast<int>(line.words.size) + 2, size = 3 * width_;
  reading.in.Resize(positions, size);
  std::copy_n(boundaries_.data, size, reading.in[0]);
  for (int at = 1; at < positions - 1; ++at) std::copy_n(reading.encoding.states[at - 1], size, reading.in[at]);
  std::copy_n(boundaries_.data + size, size, reading.in[positions - 1]);
  for (const Head head : {kForward, kBackward}) {
    kernels_.multiply(heads_[head].memory, reading.in, reading.memory[head]);
    reading.keys[head].Zeros(kKeyWidth, positions);
    for (int at = 0; at < positions; ++at) {
      const float* key = reading.memory[head][at] + 2 * hidden_;
      for (int i = 0; i < kKeyWidth; ++i) reading.keys[head][i][at] = kKeyScale * key[i];
    }
  }
}

void Network::Attend(Head head, const Situation& situation, const float* plan, Reading& reading, float* found) const {
  static_assert(kBlock % neural::kTile == 0);
  const neural::Matrix &memory = reading.memory[head], &keys = reading.keys[head];
  const int first = FirstBlockInReach(situation.previous) * kBlock;
  const int count = std::min(memory.rows() - first, kBlocksInReach * kBlock);
  const float *key = plan + hidden_, *likings = key + kKeyWidth + kLongestJump;
  float* attention = reading.attention[0];
  kernels_.blend(key, keys[0] + first, keys.stride(), kKeyWidth, count, attention);
  for (int at = 0; at < count; ++at) {
    const int is_covered = situation.covered[at / kBlock] >> (at % kBlock) & 1;
    attention[at] += kJumpScale * likings[std::clamp(first + at - situation.previous, -kLongestJump, kLongestJump) + kJumps * is_covered];
  }
  kernels_.softmax(attention, count);
  kernels_.blend(attention, memory[first], memory.stride(), count, hidden_, found);
}

// Leaves in `reading.hidden` what each situation's history adds to the first hidden layer.
void Network::SumHistories(Head head, const Situation* situations, int count, Reading& reading) const {
  HistoryCache& cache = reading.histories[head];
  const size_t size = static_cast<size_t>(kHistory) * hidden_;
  if (cache.values.size() > (kCachedUnits - kHistory * kSituationsAtOnce) * size) {
    cache.rows.Clear();
    cache.values.clear();
  }
  cache.values.reserve(kCachedUnits * size);
  const size_t known = cache.values.size() / size;
  uint32_t rows[kSituationsAtOnce][kHistory];
  int32_t added[kSituationsAtOnce * kHistory];
  int adding = 0;
  for (int row = 0; row < count; ++row) {
    for (int slot = 0; slot < kHistory; ++slot) {
      const int32_t unit = situations[row].history[slot];
      const auto [number, is_new] = cache.rows.Insert(Mix(unit + 1), static_cast<uint32_t>(known + adding));
      if (is_new) added[adding++] = unit;
      rows[row][slot] = number;
    }
  }
  reading.in.Resize(adding, width_);
  for (int at = 0; at < adding; ++at) CopyVector(added[at], reading.in[at]);
  kernels_.multiply(heads_[head].history, reading.in, reading.out);
  for (int at = 0; at < adding; ++at) cache.values.insert(cache.values.end(), reading.out[at], reading.out[at] + size);

  reading.hidden.Resize(count, hidden_);
  for (int row = 0; row < count; ++row) {
    const auto from = [&](int slot) { return &cache.values[rows[row][slot] * size + slot * hidden_]; };
    static_assert(kHistory == 4);
    const float *a = from(0), *b = from(1), *c = from(2), *d = from(3);
    float* sum = reading.hidden[row];
    for (int i = 0, end = hidden_; i < end; ++i) sum[i] = (a[i] + b[i]) + (c[i] + d[i]);
  }
}

void Network::PredictSome(Head head, const Situation* situations, int count, size_t first, Reading& reading) const {
  const HeadLayers& layers = heads_[head];
  const float* from_topics = reading.from_topics[head].data();
  SumHistories(head, situations, count, reading);
  for (int row = 0; row < count; ++row) {
    AddAndRectify(reading.memory[head][situations[row].previous] + hidden_, from_topics, hidden_, reading.hidden[row]);
  }
  kernels_.multiply(layers.plan, reading.hidden, reading.plan);
  reading.found.Resize(count, hidden_);
  for (int row = 0; row < count; ++row) {
    Attend(head, situations[row], reading.plan[row], reading, reading.found[row]);
    AddAndRectify(reading.found[row], from_topics + hidden_, hidden_, reading.plan[row]);
  }
  kernels_.multiply(layers.output, reading.plan, reading.out);
  for (int row = 0; row < count; ++row) {
    float *query = reading.out[row], *found = reading.found[row];
    for (int i = 0; i < width_; ++i) query[i] += found[i];
    std::copy_n(query, width_, &reading.queries[(first + row) * width_]);
  }
  kernels_.multiply(reading.outputs, reading.out, reading.in);
  for (int row = 0; row < count; ++row) {
    reading.normalisers[first + row] = kernels_.softmax(reading.in[row], static_cast<int>(reading.shortlist.size()));
  }
}

void Network::Predict(Head head, const std::vector<Situation>& situations, Reading& reading) const {
  reading.attention.Resize(1, kBlocksInReach * kBlock);
  reading.queries.resize(situations.size() * width_);
  reading.normalisers.resize(situations.size());
  for (size_t first = 0; first < situations.size(); first += kSituationsAtOnce) {
    PredictSome(head, &situations[first], static_cast<int>(std::min(kSituationsAtOnce, situations.size() - first)), first, reading);
  }
}

// A unit outside the shortlist joins the softmax for its own score.
float Network::Score(uint32_t situation, int32_t unit, const Reading& reading) const {
  const float* query = &reading.queries[static_cast<size_t>(situation) * width_];
  const float odds = Dot(query, &vectors_[static_cast<size_t>(unit) * width_], width_) + biases_[unit] - reading.normalisers[situation];
  return std::min(odds, 0.f) - (reading.is_listed[unit] ? 0 : std::log1p(std::exp(-std::abs(odds))));
}

}  // namespace topicbtg::target
