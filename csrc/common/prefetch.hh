// Starts to load memory that will soon be read, so that several waits for memory overlap.
#pragma once

#include <cstddef>

namespace topicbtg {

// The address need not be valid.
inline void Prefetch(const void* address) {
  __builtin_prefetch(address);
  // Without this, GCC takes a function that only prefetches for one with no effect, and drops the calls to it.
  asm volatile("");
}

inline void Prefetch(const void* start, size_t bytes) {
  constexpr size_t kCacheLine = 64;
  const char* first = static_cast<const char*>(start);
  for (size_t at = 0; at + 1 < bytes; at += kCacheLine) Prefetch(first + at);
  Prefetch(first + bytes - 1);
}

}  // namespace topicbtg
