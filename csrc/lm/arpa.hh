// Writes n-grams in the ARPA text format, from which KenLM builds its binary one.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace topicbtg {

// One line for each of `count` n-grams of `length` words, which start at `positions` in `text`.
// `backoffs` is null at the highest order.
std::string FormatNgrams(const std::vector<std::string>& spellings, const uint32_t* text, const uint32_t* positions,
                         int64_t count, int length, const float* probabilities, const float* backoffs);

}  // namespace topicbtg
