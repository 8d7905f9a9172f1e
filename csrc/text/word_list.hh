// A list of words as a model stores it, one a line, with an index from spelling to line number. Opening one takes a few
// milliseconds, where making a Python string and a dictionary entry for each word would be a fifth of the start-up.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace topicbtg {

class WordList {
 public:
  // The text must outlive the list. Anything after its last line feed is ignored.
  WordList(const char* text, size_t bytes);

  size_t size() const { return ends_.size(); }
  std::string_view operator[](size_t number) const {
    const int64_t start = number ? ends_[number - 1] + 1 : 0;
    return {text_ + start, static_cast<size_t>(ends_[number] - start)};
  }
  // Where each word's line feed stands in the text.
  const int64_t* ends() const { return ends_.data(); }
  // The word's number, or -1. The first call builds the index, so callers take turns.
  int64_t Find(const char* word, size_t bytes);

 private:
  uint32_t& Slot(std::string_view word, uint64_t hash);
  uint32_t Tag(uint64_t hash) const { return static_cast<uint32_t>(hash >> 32) & ~mask_; }
  void Index();

  const char* text_;
  std::vector<int64_t> ends_;
  // A slot is 0 if empty. Its bits in `mask_` are a word's number plus 1. The others are a tag from the word's hash,
  // which spares most comparisons of spellings.
  std::vector<uint32_t> slots_;
  uint32_t mask_ = 0;
};

}  // namespace topicbtg
