// Fuzzy matching: finds the pairs whose source is closest to a line, by the edit distance between their words.
#pragma once

#include <cmath>
#include <vector>

#include "decoder/id_table.hh"
#include "recall/pair.hh"

namespace topicbtg::recall {

struct Match {
  uint32_t pair;
  float similarity;  // 1 less the edit distance over the longer length
};

// A place where a line differs from its match. Either side may be empty.
struct Gap {
  Span line, match;
};

class Matcher {
 public:
  // Up to `count` matches that are at least this similar: the closest first, and of equally close ones the newest.
  template <class Collection>
  const std::vector<Match>& Find(const Collection& pairs, Text line, size_t count, float least) {
    Shortlist(pairs, line);
    matches_.clear();
    for (const Match& candidate : candidates_) {
      const Text source = pairs.Source(candidate.pair);
      const float longer = static_cast<float>(std::max(source.size, line.size));
      if (source.size > kLongest || std::min(source.size, line.size) < least * longer) continue;
      const float similarity = 1 - static_cast<float>(Distance(line, source)) / longer;
      if (similarity >= least && pairs[candidate.pair].IsSound()) matches_.push_back({candidate.pair, similarity});
    }
    KeepBest(matches_, count);
    return matches_;
  }

  // In order, with at least one shared word between each two.
  std::vector<Gap> Gaps(Text line, Text source) {
    Distance(line, source);
    std::vector<Gap> gaps;
    const auto cost = [&](int i, int j) { return costs_[i * (source.size + 1) + j]; };
    for (int i = static_cast<int>(line.size), j = static_cast<int>(source.size); i || j;) {
      if (i && j && line[i - 1] == source[j - 1] && cost(i, j) == cost(i - 1, j - 1)) {
        --i, --j;
        continue;
      }
      if (gaps.empty() || gaps.back().line.begin != i || gaps.back().match.begin != j) gaps.push_back({{i, i}, {j, j}});
      if (i && j && cost(i, j) == cost(i - 1, j - 1) + 1) {
        --i, --j;
      } else if (i && cost(i, j) == cost(i - 1, j) + 1) {
        --i;
      } else {
        --j;
      }
      gaps.back().line.begin = i;
      gaps.back().match.begin = j;
    }
    std::reverse(gaps.begin(), gaps.end());
    return gaps;
  }

 private:
  // A line looks at this many pairs with its words, the rarest words first, and measures this many of those.
  static constexpr size_t kVisits = 1000, kMeasured = 40;

  static void KeepBest(std::vector<Match>& matches, size_t count) {
    const auto is_better = [](const Match& a, const Match& b) { return std::pair(a.similarity, a.pair) > std::pair(b.similarity, b.pair); };
    count = std::min(count, matches.size());
    std::partial_sort(matches.begin(), matches.begin() + count, matches.end(), is_better);
    matches.resize(count);
  }

  template <class Collection>
  void Shortlist(const Collection& pairs, Text line) {
    by_rarity_.clear();
    for (size_t i = 0; i < line.size; ++i) {
      const bool is_repeated = std::find(line.data, line.data + i, line[i]) != line.data + i;
      if (const size_t frequency = pairs.Frequency(line[i]); frequency && !is_repeated) by_rarity_.emplace_back(frequency, i);
    }
    std::sort(by_rarity_.begin(), by_rarity_.end());
    candidates_.clear();
    places_.Clear();
    size_t left = kVisits;
    for (const auto& [frequency, position] : by_rarity_) {
      const float weight = 1 + 1 / std::log2(2.0f + static_cast<float>(frequency));
      pairs.ForEachWith(line[position], left, [&](uint32_t pair) {
        const auto [place, is_new] = places_.Insert(Mix(pair), static_cast<uint32_t>(candidates_.size()));
        if (is_new) candidates_.push_back({pair, 0});
        candidates_[place].similarity += weight;
      });
      if (frequency >= left) break;
      left -= frequency;
    }
    // Of pairs that share as many words, those of the line's length are the likeliest to be close.
    KeepBest(candidates_, 4 * kMeasured);
    for (Match& each : candidates_) {
      const float difference = std::abs(static_cast<float>(pairs.Source(each.pair).size) - static_cast<float>(line.size));
      each.similarity -= 0.3f * difference;
    }
    KeepBest(candidates_, line.size > 12 ? kMeasured / 4 : kMeasured);
  }

  int Distance(Text line, Text source) {
    const size_t columns = source.size + 1;
    costs_.resize((line.size + 1) * columns);
    for (size_t j = 0; j < columns; ++j) costs_[j] = static_cast<int>(j);
    for (size_t i = 1; i <= line.size; ++i) {
      int *row = &costs_[i * columns], *above = row - columns;
      row[0] = static_cast<int>(i);
      for (size_t j = 1; j < columns; ++j) {
        row[j] = std::min(std::min(row[j - 1], above[j]) + 1, above[j - 1] + (line[i - 1] != source[j - 1]));
      }
    }
    return costs_.back();
  }

  std::vector<std::pair<size_t, size_t>> by_rarity_;
  std::vector<Match> candidates_, matches_;
  std::vector<int> costs_;
  IdTable places_;
};

}  // namespace topicbtg::recall
