// A position in an array of up to 2^40 items, in five bytes and with no alignment.
#pragma once

#include <cstdint>
#include <cstring>

namespace topicbtg {

class Offset {
 public:
  Offset() = default;
  Offset(uint64_t value) {
    const auto low = static_cast<uint32_t>(value);
    std::memcpy(low_, &low, sizeof low);
    high_ = static_cast<uint8_t>(value >> 32);
  }

  operator uint64_t() const {
    uint32_t low;
    std::memcpy(&low, low_, sizeof low);
    return uint64_t{high_} << 32 | low;
  }

 private:
  uint8_t low_[4], high_;
};

}  // namespace topicbtg
