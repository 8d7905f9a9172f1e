// An open-addressing map from well-mixed 64-bit hashes to ids, which can be emptied in constant time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace topicbtg {

class IdTable {
 public:
  // The id under `key`, and whether it has just been set to `id`.
  std::pair<uint32_t, bool> Insert(uint64_t key, uint32_t id) {
    Entry& entry = Find(key);
    if (entry.generation == generation_) return {entry.id, false};
    entry = {key, id, generation_};
    if (2 * ++size_ > entries_.size()) Grow();
    return {id, true};
  }

  void Clear() {
    // One long sentence must not leave the later ones with a table too sparse for the processor's caches.
    if (entries_.size() > std::max<size_t>(2048, 16 * size_)) entries_.resize(entries_.size() / 2);
    size_ = 0;
    if (++generation_ == 0) *this = IdTable();
  }

 private:
  struct Entry {
    uint64_t key;
    uint32_t id, generation;
  };

  Entry& Find(uint64_t key) {
    const size_t mask = entries_.size() - 1;
    size_t at = key & mask;
    while (entries_[at].generation == generation_ && entries_[at].key != key) at = (at + 1) & mask;
    return entries_[at];
  }

  void Grow() {
    const std::vector<Entry> old = std::exchange(entries_, std::vector<Entry>(2 * entries_.size()));
    for (const Entry& entry : old) {
      if (entry.generation == generation_) Find(entry.key) = entry;
    }
  }

  std::vector<Entry> entries_ = std::vector<Entry>(256);
  size_t size_ = 0;
  uint32_t generation_ = 1;
};

}  // namespace topicbtg
