#include "tbrae/kernels.hh"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tbrae/scorer.hh"

// target_clones would be shorter, but it gives every clone one register width, and its resolver runs before
// the sanitizers have started.
#if defined(__GNUC__) && defined(__x86_64__)
#define TOPICBTG_X86_KERNELS
#endif

namespace topicbtg::tbrae {
namespace {

namespace portable {
#ifdef __GNUC__
using Lanes = float __attribute__((vector_size(16)));
#else
using Lanes = float;
#endif
#define TOPICBTG_TARGET
#include "tbrae/kernels.inc"
#undef TOPICBTG_TARGET
}  // namespace portable

#ifdef TOPICBTG_X86_KERNELS
namespace avx2 {
using Lanes = float __attribute__((vector_size(32)));
#define TOPICBTG_TARGET __attribute__((target("avx2,fma")))
#include "tbrae/kernels.inc"
#undef TOPICBTG_TARGET
}  // namespace avx2

namespace avx512 {
using Lanes = float __attribute__((vector_size(64)));
#define TOPICBTG_TARGET __attribute__((target("avx512f,fma")))
#include "tbrae/kernels.inc"
#undef TOPICBTG_TARGET
}  // namespace avx512
#endif

}  // namespace

const Kernels& ChooseKernels([[maybe_unused]] int max_lanes) {
#ifdef TOPICBTG_X86_KERNELS
  if (__builtin_cpu_supports("fma")) {
    if (max_lanes >= 16 && __builtin_cpu_supports("avx512f")) return avx512::kKernels;
    if (max_lanes >= 8 && __builtin_cpu_supports("avx2")) return avx2::kKernels;
  }
#endif
  return portable::kKernels;
}

}  // namespace topicbtg::tbrae
