#include "phrases/extract.hh"

#include <numeric>

#include "phrases/spans.hh"
#include "phrases/table.hh"

namespace topicbtg {
namespace {

// Marks the corners of blocks of any size on the alignment grid, which give each phrase pair's hierarchical orientation
// (Galley and Manning 2008). A corner is named by the block's source edge, then its target edge.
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

uint16_t SumCosts(const float* costs, int begin, int end) {
  return ToCost(std::accumulate(costs + begin, costs + end, 0.0));
}

Place PlaceOf(int64_t sentence_start, int begin, int end) {
  return {sentence_start + begin, static_cast<uint8_t>(end - begin)};
}

}  // namespace

int64_t ExtractPairs(const AlignedCorpus& shard, ShardSide source, ShardSide target, int longest, int64_t first,
                     int64_t last, size_t enough, std::vector<Sighting>& out) {
  Blocks blocks;
  Corners corners(blocks);
  SpanHashes source_hashes, target_hashes;
  int64_t s = first;
  for (; s < last && out.size() < enough; ++s) {
    blocks.Reset(shard, s);
    corners.Reset();
    source_hashes.Reset(shard.source, s, longest);
    target_hashes.Reset(shard.target, s, longest);
    const int64_t source_at = shard.source.offsets[s], target_at = shard.target.offsets[s];
    EachPhrasePair(blocks, longest, [&](int begin, int end, int target_begin, int target_end) {
      const bool after_left = corners.At(begin, target_begin) & Corners::kEndEnd;
      const bool after_right = corners.At(end, target_begin) & Corners::kBeginEnd;
      const bool before_right = corners.At(end, target_end) & Corners::kBeginBegin;
      const bool before_left = corners.At(begin, target_end) & Corners::kEndBegin;
      out.push_back({target_hashes.At(target_begin, target_end),
                     source_hashes.At(begin, end),
                     {PlaceOf(source.start + source_at, begin, end),
                      PlaceOf(target.start + target_at, target_begin, target_end),
                      {SumCosts(target.word_costs + target_at, target_begin, target_end),
                       SumCosts(source.word_costs + source_at, begin, end)},
                      1,
                      {after_left, before_right},
                      {after_right && !after_left, before_left && !before_right}}});
    });
  }
  return s;
}

}  // namespace topicbtg
