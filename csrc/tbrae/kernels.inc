// The body of every set of kernels. kernels.cc includes it once for each instruction set, inside a namespace
// that defines `Lanes`, a register of floats, and with TOPICBTG_TARGET as the matching function attribute.

constexpr int kLanes = sizeof(Lanes) / sizeof(float);
constexpr int kRegisters = kTile / kLanes;
// Eight independent sums hide the latency of a multiply-add.
constexpr int kChains = std::max(1, 8 / kRegisters);
constexpr int kMaxWidth = PaddedWidth(TbraeScorer::kMaxDimension);

TOPICBTG_TARGET inline Lanes Load(const float* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

TOPICBTG_TARGET inline void Store(Lanes lanes, float* to) { std::memcpy(to, &lanes, sizeof lanes); }

TOPICBTG_TARGET inline float Sum(Lanes lanes) {
  float parts[kLanes];
  Store(lanes, parts);
  if constexpr (kLanes > 4) {
    portable::Lanes quarter = portable::Load(parts);
    for (int i = 4; i < kLanes; i += 4) quarter += portable::Load(parts + i);
    return portable::Sum(quarter);
  }
  float sum = parts[0];
  for (int i = 1; i < kLanes; ++i) sum += parts[i];
  return sum;
}

// Approximates tanh to within 1e-5, by nine terms of Lambert's continued fraction, clamped where they reach 1.
TOPICBTG_TARGET inline Lanes Tanh(Lanes x) {
  const Lanes limit = Lanes{} + 6.29f;
  x = x < limit ? x : limit;
  x = x > -limit ? x : -limit;
  const Lanes s = x * x;
  const Lanes numerator = (((s + 990.f) * s + 135135.f) * s + 4729725.f) * s + 34459425.f;
  const Lanes denominator = (((45.f * s + 13860.f) * s + 945945.f) * s + 16216200.f) * s + 34459425.f;
  return x * numerator / denominator;
}

// One tile of a layer's outputs, in registers.
struct Outputs {
  Lanes lanes[kRegisters];
};

TOPICBTG_TARGET inline Outputs Multiply(const Layer& layer, const float* in, int first_output) {
  const Tile* tiles = layer.tiles.data() + first_output / kTile * (layer.inputs + 1);
  Lanes sums[kChains][kRegisters];
  for (int chain = 0; chain < kChains; ++chain) {
    for (int r = 0; r < kRegisters; ++r) sums[chain][r] = chain ? Lanes{} : Load(tiles->values + r * kLanes);
  }
  ++tiles;
  for (const float* end = in + layer.inputs; in != end; in += kChains, tiles += kChains) {
    for (int chain = 0; chain < kChains; ++chain) {
      const float* weights = tiles[chain].values;
      for (int r = 0; r < kRegisters; ++r) sums[chain][r] += in[chain] * Load(weights + r * kLanes);
    }
  }
  Outputs outputs;
  for (int r = 0; r < kRegisters; ++r) {
    outputs.lanes[r] = sums[0][r];
    for (int chain = 1; chain < kChains; ++chain) outputs.lanes[r] += sums[chain][r];
  }
  return outputs;
}

TOPICBTG_TARGET inline float Dot(const float* a, const float* b, int width) {
  Lanes sum{};
  for (int i = 0; i < width; i += kLanes) sum += Load(a + i) * Load(b + i);
  return Sum(sum);
}

// The Euclidean length, with the same lower bound as in torch's `normalize`.
TOPICBTG_TARGET inline float Length(const float* vector, int width) {
  return std::max(std::sqrt(Dot(vector, vector, width)), 1e-12f);
}

TOPICBTG_TARGET inline void Normalise(float* vector, int width) {
  const float scale = 1.f / Length(vector, width);
  for (int i = 0; i < width; i += kLanes) Store(scale * Load(vector + i), vector + i);
}

TOPICBTG_TARGET void Affine(const Layer& layer, const float* in, float* out) {
  for (int first = 0; first < layer.outputs; first += kTile) {
    const Outputs outputs = Multiply(layer, in, first);
    for (int r = 0; r < kRegisters; ++r) Store(outputs.lanes[r], out + first + r * kLanes);
  }
}

TOPICBTG_TARGET inline void Squash(const Layer& layer, const float* in, float* out) {
  for (int first = 0; first < layer.outputs; first += kTile) {
    const Outputs outputs = Multiply(layer, in, first);
    for (int r = 0; r < kRegisters; ++r) Store(Tanh(outputs.lanes[r]), out + first + r * kLanes);
  }
}

TOPICBTG_TARGET void Compose(const Language& language, const float* left, const float* right, float* parent) {
  for (int first = 0; first < language.width(); first += kTile) {
    const Outputs a = Multiply(language.compose_left, left, first);
    const Outputs b = Multiply(language.compose_right, right, first);
    for (int r = 0; r < kRegisters; ++r) Store(Tanh(a.lanes[r] + b.lanes[r]), parent + first + r * kLanes);
  }
  Normalise(parent, language.width());
}

TOPICBTG_TARGET float ReconstructionError(const Language& language, const float* left, const float* right,
                                          const float* parent) {
  Lanes sum{};
  for (int first = 0; first < language.width(); first += kTile) {
    const Outputs a = Multiply(language.reconstruct_left, parent, first);
    const Outputs b = Multiply(language.reconstruct_right, parent, first);
    for (int r = 0; r < kRegisters; ++r) {
      const Lanes left_gap = Tanh(a.lanes[r]) - Load(left + first + r * kLanes);
      const Lanes right_gap = Tanh(b.lanes[r]) - Load(right + first + r * kLanes);
      sum += left_gap * left_gap + right_gap * right_gap;
    }
  }
  return Sum(sum);
}

// The phrase in its own language's space (equation 6) and in the other's (equation 7).
TOPICBTG_TARGET inline void Embed(const Language& language, const float* half, const float* context,
                                  float* own, float* other) {
  const bool topical = language.topical();
  for (int i = 0, width = language.width(); i < width; i += kLanes) {
    Store(topical ? Tanh(Load(half + i) + Load(context + i)) : Load(half + i), own + i);
  }
  Squash(language.transform, own, other);
}

TOPICBTG_TARGET void Source(const Language& language, const float* half, const float* context, float* out) {
  const int width = language.width();
  Embed(language, half, context, out, out + width);
  Normalise(out, width);
  Normalise(out + width, width);
}

// Word vectors are mapped from a file and not checked, and a NaN must not reach the decoder's heaps.
TOPICBTG_TARGET inline float Cosine(const float* unit, const float* vector, int width) {
  const float cosine = Dot(unit, vector, width) / Length(vector, width);
  return std::isfinite(cosine) ? cosine : 0.f;
}

TOPICBTG_TARGET void Cosines(const Language& language, const float* source, const float* half,
                             const float* context, float* out) {
  const int width = language.width();
  alignas(64) float own[kMaxWidth], other[kMaxWidth];
  Embed(language, half, context, own, other);
  out[0] = Cosine(source, other, width);
  out[1] = Cosine(source + width, own, width);
}

constexpr Kernels kKernels{Affine, Squash, Compose, ReconstructionError, Source, Cosines};
