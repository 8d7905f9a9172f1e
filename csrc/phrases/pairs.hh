// The records in which phrase pairs are counted. They are packed, because most of their life is spent on disk.
//
// A phrase is identified by a 64-bit hash of its words, as in KenLM. Among ten billion phrases, a few would collide and
// share their counts.
#pragma once

#include <algorithm>

#include "common/offset.hh"
#include "common/random.hh"

namespace topicbtg {

constexpr uint64_t kEmptyPhrase = 0x9e3779b97f4a7c15ULL;
// The hash of a phrase with one more word at its end.
inline uint64_t Extended(uint64_t phrase, uint32_t word) { return Mix(phrase ^ word); }

// One occurrence of a phrase in its side of the corpus. Records hold this instead of the phrase's words.
struct Place {
  Offset start;
  uint8_t length;

  uint64_t Hash(const uint32_t* text) const {
    uint64_t hash = kEmptyPhrase;
    for (int i = 0; i < length; ++i) hash = Extended(hash, text[start + i]);
    return hash;
  }
  // Keeps the earlier of two places of one phrase, so that the result does not depend on how the corpus was divided.
  void KeepEarliest(Place other) {
    if (other.start < start) start = other.start;
  }
  // Breaks ties between translations: the shorter wins, then that with the commoner words (the lower ids).
  bool Plainer(Place other, const uint32_t* text) const {
    if (length != other.length) return length < other.length;
    return std::lexicographical_compare(text + start, text + start + length, text + other.start,
                                        text + other.start + length);
  }
};

#pragma pack(push, 1)
// The statistics of some occurrences of one phrase pair.
template <class Count>
struct Tally {
  Place source, target;
  uint16_t lexical[2];  // costs of target given source, then the reverse; the lowest over all occurrences
  Count count;
  // Orientation counts: [0] towards the block before the pair in the target, and [1] towards the block after it. That
  // block is adjacent in the source too, in the same order or swapped. The other occurrences are discontinuous.
  Count monotone[2], swapped[2];

  template <class Other>
  void Add(const Tally<Other>& more) {
    source.KeepEarliest(more.source);
    target.KeepEarliest(more.target);
    count += more.count;
    for (int side = 0; side < 2; ++side) {
      if (more.lexical[side] < lexical[side]) lexical[side] = more.lexical[side];
      monotone[side] += more.monotone[side];
      swapped[side] += more.swapped[side];
    }
  }

  template <class Other>
  Tally<Other> As() const {
    return {source, target, {lexical[0], lexical[1]}, Other(count),
            {Other(monotone[0]), Other(monotone[1])}, {Other(swapped[0]), Other(swapped[1])}};
  }
};

// Up to 255 occurrences of a pair.
struct Sighting {
  uint64_t key;  // the target phrase's hash
  uint64_t source_hash;
  Tally<uint8_t> tally;
};

// All occurrences of a pair. They are summed as integers and kept as floats, which are exact up to 2^24 and
// cannot overflow.
struct PairCount {
  uint64_t key;  // see SumSightings
  Tally<float> tally;
  float target_count;     // occurrences of all pairs with this target phrase
  float target_partners;  // distinct source phrases seen with this target phrase
};
#pragma pack(pop)

// The end of the records from `first` on that share its key.
template <class Record>
Record* KeyEnd(Record* first, Record* last) {
  const uint64_t key = first->key;
  return std::find_if(first, last, [key](const Record& each) { return each.key != key; });
}

// Reading a pair's words from the text misses the cache, so they are prefetched this many pairs ahead.
constexpr int kLookahead = 16;

}  // namespace topicbtg
