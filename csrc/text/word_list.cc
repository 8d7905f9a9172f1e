#include "text/word_list.hh"

#include <algorithm>
#include <functional>

namespace topicbtg {

WordList::WordList(const char* text, size_t bytes) : text_(text), ends_(std::count(text, text + bytes, '\n')) {
  // Without a branch, since words are short and the processor could not guess where each ends.
  for (size_t at = 0, number = 0; number < size(); ++at) {
    ends_[number] = at;
    number += text[at] == '\n';
  }
}

int64_t WordList::Find(const char* word, size_t bytes) {
  if (slots_.empty()) Index();
  const std::string_view spelling(word, bytes);
  return int64_t{Slot(spelling, std::hash<std::string_view>()(spelling)) & mask_} - 1;
}

uint32_t& WordList::Slot(std::string_view word, uint64_t hash) {
  for (size_t at = hash & mask_;; at = (at + 1) & mask_) {
    uint32_t& slot = slots_[at];
    if (!slot || ((slot & ~mask_) == Tag(hash) && (*this)[(slot & mask_) - 1] == word)) return slot;
  }
}

// Common words come first in a vocabulary, so they get the slots that are found at once.
void WordList::Index() {
  size_t slots = 2;
  while (2 * slots < 3 * size() + 1) slots *= 2;
  slots_.assign(slots, 0);
  mask_ = static_cast<uint32_t>(slots - 1);
  // The slots of several words are fetched from memory at once.
  constexpr size_t kBlock = 32;
  uint64_t hashes[kBlock];
  for (size_t first = 0; first < size(); first += kBlock) {
    const size_t count = std::min(kBlock, size() - first);
    for (size_t at = 0; at < count; ++at) {
      hashes[at] = std::hash<std::string_view>()((*this)[first + at]);
      __builtin_prefetch(&slots_[hashes[at] & mask_]);
    }
    for (size_t at = 0; at < count; ++at) {
      Slot((*this)[first + at], hashes[at]) = Tag(hashes[at]) | static_cast<uint32_t>(first + at + 1);
    }
  }
}

}  // namespace topicbtg
