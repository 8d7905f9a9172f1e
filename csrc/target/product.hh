// Multiplies many rows by one layer. Reading each weight once for several rows is a few times as fast as
// tbrae::Kernels::affine on each.
#pragma once

#include <vector>

#include "tbrae/layer.hh"

namespace topicbtg::target {

// Rows of floats, with spare ones at the end so that a product can always work on whole groups.
class Matrix {
 public:
  static constexpr int kSpareRows = 8;

  void Resize(int rows, int columns) {
    rows_ = rows;
    columns_ = columns;
    values_.resize(static_cast<size_t>(rows + kSpareRows) * columns);
  }
  int rows() const { return rows_; }
  int columns() const { return columns_; }
  float* operator[](int row) { return values_.data() + static_cast<size_t>(row) * columns_; }
  const float* operator[](int row) const { return values_.data() + static_cast<size_t>(row) * columns_; }

 private:
  int rows_ = 0, columns_ = 0;
  std::vector<float> values_;
};

// Resizes `out` and fills it. A row's result does not depend on the other rows, or on its place among them.
using Product = void (*)(const tbrae::Layer& layer, const Matrix& in, Matrix& out);

// The fastest that this processor can run with at most `max_lanes` floats to a register.
Product ChooseProduct(int max_lanes);

}  // namespace topicbtg::target
