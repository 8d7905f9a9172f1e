#include "reordering/examples.hh"

#include "common/blocks.hh"
#include "common/random.hh"

namespace topicbtg {
namespace {

struct Meeting {
  int begin, end;
};

// Lists the pairs of blocks that are adjacent in both languages and meet at the source boundary `split`: straight pairs
// in by_order[0] and inverted ones in by_order[1], from the narrowest left block to the widest.
void FindMeetings(const Blocks& blocks, int split, int widest, std::vector<Meeting> (&by_order)[2]) {
  by_order[0].clear();
  by_order[1].clear();
  for (int begin = split - 1; begin >= std::max(split - widest, 0); --begin) {
    const Blocks::Span left = blocks.Target(begin, split);
    if (!left) continue;
    for (int end = split + 1; end <= std::min(split + widest, blocks.source_length()); ++end) {
      const Blocks::Span right = blocks.Target(split, end);
      if (!right) continue;
      if (blocks.TargetGap(left.end) == blocks.TargetGap(right.begin)) by_order[0].push_back({begin, end});
      if (blocks.TargetGap(right.end) == blocks.TargetGap(left.begin)) by_order[1].push_back({begin, end});
    }
  }
}

}  // namespace

std::vector<ReorderingExample> ExtractExamples(const AlignedCorpus& corpus, int64_t first, int64_t last,
                                               ExampleRule rule, int widest, int draws, uint64_t seed) {
  std::vector<ReorderingExample> examples;
  std::vector<Meeting> meetings[2];
  Blocks blocks;
  for (int64_t s = first; s < last; ++s) {
    blocks.Reset(corpus, s);
    Random random(seed, s);
    const uint32_t* target = corpus.target.Words(s);
    const auto at = [&](int position) { return static_cast<uint32_t>(corpus.source.offsets[s] + position); };
    const auto add = [&](Meeting meeting, int split, bool inverted) {
      Blocks::Span left = blocks.Target(meeting.begin, split), right = blocks.Target(split, meeting.end);
      Blocks::Span &earlier = inverted ? right : left, &later = inverted ? left : right;
      // The decoder's phrases include unlinked words, so attach the unlinked target words between and around the two
      // blocks to them at random.
      earlier.end = later.begin = earlier.end + static_cast<int>(random.Below(later.begin - earlier.end + 1));
      while (blocks.Unlinked(earlier.begin - 1) && random.Below(2)) --earlier.begin;
      while (blocks.Unlinked(later.end) && random.Below(2)) ++later.end;
      examples.push_back({static_cast<uint32_t>(s), at(meeting.begin), at(split), at(meeting.end), target[left.begin],
                          target[left.end - 1], target[right.begin], target[right.end - 1], inverted});
    };
    for (int split = 1; split < blocks.source_length(); ++split) {
      FindMeetings(blocks, split, rule == kExtremes ? blocks.source_length() : widest, meetings);
      for (const bool inverted : {false, true}) {
        const std::vector<Meeting>& found = meetings[inverted];
        if (found.empty()) continue;
        if (rule == kExtremes) {
          add(inverted ? found.back() : found.front(), split, inverted);
          continue;
        }
        for (int draw = 0; draw < draws; ++draw) {
          add(found[random.Below(static_cast<uint32_t>(found.size()))], split, inverted);
        }
      }
    }
  }
  return examples;
}

}  // namespace topicbtg
