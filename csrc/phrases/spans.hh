// The phrases of one sentence pair: which spans pair up, and their hashes.
#pragma once

#include <vector>

#include "common/blocks.hh"
#include "phrases/pairs.hh"

namespace topicbtg {

// The hash of every span of up to `longest` words in one sentence.
class SpanHashes {
 public:
  void Reset(const Sentences& text, int64_t sentence, int longest) {
    const uint32_t* words = text.Words(sentence);
    const int length = text.Length(sentence);
    longest_ = longest;
    hashes_.resize(length * longest);
    for (int begin = 0; begin < length; ++begin) {
      uint64_t hash = kEmptyPhrase;
      for (int i = 0; i < std::min(longest, length - begin); ++i) {
        hashes_[begin * longest + i] = hash = Extended(hash, words[begin + i]);
      }
    }
  }

  uint64_t At(int begin, int end) const { return hashes_[begin * longest_ + end - begin - 1]; }

 private:
  int longest_ = 0;
  std::vector<uint64_t> hashes_;
};

// Calls visit(source begin, source end, target begin, target end) for each phrase pair of a sentence: every block of up
// to `longest` words a side, with every extension over unlinked target words.
template <class Visit>
void EachPhrasePair(const Blocks& blocks, int longest, Visit visit) {
  for (int begin = 0; begin < blocks.source_length(); ++begin) {
    for (int end = begin + 1; end <= std::min(begin + longest, blocks.source_length()); ++end) {
      const Blocks::Span tight = blocks.Target(begin, end);
      if (!tight) continue;
      for (int first = tight.begin; tight.end - first <= longest; --first) {
        for (int last = tight.end; last - first <= longest; ++last) {
          visit(begin, end, first, last);
          if (!blocks.Unlinked(last)) break;
        }
        if (!blocks.Unlinked(first - 1)) break;
      }
    }
  }
}

}  // namespace topicbtg
