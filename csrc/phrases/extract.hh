// Phrase pairs from word links: counted per shard of sentences, then merged.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/blocks.hh"

namespace topicbtg {

// Negative log probabilities are stored in fixed point.
constexpr float kCostsPerNat = 256;
inline uint16_t ToCost(double nats) { return static_cast<uint16_t>(std::clamp(nats * kCostsPerNat + 0.5, 0.0, 65535.0)); }

// See models/ngrams.py.
struct NgramIds {
  const uint32_t* ids;
  int64_t positions;
  int longest;

  uint32_t At(int64_t position, int length) const { return ids[(length - 1) * positions + position]; }
};

struct PairCount {
  uint32_t source, target;  // n-gram numbers
  uint32_t count;
  uint16_t lexical[2];  // target given source, then source given target; the best over all occurrences
  // How often the block before the pair in the target, then the block after it, is its neighbour in the source
  // in the same order or swapped. The remaining occurrences are discontinuous.
  uint32_t monotone[2], swapped[2];

  uint64_t Key() const { return uint64_t{source} << 32 | target; }
};

// Calls visit(source begin, source end, target begin, target end) for each phrase pair of a sentence.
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

// The word costs hold, for each position in the corpus, -log p(word | the words that it is linked to).
// The result is sorted by key.
std::vector<PairCount> CountPairs(const AlignedCorpus& corpus, NgramIds source, NgramIds target,
                                  const float* source_word_costs, const float* target_word_costs, int64_t first,
                                  int64_t last);

struct PairCounts {
  const PairCount* begin;
  const PairCount* end;
};

// `out` needs room for all the shards. Returns how much of it was used.
int64_t MergePairCounts(std::vector<PairCounts> shards, PairCount* out);

}  // namespace topicbtg
