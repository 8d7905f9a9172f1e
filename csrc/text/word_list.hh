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

  size_t size() const { return starts_.size() - 1; }
  std::string_view operator[](size_t number) const { return {text_ + starts_[number], starts_[number + 1] - starts_[number] - 1}; }
  // The word's number, or -1. The first call builds the index, so callers take turns.
  int64_t Find(const char* word, size_t bytes);

 private:
  uint32_t& Slot(std::string_view word);
  void Index();

  const char* text_;
  std::vector<size_t> starts_{0};
  std::vector<uint32_t> slots_;  // a word's number plus 1, or 0 if empty
};

}  // namespace topicbtg
