// The body of every set of kernels. kernels.cc includes it once for each instruction set, inside a namespace that
// defines the registers `Floats` and `Ints`, AddProducts, and how many rows and registers of sums a product can hold.

constexpr int kLanes = sizeof(Floats) / sizeof(float);

template <class Lanes = Floats>
TOPICBTG_TARGET inline Lanes Load(const void* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

TOPICBTG_TARGET inline void Store(Floats lanes, float* to) { std::memcpy(to, &lanes, sizeof lanes); }

// A NaN in `other` is passed over.
TOPICBTG_TARGET inline Floats Larger(Floats lanes, Floats other) { return other > lanes ? other : lanes; }

// Combines all the lanes, by halves.
template <class Combine>
TOPICBTG_TARGET inline float Reduced(Floats lanes, Combine combine) {
  using Quarter = float __attribute__((vector_size(16)));
  Quarter quarters[kLanes / 4];
  std::memcpy(quarters, &lanes, sizeof lanes);
  for (int i = 1; i < kLanes / 4; ++i) quarters[0] = combine(quarters[0], quarters[i]);
  return combine(combine(quarters[0][0], quarters[0][1]), combine(quarters[0][2], quarters[0][3]));
}

TOPICBTG_TARGET inline float Largest(Floats lanes) {
  return Reduced(lanes, [](auto a, auto b) { return a > b ? a : b; });
}

// Adding this to a small float rounds it, and leaves the whole number in the low bits.
constexpr float kRounder = 0x1.8p23f;

// Approximates exp to within 4e-6 of its value, for arguments from -80 to 80.
TOPICBTG_TARGET inline Floats Exp(Floats x) {
  using Bits = uint32_t __attribute__((vector_size(sizeof(Floats))));
  x = -Larger(Floats{} - 80.f, -Larger(Floats{} - 80.f, x));
  const Floats power = x * 1.44269504f + kRounder, r = x - (power - kRounder) * 0.693147181f;
  const Floats series = ((((r * (1 / 120.f) + 1 / 24.f) * r + 1 / 6.f) * r + 0.5f) * r + 1) * r + 1;
  return Floats(Bits(series) + (Bits(power) << 23));
}

TOPICBTG_TARGET inline Floats Sigmoid(Floats x) { return 1 / (1 + Exp(-x)); }
TOPICBTG_TARGET inline Floats Tanh(Floats x) { return 2 * Sigmoid(x + x) - 1; }

// Rounds the numbers to whole multiples of a scale, which it returns, and writes each plus `zero` as a byte.
// `bytes` needs room up to a multiple of kLanes, and those past `count` become `zero`.
TOPICBTG_TARGET inline float Quantise(const float* values, int count, float largest, float zero, uint8_t* bytes) {
  using Bytes = uint8_t __attribute__((vector_size(kLanes)));
  const int whole = count / kLanes * kLanes;
  Floats rest{};
  for (int i = whole; i < count; ++i) rest[i - whole] = values[i];
  Floats sizes = Larger(Larger(Floats{} + 1e-20f, rest), -rest);
  for (int i = 0; i < whole; i += kLanes) sizes = Larger(sizes, Floats(Load<Ints>(values + i) & INT32_MAX));
  const float scale = Largest(sizes) / largest, inverse = 1 / scale;
  for (int i = 0; i < count; i += kLanes) {
    const Floats scaled = (i < whole ? Load(values + i) : rest) * inverse;
    const Bytes rounded = __builtin_convertvector(Ints(scaled + (kRounder + zero)), Bytes);
    std::memcpy(bytes + i, &rounded, kLanes);
  }
  return scale;
}

TOPICBTG_TARGET void SetOutput(Weights& weights, int output, const float* values, float bias) {
  int8_t bytes[kMostInputs];
  const char* from = reinterpret_cast<const char*>(values);
  weights.biases[output] = bias;
  if (weights.precision == kBytes) {
    weights.scales[output] = Quantise(values, weights.inputs, kLargestWeight, 0, reinterpret_cast<uint8_t*>(bytes));
    int32_t sum = 0;
    for (int i = 0; i < weights.inputs; ++i) sum += bytes[i];
    weights.offsets[output] = -128 * sum;
    from = reinterpret_cast<const char*>(bytes);
  }
  uint32_t* cells = weights.cells(output);
  for (int step = 0, steps = weights.steps; step < steps; ++step) std::memcpy(cells + step * kLine, from + 4 * step, 4);
}

// Keeps the sums of kCount rows in registers, so that a weight is read once for all of them.
template <Precision kPrecision, int kCount>
TOPICBTG_TARGET void MultiplyRows(const Weights& weights, const Matrix& in, int first, Matrix& out) {
  using Sums = std::conditional_t<kPrecision == kBytes, Ints, Floats>;
  // One row alone has registers to spare, and needs more sums to hide their latency.
  constexpr int kWide = kCount == 1 ? std::min(2 * kRegisters, kTile / kLanes) : kRegisters;
  uint8_t bytes[kCount][kPrecision == kBytes ? kMostInputs + kTile : 1];
  float scales[kCount];
  const float* rows[kCount];
  for (int row = 0; row < kCount; ++row) {
    rows[row] = in[first + row];
    if constexpr (kPrecision == kBytes) scales[row] = Quantise(rows[row], weights.inputs, kLargestInput, 128, bytes[row]);
  }
  for (int output = 0; output < weights.outputs; output += kWide * kLanes) {
    Sums sums[kCount][kWide];
    const uint32_t* cells[kWide];
#pragma GCC unroll 8
    for (int r = 0; r < kWide; ++r) {
      const int own = output + r * kLanes;
      cells[r] = weights.cells(own);
      const Sums start = kPrecision == kBytes ? Load<Sums>(&weights.offsets[own]) : Load<Sums>(&weights.biases[own]);
#pragma GCC unroll 8
      for (int row = 0; row < kCount; ++row) sums[row][r] = start;
    }
    for (int step = 0, steps = weights.steps; step < steps; ++step) {
#pragma GCC unroll 8
      for (int row = 0; row < kCount; ++row) {
#pragma GCC unroll 8
        for (int r = 0; r < kWide; ++r) {
          const Sums factors = Load<Sums>(cells[r] + step * kLine);
          if constexpr (kPrecision == kBytes) {
            sums[row][r] = AddProducts(sums[row][r], Ints{} + Load<int32_t>(bytes[row] + 4 * step), factors);
          } else {
            sums[row][r] += rows[row][step] * factors;
          }
        }
      }
    }
#pragma GCC unroll 8
    for (int row = 0; row < kCount; ++row) {
#pragma GCC unroll 8
      for (int r = 0; r < kWide; ++r) {
        const int own = output + r * kLanes;
        Floats result = __builtin_convertvector(sums[row][r], Floats);
        if constexpr (kPrecision == kBytes) result = result * (scales[row] * Load(&weights.scales[own])) + Load(&weights.biases[own]);
        Store(result, out[first + row] + own);
      }
    }
  }
}

template <Precision kPrecision, int kCount = kRows>
TOPICBTG_TARGET void MultiplyFrom(const Weights& weights, const Matrix& in, int first, Matrix& out) {
  for (; first + kCount <= in.rows(); first += kCount) MultiplyRows<kPrecision, kCount>(weights, in, first, out);
  if constexpr (kCount > 1) MultiplyFrom<kPrecision, kCount / 2>(weights, in, first, out);
}

TOPICBTG_TARGET void Multiply(const Weights& weights, const Matrix& in, Matrix& out) {
  out.Resize(in.rows(), weights.outputs);
  weights.precision == kBytes ? MultiplyFrom<kBytes>(weights, in, 0, out) : MultiplyFrom<kFloats>(weights, in, 0, out);
}

TOPICBTG_TARGET void LstmStep(const float* from_input, const float* from_state, int width, float* cell, float* state) {
  for (int i = 0; i < width; i += kLanes) {
    Floats gates[4];
    for (int gate = 0; gate < 4; ++gate) gates[gate] = Load(from_input + gate * width + i) + Load(from_state + gate * width + i);
    const Floats kept = Sigmoid(gates[1]) * Load(cell + i) + Sigmoid(gates[0]) * Tanh(gates[2]);
    Store(kept, cell + i);
    Store(Sigmoid(gates[3]) * Tanh(kept), state + i);
  }
}

TOPICBTG_TARGET float Softmax(float* logits, int count) {
  std::fill(logits + count, logits + RoundedUp(count, kLanes), -1e30f);
  Floats highest = Load(logits), sums{};
  for (int i = kLanes; i < count; i += kLanes) highest = Larger(highest, Load(logits + i));
  const float top = Largest(highest);
  for (int i = 0; i < count; i += kLanes) {
    const Floats powers = Exp(Load(logits + i) - top);
    Store(powers, logits + i);
    sums += powers;
  }
  const float total = Reduced(sums, [](auto a, auto b) { return a + b; }), inverse = 1 / total;
  for (int i = 0; i < count; i += kLanes) Store(Load(logits + i) * inverse, logits + i);
  return top + std::log(total);
}

TOPICBTG_TARGET void Blend(const float* factors, const float* rows, int stride, int count, int columns, float* out) {
  constexpr int kWide = std::min(8, kTile / kLanes);
  for (int column = 0; column < columns; column += kWide * kLanes) {
    Floats sums[kWide] = {};
    for (int row = 0; row < count; ++row) {
      const float* values = rows + static_cast<size_t>(row) * stride + column;
#pragma GCC unroll 8
      for (int r = 0; r < kWide; ++r) sums[r] += factors[row] * Load(values + r * kLanes);
    }
    for (int r = 0; r < kWide; ++r) Store(sums[r], out + column + r * kLanes);
  }
}

constexpr Kernels kKernels{SetOutput, Multiply, LstmStep, Softmax, Blend};
