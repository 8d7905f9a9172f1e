#include "tbrae/scorer.hh"

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include "common/prefetch.hh"
#include "tbrae/kernels.hh"

namespace topicbtg {
namespace {

using tbrae::Kernels;
using tbrae::Language;
using tbrae::Layer;

constexpr int kMaxWidth = tbrae::PaddedWidth(TbraeScorer::kMaxDimension);
constexpr int kStackWords = 16;

// Walks the packed weights in the order that parameters.py writes them.
class Unpacker {
 public:
  Unpacker(const float* packed, int dimension) : next_(packed), n_(dimension) {}

  const float* Take(size_t count) {
    next_ += count;
    return next_ - count;
  }

  Layer Square() {
    const float* weight = Take(n_ * n_);
    return Layer(weight, n_, Take(n_), n_, n_);
  }

  Language ReadLanguage(bool topical) {
    Language language;
    TwoInputs(language.compose_left, language.compose_right);
    TwoOutputs(language.reconstruct_left, language.reconstruct_right);
    language.transform = Square();
    if (topical) TwoInputs(language.phrase, language.context);
    return language;
  }

 private:
  void TwoInputs(Layer& first, Layer& second) {
    const float* weight = Take(2 * n_ * n_);
    first = Layer(weight, 2 * n_, Take(n_), n_, n_);
    second = Layer(weight + n_, 2 * n_, nullptr, n_, n_);
  }

  void TwoOutputs(Layer& first, Layer& second) {
    const float* weight = Take(2 * n_ * n_);
    first = Layer(weight, n_, Take(n_), n_, n_);
    second = Layer(weight + n_ * n_, n_, Take(n_), n_, n_);
  }

  const float* next_;
  int n_;
};

struct WordVectors {
  const float* values;
  uint32_t rows;
  int dimension;

