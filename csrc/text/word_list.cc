#include "text/word_list.hh"

#include <algorithm>
#include <functional>

namespace topicbtg {

WordList::WordList(const char* text, size_t bytes) : text_(text) {
  starts_.reserve(std::count(text, text + bytes, '\n') + 1);
  for (size_t at = 0; at < bytes; ++at) {
    if (text[at] == '\n') starts_.push_back(at + 1);
  }
}

int64_t WordList::Find(const char* word, size_t bytes) {
  if (slots_.empty()) Index();
  return int64_t{Slot({word, bytes})} - 1;
}

uint32_t& WordList::Slot(std::string_view word) {
  const size_t mask = slots_.size() - 1;
  size_t at = std::hash<std::string_view>()(word) & mask;
  while (slots_[at] && (*this)[slots_[at] - 1] != word) at = (at + 1) & mask;
  return slots_[at];
}

// Common words come first in a vocabulary, so they get the slots that are found at once.
void WordList::Index() {
  size_t slots = 2;
  while (slots < 2 * size()) slots *= 2;
  slots_.assign(slots, 0);
  for (size_t number = 0; number < size(); ++number) Slot((*this)[number]) = static_cast<uint32_t>(number + 1);
}

}  // namespace topicbtg
