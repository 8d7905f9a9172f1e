#include "lm/arpa.hh"

#include <charconv>
#include <cmath>

namespace topicbtg {
namespace {

// Six decimals as an integer and an exponent, which is several times as fast as printf.
void AppendLog(float value, std::string& out) {
  char digits[24];
  out.append(digits, std::to_chars(digits, digits + sizeof digits, std::lround(value * 1e6)).ptr);
  out += "e-6";
}

}  // namespace

std::string FormatNgrams(const std::vector<std::string>& spellings, const uint32_t* text, const uint32_t* positions,
                         int64_t count, int length, const float* probabilities, const float* backoffs) {
  constexpr int64_t kLookahead = 16;
  std::string out;
  for (int64_t ngram = 0; ngram < count; ++ngram) {
    if (ngram + kLookahead < count) __builtin_prefetch(text + positions[ngram + kLookahead]);
    AppendLog(probabilities[ngram], out);
    for (int word = 0; word < length; ++word) {
      out += word ? ' ' : '\t';
      out += spellings[text[positions[ngram] + word]];
    }
    if (backoffs && backoffs[ngram] != 0) {
      out += '\t';
      AppendLog(backoffs[ngram], out);
    }
    out += '\n';
  }
  return out;
}

}  // namespace topicbtg
