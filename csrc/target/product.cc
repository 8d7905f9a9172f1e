#include "target/product.hh"

#include <cstring>

namespace topicbtg::target {
namespace {

using tbrae::kTile;
using tbrae::Layer;

// Keeps one tile of outputs for each of kRows rows in registers. It is inlined so that it takes its caller's
// instruction set.
template <class Lanes, int kRows>
[[gnu::always_inline]] inline void Multiply(const Layer& layer, const Matrix& in, Matrix& out) {
  static_assert(kRows <= Matrix::kSpareRows);
  constexpr int kLanes = sizeof(Lanes) / sizeof(float), kRegisters = kTile / kLanes;
  out.Resize(in.rows(), layer.outputs);
  const size_t stride = in.columns();
  for (int output = 0; output < layer.outputs; output += kTile) {
    const tbrae::Tile* tiles = layer.tiles.data() + static_cast<size_t>(output / kTile) * (layer.inputs + 1);
    for (int first = 0; first < in.rows(); first += kRows) {
      const float* rows = in[first];
      Lanes sums[kRows][kRegisters];
      for (int row = 0; row < kRows; ++row) {
        for (int r = 0; r < kRegisters; ++r) std::memcpy(&sums[row][r], tiles[0].values + r * kLanes, sizeof(Lanes));
      }
      for (int input = 0; input < layer.inputs; ++input) {
#pragma GCC unroll 8
        for (int r = 0; r < kRegisters; ++r) {
          Lanes weights;
          std::memcpy(&weights, tiles[1 + input].values + r * kLanes, sizeof weights);
#pragma GCC unroll 8
          for (int row = 0; row < kRows; ++row) sums[row][r] += rows[row * stride + input] * weights;
        }
      }
      for (int row = 0; row < kRows; ++row) {
        for (int r = 0; r < kRegisters; ++r) {
          const Lanes sum = sums[row][r];
          std::memcpy(out[first + row] + output + r * kLanes, &sum, sizeof sum);
        }
      }
    }
  }
}

using Lanes4 = float __attribute__((vector_size(16)));
void Portable(const Layer& layer, const Matrix& in, Matrix& out) { Multiply<Lanes4, 1>(layer, in, out); }

#ifdef __x86_64__
using Lanes8 = float __attribute__((vector_size(32)));
[[gnu::target("avx2,fma")]] void Avx2(const Layer& layer, const Matrix& in, Matrix& out) { Multiply<Lanes8, 3>(layer, in, out); }

using Lanes16 = float __attribute__((vector_size(64)));
[[gnu::target("avx512f,fma")]] void Avx512(const Layer& layer, const Matrix& in, Matrix& out) { Multiply<Lanes16, 8>(layer, in, out); }
#endif

}  // namespace

Product ChooseProduct([[maybe_unused]] int max_lanes) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("fma")) {
    if (max_lanes >= 16 && __builtin_cpu_supports("avx512f")) return Avx512;
    if (max_lanes >= 8 && __builtin_cpu_supports("avx2")) return Avx2;
  }
#endif
  return Portable;
}

}  // namespace topicbtg::target
