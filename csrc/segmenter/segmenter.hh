// Cuts Han characters into the likeliest words under a unigram model. Existing models were trained on rjieba's words
// with its guessing of unknown words turned off, so the result must stay the same as that, down to how ties fall.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace topicbtg {

// The end of each word, in order.
std::vector<size_t> WordEnds(const uint32_t* letters, size_t size);

}  // namespace topicbtg
