#include "kneser_ney/arpa.hh"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace topicbtg {
namespace {

// Writes six decimals as an integer and an exponent, such as -1234567e-6, which is several times as fast as printf.
void AppendLog(float value, std::string& out) {
  char digits[24];
  out.append(digits, std::to_chars(digits, digits + sizeof digits, std::lround(value * 1e6)).ptr);
  out += "e-6";
}

}  // namespace

size_t JoinEntries(Entry* entries, size_t size) {
  Entry* out = entries;
  for (Entry *first = entries, *last; first != entries + size; first = last) {
    last = std::find_if(first, entries + size, [&](const Entry& each) { return each.words[0] != first->words[0]; });
    std::sort(first, last, [](const Entry& a, const Entry& b) { return a.words < b.words; });
    for (*out++ = *first++; first != last; ++first) {
      if (first->words == out[-1].words) {
        out[-1].probability += first->probability;
        out[-1].backoff += first->backoff;
      } else {
        *out++ = *first;
      }
    }
  }
  return out - entries;
}

int64_t FormatEntries(const Entry* entries, size_t size, int length, Spellings spellings, std::string& out) {
  int64_t lines = 0;
  for (const Entry* entry = entries; entry != entries + size; ++entry) {
    // Skip other lengths. Id 0 is both the padding and the unknown word, but the latter is only ever a unigram.
    if ((length > 1 && !entry->words[length - 1]) || (length < kHighestOrder && entry->words[length])) continue;
    AppendLog(entry->probability, out);
    for (int i = length - 1; i >= 0; --i) {
      const int64_t* const start = spellings.starts + entry->words[i];
      out += i == length - 1 ? '\t' : ' ';
      out.append(spellings.text + start[0], start[1] - start[0] - 1);
    }
    if (entry->backoff != 0) {
      out += '\t';
      AppendLog(entry->backoff, out);
    }
    out += '\n';
    ++lines;
  }
  return lines;
}

}  // namespace topicbtg
