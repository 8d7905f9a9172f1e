// Clipped n-gram matches between a candidate and references, for BLEU's words and chrF's characters.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace topicbtg {

// The references' n-grams of up to kOrder units, as a trie whose nodes are numbered from the root, 0.
template <std::size_t kOrder>
class ReferenceNgrams {
 public:
  void Add(const std::uint32_t* words, std::int64_t length) {
    std::vector<std::int32_t> counts(allowed_.size());
    for (std::int64_t first = 0; first < length; ++first) {
      std::uint32_t node = 0;
      for (std::size_t n = 0; n < Orders(first, length); ++n) {
        const auto [child, is_new] = children_.try_emplace(Edge(node, words[first + n]), allowed_.size());
        if (is_new) {
          allowed_.push_back(0);
          counts.push_back(0);
        }
        node = child->second;
        allowed_[node] = std::max(allowed_[node], ++counts[node]);
      }
    }
  }

  // Writes the matches of each order. An n-gram matches at most as often as one reference holds it.
  void CountMatches(const std::uint32_t* words, std::int64_t length, std::int32_t* matches) {
    std::fill_n(matches, kOrder, 0);
    unused_ = allowed_;
    for (std::int64_t first = 0; first < length; ++first) {
      std::uint32_t node = 0;
      for (std::size_t n = 0; n < Orders(first, length); ++n) {
        const auto child = children_.find(Edge(node, words[first + n]));
        if (child == children_.end()) break;
        node = child->second;
        matches[n] += unused_[node]-- > 0;
      }
    }
  }

 private:
  static std::uint64_t Edge(std::uint64_t node, std::uint32_t word) { return node << 32 | word; }

  static std::size_t Orders(std::int64_t first, std::int64_t length) {
    return std::min<std::size_t>(kOrder, length - first);
  }

  std::unordered_map<std::uint64_t, std::uint32_t> children_;
  std::vector<std::int32_t> allowed_{0};  // by node: its highest count in any one reference
  std::vector<std::int32_t> unused_;
};

// How many n-grams of `order` units a sequence has.
inline std::int32_t NgramCount(std::int64_t length, std::size_t order) {
  return std::max<std::int64_t>(length - static_cast<std::int64_t>(order) + 1, 0);
}

}  // namespace topicbtg
