// Views of a corpus whose arrays belong to the caller.
#pragma once

#include <cstddef>
#include <cstdint>

namespace topicbtg {

struct Sentences {
  const uint32_t* words;
  const int64_t* offsets;

  const uint32_t* Words(int64_t sentence) const { return words + offsets[sentence]; }
  int Length(int64_t sentence) const { return static_cast<int>(offsets[sentence + 1] - offsets[sentence]); }
};

// A word link. Positions count from the start of the sentence.
struct Link {
  uint16_t source, target;
};

struct AlignedCorpus {
  Sentences source, target;
  const Link* links;
  const int64_t* link_offsets;
};

}  // namespace topicbtg
