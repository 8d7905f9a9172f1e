#include "neural/kernels.hh"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace topicbtg::neural {
namespace {

// AVX2 adds two products of bytes in 16 bits, and 2 * 255 * 63 just fits. Every instruction set gets the same sums.
constexpr float kLargestWeight = 63, kLargestInput = 127;

namespace portable {
using Floats = float __attribute__((vector_size(16)));
using Ints = int32_t __attribute__((vector_size(16)));
constexpr int kRows = 2, kRegisters = 4;
#define TOPICBTG_TARGET
// Adds to each sum four products, of the unsigned bytes in its lane of `inputs` and the signed ones in `weights`.
inline Ints AddProducts(Ints sums, Ints inputs, Ints weights) {
  using Unsigned = uint16_t __attribute__((vector_size(16)));
  using Shorts = int16_t __attribute__((vector_size(16)));
  using Bits = uint32_t __attribute__((vector_size(16)));
  const Shorts even = Shorts(Unsigned(inputs) & 255) * (Shorts(Unsigned(weights) << 8) >> 8);
  const Ints pairs = Ints(even + Shorts(Unsigned(inputs) >> 8) * (Shorts(weights) >> 8));
  return sums + (Ints(Bits(pairs) << 16) >> 16) + (pairs >> 16);
}
#include "neural/kernels.inc"
#undef TOPICBTG_TARGET
}  // namespace portable

#ifdef __x86_64__
namespace avx2 {
using Floats = float __attribute__((vector_size(32)));
using Ints = int32_t __attribute__((vector_size(32)));
constexpr int kRows = 2, kRegisters = 4;
#define TOPICBTG_TARGET __attribute__((target("avx2,fma")))
TOPICBTG_TARGET inline Ints AddProducts(Ints sums, Ints inputs, Ints weights) {
  return sums + Ints(_mm256_madd_epi16(_mm256_maddubs_epi16(__m256i(inputs), __m256i(weights)), _mm256_set1_epi16(1)));
}
#include "neural/kernels.inc"
#undef TOPICBTG_TARGET
}  // namespace avx2

namespace avx512 {
using Floats = float __attribute__((vector_size(64)));
using Ints = int32_t __attribute__((vector_size(64)));
constexpr int kRows = 6, kRegisters = 4;
#define TOPICBTG_TARGET __attribute__((target("avx512f,avx512bw,fma")))
TOPICBTG_TARGET inline Ints AddProducts(Ints sums, Ints inputs, Ints weights) {
  return sums + Ints(_mm512_madd_epi16(_mm512_maddubs_epi16(__m512i(inputs), __m512i(weights)), _mm512_set1_epi16(1)));
}
#include "neural/kernels.inc"
#undef TOPICBTG_TARGET
}  // namespace avx512

namespace vnni {
using avx512::Floats, avx512::Ints, avx512::kRows, avx512::kRegisters;
#define TOPICBTG_TARGET __attribute__((target("avx512f,avx512bw,avx512vnni,fma")))
TOPICBTG_TARGET inline Ints AddProducts(Ints sums, Ints inputs, Ints weights) {
  return Ints(_mm512_dpbusd_epi32(__m512i(sums), __m512i(inputs), __m512i(weights)));
}
#include "neural/kernels.inc"
#undef TOPICBTG_TARGET
}  // namespace vnni
#endif

}  // namespace

const Kernels& ChooseKernels([[maybe_unused]] int max_lanes) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("fma")) {
    if (max_lanes >= 16 && __builtin_cpu_supports("avx512bw")) {
      return __builtin_cpu_supports("avx512vnni") ? vnni::kKernels : avx512::kKernels;
    }
    if (max_lanes >= 8 && __builtin_cpu_supports("avx2")) return avx2::kKernels;
  }
#endif
  return portable::kKernels;
}

void Shape(Weights& weights, int inputs, int outputs, Precision precision) {
  if (inputs > kMostInputs) throw std::invalid_argument("a network's layer is too wide");
  weights.precision = precision;
  weights.inputs = inputs;
  weights.outputs = RoundedUp(outputs, kTile);
  weights.steps = precision == kBytes ? (inputs + 3) / 4 : inputs;
  weights.lines.resize(static_cast<size_t>(weights.outputs / kLine) * weights.steps);
  weights.biases.resize(weights.outputs);
  weights.scales.resize(weights.outputs);
  weights.offsets.resize(weights.outputs);
}

Weights MakeWeights(const Kernels& kernels, const Block& block, Precision precision) {
  Weights weights;
  Shape(weights, block.inputs, block.outputs, precision);
  for (int output = 0; output < block.outputs; ++output) {
    const size_t row = static_cast<size_t>(output) * block.stride;
    kernels.set_output(weights, output, block.first + row, block.biases ? block.biases[row] : 0);
  }
  return weights;
}

}  // namespace topicbtg::neural
