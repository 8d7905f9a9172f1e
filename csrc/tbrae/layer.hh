// An affine layer, laid out so that a product with it is a run of whole vector instructions.
#pragma once

#include <cstddef>
#include <vector>

namespace topicbtg::tbrae {

// Vectors are padded with zeros to whole tiles, and a layer computes one tile of outputs at a time.
constexpr int kTile = 32;

constexpr int PaddedWidth(int dimension) { return (dimension + kTile - 1) / kTile * kTile; }

struct alignas(64) Tile {
  float values[kTile];
};

struct Layer {
  Layer() = default;

  // `weight` is row-major with rows `stride` apart. `bias` may be null, for none.
  Layer(const float* weight, int stride, const float* bias, int rows, int columns)
      : inputs((columns + 3) / 4 * 4), outputs(PaddedWidth(rows)) {
    tiles.resize(static_cast<size_t>(outputs / kTile) * (inputs + 1));
    for (int row = 0; row < rows; ++row) {
      Tile* run = &tiles[static_cast<size_t>(row / kTile) * (inputs + 1)];
      if (bias) run[0].values[row % kTile] = bias[row];
      for (int column = 0; column < columns; ++column) {
        run[1 + column].values[row % kTile] = weight[row * stride + column];
      }
    }
  }

  int inputs = 0;   // A multiple of 4, the most that a kernel takes in one step.
  int outputs = 0;  // A multiple of kTile.
  std::vector<Tile> tiles;  // For each tile of outputs: its bias, then its weights for each input.
};

}  // namespace topicbtg::tbrae
