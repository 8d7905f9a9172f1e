#include "tuning/bleu.hh"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <unordered_map>
#include <utility>
#include <vector>

namespace topicbtg {
namespace {

// The n-grams of one line's references, as a trie whose nodes are numbered from the root, 0.
class ReferenceNgrams {
 public:
  void Add(const std::uint32_t* words, std::int64_t length) {
    lengths_.push_back(length);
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

  void Count(const std::uint32_t* words, std::int64_t length, std::int32_t* row) {
    std::fill_n(row, kBleuWidth, 0);
    row[0] = length;
    row[1] = ClosestLength(length);
    unused_ = allowed_;
    for (std::int64_t first = 0; first < length; ++first) {
      const std::size_t longest = Orders(first, length);
      for (std::size_t n = 0; n < longest; ++n) ++row[kBleuTotals + n];
      std::uint32_t node = 0;
      for (std::size_t n = 0; n < longest; ++n) {
        const auto child = children_.find(Edge(node, words[first + n]));
        if (child == children_.end()) break;
        node = child->second;
        row[kBleuMatches + n] += unused_[node]-- > 0;
      }
    }
  }

 private:
  static std::uint64_t Edge(std::uint64_t node, std::uint32_t word) { return node << 32 | word; }

  static std::size_t Orders(std::int64_t first, std::int64_t length) {
    return std::min<std::size_t>(kBleuOrder, length - first);
  }

  std::int64_t ClosestLength(std::int64_t length) const {
    return *std::min_element(lengths_.begin(), lengths_.end(), [length](std::int64_t a, std::int64_t b) {
      return std::pair(std::abs(a - length), a) < std::pair(std::abs(b - length), b);
    });
  }

  std::unordered_map<std::uint64_t, std::uint32_t> children_;
  std::vector<std::int32_t> allowed_{0};  // by node: its highest count in any one reference
  std::vector<std::int32_t> unused_;
  std::vector<std::int64_t> lengths_;
};

}  // namespace

void CountBleu(const SequencesByLine& candidates, const SequencesByLine& references, std::int32_t* rows) {
  for (std::size_t line = 0; line < candidates.lines; ++line) {
    ReferenceNgrams ngrams;
    for (auto r = references.line_offsets[line]; r < references.line_offsets[line + 1]; ++r) {
      const std::int64_t* span = references.word_offsets + r;
      ngrams.Add(references.words + span[0], span[1] - span[0]);
    }
    for (auto c = candidates.line_offsets[line]; c < candidates.line_offsets[line + 1]; ++c) {
      const std::int64_t* span = candidates.word_offsets + c;
      ngrams.Count(candidates.words + span[0], span[1] - span[0], rows + c * kBleuWidth);
    }
  }
}

double BleuScore(const double* sums) {
  if (sums[kBleuMatches] <= 0 || sums[kBleuWidth - 1] <= 0) return 0;
  double matches = 1, totals = 1, stand_in = 1;
  for (std::size_t n = 0; n < kBleuOrder; ++n) {
    matches *= sums[kBleuMatches + n] > 0 ? sums[kBleuMatches + n] : (stand_in /= 2);
    totals *= sums[kBleuTotals + n];
  }
  static_assert(kBleuOrder == 4, "two square roots take the geometric mean");
  const double brevity = sums[0] < sums[1] ? std::exp(1 - sums[1] / sums[0]) : 1;
  return 100 * brevity * std::sqrt(std::sqrt(matches / totals));
}

}  // namespace topicbtg
