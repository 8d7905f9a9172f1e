#include "phrases/extract.hh"

#include <numeric>

namespace topicbtg {
namespace {

// Which corners of blocks of any size lie at each point of the grid (Galley and Manning 2008).
// A corner is named by the block's source edge, then its target edge.
class Corners {
 public:
  static constexpr uint8_t kBeginBegin = 1, kBeginEnd = 2, kEndBegin = 4, kEndEnd = 8;

  explicit Corners(const Blocks& blocks) : blocks_(blocks) {}

  void Reset() {
    const int n = blocks_.source_length(), m = blocks_.target_length();
    gaps_ = blocks_.TargetGap(m) + 1;
    corners_.assign((n + 1) * gaps_, 0);
    for (int begin = 0; begin <= n; ++begin) {
      // The sentence's own ends count as blocks.
      if (blocks_.SourceGap(begin) == 0) At(begin, 0) |= kEndEnd;
      if (blocks_.SourceGap(begin) == blocks_.SourceGap(n)) At(begin, m) |= kBeginBegin;
      for (int end = begin + 1; end <= n; ++end) {
        const Blocks::Span target = blocks_.Target(begin, end);
        if (!target) continue;
        At(begin, target.begin) |= kBeginBegin;
        At(begin, target.end) |= kBeginEnd;
        At(end, target.begin) |= kEndBegin;
        At(end, target.end) |= kEndEnd;
      }
    }
  }

  uint8_t& At(int source, int target) { return corners_[source * gaps_ + blocks_.TargetGap(target)]; }

 private:
  const Blocks& blocks_;
  int gaps_ = 0;
  std::vector<uint8_t> corners_;
};

void Add(PairCount& sum, const PairCount& more) {
  sum.count += more.count;
  for (int side = 0; side < 2; ++side) {
    sum.lexical[side] = std::min(sum.lexical[side], more.lexical[side]);
    sum.monotone[side] += more.monotone[side];
    sum.swapped[side] += more.swapped[side];
  }
}

// Appends to sorted counts, which end at `end`.
void Append(const PairCount& pair, const PairCount* begin, PairCount*& end) {
  if (end != begin && end[-1].Key() == pair.Key()) {
    Add(end[-1], pair);
  } else {
    *end++ = pair;
  }
}

uint16_t SumCosts(const float* costs, int begin, int end) {
  return ToCost(std::accumulate(costs + begin, costs + end, 0.0));
}

}  // namespace

std::vector<PairCount> CountPairs(const AlignedCorpus& corpus, NgramIds source, NgramIds target,
                                  const float* source_word_costs, const float* target_word_costs, int64_t first,
                                  int64_t last) {
  std::vector<PairCount> pairs;
  Blocks blocks;
  Corners corners(blocks);
  for (int64_t s = first; s < last; ++s) {
    blocks.Reset(corpus, s);
    corners.Reset();
    const int64_t source_at = corpus.source.offsets[s], target_at = corpus.target.offsets[s];
    EachPhrasePair(blocks, source.longest, [&](int begin, int end, int target_begin, int target_end) {
      const bool after_left = corners.At(begin, target_begin) & Corners::kEndEnd;
      const bool after_right = corners.At(end, target_begin) & Corners::kBeginEnd;
      const bool before_right = corners.At(end, target_end) & Corners::kBeginBegin;
      const bool before_left = corners.At(begin, target_end) & Corners::kEndBegin;
      pairs.push_back({source.At(source_at + begin, end - begin),
                       target.At(target_at + target_begin, target_end - target_begin),
                       1,
                       {SumCosts(target_word_costs + target_at, target_begin, target_end),
                        SumCosts(source_word_costs + source_at, begin, end)},
                       {after_left, before_right},
                       {after_right && !after_left, before_left && !before_right}});
    });
  }
  std::sort(pairs.begin(), pairs.end(), [](const PairCount& a, const PairCount& b) { return a.Key() < b.Key(); });
  PairCount* end = pairs.data();
  for (const PairCount& pair : pairs) Append(pair, pairs.data(), end);
  pairs.resize(end - pairs.data());
  return pairs;
}

int64_t MergePairCounts(std::vector<PairCounts> shards, PairCount* out) {
  const auto spent = [](const PairCounts& shard) { return shard.begin == shard.end; };
  const auto later = [](const PairCounts& a, const PairCounts& b) { return a.begin->Key() > b.begin->Key(); };
  shards.erase(std::remove_if(shards.begin(), shards.end(), spent), shards.end());
  std::make_heap(shards.begin(), shards.end(), later);
  PairCount* end = out;
  while (!shards.empty()) {
    std::pop_heap(shards.begin(), shards.end(), later);
    Append(*shards.back().begin++, out, end);
    if (spent(shards.back())) {
      shards.pop_back();
    } else {
      std::push_heap(shards.begin(), shards.end(), later);
    }
  }
  return end - out;
}

}  // namespace topicbtg
