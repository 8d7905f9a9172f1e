// Sums of a value over the pairs of words in a span, in constant time and with memory linear in the sentence.
// Pairs more than kWindow apart count as zero.
#pragma once

#include <algorithm>
#include <vector>

#include "context/network.hh"

namespace topicbtg::context {

class PairSums {
 public:
  void Reset(int length) {
    narrow_.assign((length + 1) * kStride, 0);
    ending_before_.assign(length + 1, 0);
    starting_before_.assign(length + 1, 0);
  }

  // Sets one pair's value. Call Reset, then Set for each pair, then Finish; only then are the sums valid.
  void Set(int earlier, int later, float value) { narrow_[Index(earlier, later + 1)] = value; }

  void Finish() {
    const int length = static_cast<int>(ending_before_.size()) - 1;
    for (int end = 2; end <= length; ++end) {
      float with_last = 0;
      for (int begin = end - 2; begin >= std::max(end - 1 - kWindow, 0); --begin) {
        float& sum = narrow_[Index(begin, end)];
        starting_before_[begin + 1] += sum;
        with_last += sum;
        sum = narrow_[Index(begin, end - 1)] + with_last;
      }
      ending_before_[end] = ending_before_[end - 1] + with_last;
    }
    for (int at = 1; at <= length; ++at) starting_before_[at] += starting_before_[at - 1];
  }

  // The sum over the pairs with both words in the span.
  float Inside(int begin, int end) const {
    if (end - begin < kStride) return narrow_[Index(begin, end)];
    // The span is so wide that every pair that starts before it also ends before its end.
    return static_cast<float>(ending_before_[end] - starting_before_[begin]);
  }

  // The sum over the pairs with one word on each side of `split`.
  float Across(int begin, int split, int end) const {
    return Inside(begin, end) - Inside(begin, split) - Inside(split, end);
  }

 private:
  static constexpr int kStride = kWindow + 2;

  static int Index(int begin, int end) { return end * kStride + end - begin; }

  std::vector<float> narrow_;
  std::vector<double> ending_before_, starting_before_;
};

}  // namespace topicbtg::context
