// SplitMix64. Unlike the standard library's distributions, it draws the same numbers on every platform.
#pragma once

#include <cstdint>

namespace topicbtg {

inline uint64_t Mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31);
}

class Random {
 public:
  Random(uint64_t seed, uint64_t stream) : state_(Mix(Mix(seed + 1) + stream)) {}

  float Uniform() { return static_cast<float>(Next() >> 40) * 0x1p-24f; }
  uint32_t Below(uint32_t bound) { return static_cast<uint32_t>(((Next() >> 32) * bound) >> 32); }

 private:
  uint64_t Next() { return Mix(state_ += 0x9e3779b97f4a7c15ULL); }

  uint64_t state_;
};

}  // namespace topicbtg
