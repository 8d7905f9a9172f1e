// The vector arithmetic of the scorer, compiled once for each instruction set and chosen at run time.
#pragma once

#include "tbrae/layer.hh"

namespace topicbtg::tbrae {

// One language's layers. A layer over two vectors is kept as two, with the bias in the first.
struct Language {
  Layer compose_left, compose_right;          // Equation 1
  Layer reconstruct_left, reconstruct_right;  // Equation 2
  Layer phrase, context;                      // Equation 6; empty in a BRAE
  Layer transform;                            // Equation 7: into the other language's space

  bool topical() const { return phrase.outputs != 0; }
  int width() const { return transform.outputs; }
};

struct Kernels {
  void (*affine)(const Layer&, const float* in, float* out);
  void (*squash)(const Layer&, const float* in, float* out);  // tanh of `affine`
  // Writes the parent of two nodes, scaled to unit length.
  void (*compose)(const Language&, const float* left, const float* right, float* parent);
  // The squared error of reconstructing both nodes from their parent: twice that parent's term in equation 3.
  float (*reconstruction_error)(const Language&, const float* left, const float* right, const float* parent);
  // Writes the source phrase's embedding in its own space and then in the target's, each of unit length.
  void (*source)(const Language&, const float* half, const float* context, float* out);
  void (*cosines)(const Language&, const float* source, const float* half, const float* context, float* out);
};

// The fastest kernels that this processor can run with at most `max_lanes` floats to a register.
const Kernels& ChooseKernels(int max_lanes);

}  // namespace topicbtg::tbrae
