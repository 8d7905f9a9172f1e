// Rows of floats, and the weights of a linear layer, laid out for whole vector instructions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace topicbtg::neural {

// A cache line holds one cell for each of 16 outputs. A product works on four such lines at once.
constexpr int kLine = 16, kTile = 4 * kLine;

constexpr int RoundedUp(int count, int step) { return (count + step - 1) / step * step; }

// Each row is followed by spare numbers, up to a multiple of kTile, which kernels may read and write.
class Matrix {
 public:
  // The old values are lost.
  void Resize(int rows, int columns) {
    rows_ = rows;
    stride_ = RoundedUp(columns, kTile);
    if (const size_t lines = static_cast<size_t>(rows) * stride_ / kLine; lines > lines_.size()) lines_.resize(lines);
  }
  void Zeros(int rows, int columns) {
    lines_.clear();
    Resize(rows, columns);
  }
  int rows() const { return rows_; }
  int stride() const { return stride_; }
  float* operator[](int row) { return reinterpret_cast<float*>(lines_.data()) + static_cast<size_t>(row) * stride_; }
  const float* operator[](int row) const { return const_cast<Matrix&>(*this)[row]; }

 private:
  struct alignas(64) Line {
    float values[kLine];
  };

  int rows_ = 0, stride_ = 0;
  std::vector<Line> lines_;
};

// Bytes are about four times as fast as floats, and change a result by about a hundredth.
enum Precision { kFloats, kBytes };

// A cell of weights is one float, or four signed bytes for four inputs in a row.
struct Weights {
  struct alignas(64) Line {
    uint32_t cells[kLine];
  };

  Precision precision = kFloats;
  int inputs = 0, outputs = 0;  // `outputs` is a multiple of kTile
  int steps = 0;                // cells for each output
  std::vector<Line> lines;      // for each kLine outputs, a line for each step
  std::vector<float> biases;
  std::vector<float> scales;     // of each output's bytes
  std::vector<int32_t> offsets;  // cancel the 128 that makes an input's byte unsigned

  // An output's cell for the first step. Those for the next steps follow kLine apart.
  uint32_t* cells(int output) {
    return reinterpret_cast<uint32_t*>(lines.data() + static_cast<size_t>(output / kLine) * steps) + output % kLine;
  }
  const uint32_t* cells(int output) const { return const_cast<Weights*>(this)->cells(output); }
};

}  // namespace topicbtg::neural
