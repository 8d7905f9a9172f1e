// An aligned sentence pair that can be recalled: a correction, an entry of a memory, or a line of the training text.
#pragma once

#include <algorithm>
#include <bitset>

#include "common/corpus.hh"
#include "common/random.hh"
#include "decoder/resources.hh"

namespace topicbtg::recall {

// The most words on a side of a pair that is aligned, and so of an option.
constexpr int kLongest = 255;

using Text = Array<uint32_t>;
using Positions = std::bitset<kLongest + 1>;

// A run of positions.
struct Span {
  int begin, end;

  int size() const { return end - begin; }
  bool Has(int position) const { return begin <= position && position < end; }
};

inline uint64_t HashOf(const uint32_t* words, int length, uint64_t hash = 0) {
  for (int i = 0; i < length; ++i) hash = Mix(hash + words[i] + 1);
  return hash;
}

struct Pair {
  Text source, target;
  Array<Link> links;

  int SourceLength() const { return static_cast<int>(source.size); }
  int TargetLength() const { return static_cast<int>(target.size); }

  // False if the pair is too long to use, or comes from a damaged file.
  bool IsSound() const {
    const auto is_inside = [&](Link link) { return link.source < source.size && link.target < target.size; };
    return source.size <= kLongest && target.size <= kLongest && std::all_of(links.begin(), links.end(), is_inside);
  }

  // The target words that translate a source span. Empty if there are none, or if they also translate other words.
  Span Translation(Span span) const {
    Span found{kLongest, 0};
    for (const Link link : links) {
      if (span.Has(link.source)) found = {std::min<int>(found.begin, link.target), std::max(found.end, link.target + 1)};
    }
    const auto leaves = [&](Link link) { return found.Has(link.target) && !span.Has(link.source); };
    return found.size() <= 0 || std::any_of(links.begin(), links.end(), leaves) ? Span{0, 0} : found;
  }
};

// Which words of a pair have a link.
struct Linked {
  explicit Linked(const Pair& pair) {
    for (const Link link : pair.links) source[link.source] = target[link.target] = true;
  }

  Positions source, target;
};

}  // namespace topicbtg::recall