  const float* Row(uint32_t word) const { return values + static_cast<size_t>(word < rows ? word : 0) * dimension; }
  void Copy(uint32_t word, int width, float* out) const { std::fill(std::copy_n(Row(word), dimension, out), out + width, 0.f); }
};

// A subtree, and the parent that it would form with the subtree to its right.
struct Node {
  float* vector;
  float* parent;
  float error;
};

// Joins the neighbours that reconstruct best, the leftmost on a tie, until one node is left.
const float* JoinGreedily(const Kernels& kernels, const Language& language, Node* nodes, int count) {
  const auto propose = [&](int i) {
    const float *left = nodes[i].vector, *right = nodes[i + 1].vector;
    kernels.compose(language, left, right, nodes[i].parent);
    // The last join has no rival, so its error is never read.
    if (count > 2) nodes[i].error = kernels.reconstruction_error(language, left, right, nodes[i].parent);
  };
  for (int i = 0; i + 1 < count; ++i) propose(i);
  while (count > 2) {
    int best = 0;
    for (int i = 1; i + 1 < count; ++i) {
      if (nodes[i].error < nodes[best].error) best = i;
    }
    std::swap(nodes[best].vector, nodes[best].parent);
    std::copy(nodes + best + 2, nodes + count, nodes + best + 1);
    --count;
    if (best > 0) propose(best - 1);
    if (best + 1 < count) propose(best);
  }
  return count == 2 ? nodes[0].parent : nodes[0].vector;
}

// Encodes a phrase, and applies the phrase's half of equation 6. For a BRAE, the result is the root itself.
void Half(const Kernels& kernels, const Language& language, const WordVectors& vectors, const uint32_t* words,
          int length, float* out) {
  static constexpr uint32_t kUnknownWord = 0;
  if (length < 1) {
    words = &kUnknownWord;
    length = 1;
  }
  const int width = language.width();
  alignas(64) float stack_floats[2 * kStackWords * kMaxWidth];
  Node stack_nodes[kStackWords];
  const bool fits = length <= kStackWords;
  std::vector<float> heap_floats(fits ? 0 : 2 * static_cast<size_t>(length) * width);
  std::vector<Node> heap_nodes(fits ? 0 : length);
  float* floats = fits ? stack_floats : heap_floats.data();
  Node* nodes = fits ? stack_nodes : heap_nodes.data();

  for (int i = 0; i < length; ++i, floats += 2 * width) {
    nodes[i] = {floats, floats + width, 0.f};
    vectors.Copy(words[i], width, floats);
  }
  const float* root = JoinGreedily(kernels, language, nodes, length);
  if (language.topical()) {
    kernels.affine(language.phrase, root, out);
  } else {
    std::copy_n(root, width, out);
  }
}

}  // namespace

struct TbraeScorer::Model {
  Kernels kernels;
  WordVectors source_words, target_words;
  Language source, target;
  Layer mapping;
  std::vector<float> topic_vectors;
};

TbraeScorer::TbraeScorer(int dimension, int topics, int source_rows, int target_rows,
                         const float* source_words, const float* target_words, const float* packed_weights,
                         int max_lanes)
    : topics_(topics) {
  if (dimension < 1 || dimension > kMaxDimension || topics < 0 || source_rows < 1 || target_rows < 1) {
    throw std::invalid_argument("a size of the phrase embedding model is out of range");
  }
  width_ = tbrae::PaddedWidth(dimension);
  auto model = std::make_unique<Model>();
  model->kernels = tbrae::ChooseKernels(max_lanes);
  model->source_words = {source_words, static_cast<uint32_t>(source_rows), dimension};
  model->target_words = {target_words, static_cast<uint32_t>(target_rows), dimension};
  Unpacker unpacker(packed_weights, dimension);
  model->source = unpacker.ReadLanguage(topics > 0);
  model->target = unpacker.ReadLanguage(topics > 0);
  if (topics > 0) {
    model->mapping = unpacker.Square();
    const size_t count = static_cast<size_t>(topics) * dimension;
    const float* topic_vectors = unpacker.Take(count);
    model->topic_vectors.assign(topic_vectors, topic_vectors + count);
  }
  model_ = std::move(model);
}

TbraeScorer::~TbraeScorer() = default;

void TbraeScorer::SourceHalf(const uint32_t* words, int length, float* out) const {
  Half(model_->kernels, model_->source, model_->source_words, words, length, out);
}

void TbraeScorer::TargetHalf(const uint32_t* words, int length, float* out) const {
  Half(model_->kernels, model_->target, model_->target_words, words, length, out);
}

void TbraeScorer::PrefetchTarget(const uint32_t* words, int length) const {
  const WordVectors& vectors = model_->target_words;
  for (int i = 0; i < length; ++i) Prefetch(vectors.Row(words[i]), vectors.dimension * sizeof(float));
}

void TbraeScorer::Context(const float* source_topics, float* out) const {
  if (topics_ == 0) {
    std::fill_n(out, 2 * width_, 0.f);
    return;
  }
  const int dimension = model_->source_words.dimension;
  float source_context[kMaxWidth] = {}, target_context[kMaxWidth];
  const float* topic_vector = model_->topic_vectors.data();
  for (int topic = 0; topic < topics_; ++topic, topic_vector += dimension) {
    for (int i = 0; i < dimension; ++i) source_context[i] += source_topics[topic] * topic_vector[i];
  }
  model_->kernels.squash(model_->mapping, source_context, target_context);
  model_->kernels.affine(model_->source.context, source_context, out);
  model_->kernels.affine(model_->target.context, target_context, out + width_);
}

void TbraeScorer::Source(const float* source_half, const float* context, float* out) const {
  model_->kernels.source(model_->source, source_half, context, out);
}

void TbraeScorer::Cosines(const float* source, const float* target_half, const float* context,
                          float out[2]) const {
  model_->kernels.cosines(model_->target, source, target_half, context + width_, out);
}

}  // namespace topicbtg
