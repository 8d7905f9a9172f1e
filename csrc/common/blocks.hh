// The blocks of one word-aligned sentence pair. A block is a source span and a target span that are consistent with the
// links: at least one link joins them, and no link leads from inside either to outside the other.
#pragma once

#include <algorithm>
#include <vector>

#include "common/corpus.hh"

namespace topicbtg {

class Blocks {
 public:
  struct Span {
    int begin, end;
    explicit operator bool() const { return begin < end; }
  };

  // Finds the blocks of a sentence pair.
  void Reset(const AlignedCorpus& corpus, int64_t sentence) {
    const int n = source_length_ = corpus.source.Length(sentence);
    const int m = target_length_ = corpus.target.Length(sentence);
    reach_.assign(n, Span{m, 0});
    source_links_.assign(n + 1, 0);
    target_links_.assign(m + 1, 0);
    for (int64_t at = corpus.link_offsets[sentence]; at < corpus.link_offsets[sentence + 1]; ++at) {
      const Link link = corpus.links[at];
      reach_[link.source] = Union(reach_[link.source], Span{link.target, link.target + 1});
      ++source_links_[link.source + 1];
      ++target_links_[link.target + 1];
    }
    for (int i = 0; i < n; ++i) source_links_[i + 1] += source_links_[i];
    for (int t = 0; t < m; ++t) target_links_[t + 1] += target_links_[t];

    targets_.resize((n + 1) * (n + 1));
    for (int begin = 0; begin < n; ++begin) {
      Span target{m, 0};
      for (int end = begin + 1; end <= n; ++end) {
        target = Union(target, reach_[end - 1]);
        const bool closed = target && target_links_[target.end] - target_links_[target.begin] ==
                                          source_links_[end] - source_links_[begin];
        targets_[begin * (n + 1) + end] = closed ? target : Span{0, 0};
      }
    }
  }

  int source_length() const { return source_length_; }
  int target_length() const { return target_length_; }

  // The smallest target span that forms a block with the source span, or an empty one.
  Span Target(int begin, int end) const { return targets_[begin * (source_length_ + 1) + end]; }

  // The gap that a boundary between words lies in, numbered by the links before it. Boundaries with only unlinked words
  // between them are in the same gap, so blocks that touch a gap count as adjacent.
  int SourceGap(int boundary) const { return source_links_[boundary]; }
  int TargetGap(int boundary) const { return target_links_[boundary]; }

  bool Unlinked(int target) const {
    return target >= 0 && target < target_length_ && TargetGap(target) == TargetGap(target + 1);
  }

 private:
  static Span Union(Span a, Span b) { return {std::min(a.begin, b.begin), std::max(a.end, b.end)}; }

  int source_length_ = 0, target_length_ = 0;
  std::vector<Span> reach_, targets_;
  std::vector<int> source_links_, target_links_;
};

}  // namespace topicbtg
