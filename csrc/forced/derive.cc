#include "forced/derive.hh"

#include <limits>

#include "forced/matches.hh"

namespace topicbtg {
namespace {

// A sparse chart: each source span keeps its few best target spans.
class BilingualChart {
 public:
  explicit BilingualChart(const ForcedSettings& settings) : settings_(settings) {}

  // Returns the item that covers both sentences, or -1.
  int Parse(const std::vector<Match>& matches, int n, int m) {
    columns_ = n + 1;
    target_columns_ = m + 1;
    items_.clear();
    cells_.assign(columns_ * columns_, Cell{});
    slots_.assign(target_columns_ * target_columns_, -1);
    PriceTargetWords(matches, m);
    for (int i = 0; i < static_cast<int>(matches.size()); ++i) {
      Cell& cell = At(matches[i].begin, matches[i].end);
      if (cell.first_match == cell.last_match) cell.first_match = i;
      cell.last_match = i + 1;
    }

    for (int width = 1; width <= n; ++width) {
      const bool prefix_only = width > settings_.span_limit;
      for (int begin = 0; begin <= (prefix_only ? 0 : n - width); ++begin) {
        const int end = begin + width;
        Cell& cell = At(begin, end);
        cell.first = static_cast<int>(items_.size());
        for (int i = cell.first_match; i < cell.last_match; ++i) {
          Offer({matches[i].target_begin, matches[i].target_end, matches[i].score, i, -1});
        }
        for (int split = std::max(begin + 1, end - settings_.span_limit); split < end; ++split) {
          Combine(At(begin, split), At(split, end));
        }
        Close(cell, prefix_only, width == n ? m : -1);
      }
    }
    const Cell& top = At(0, n);
    return top.first < top.last ? top.first : -1;
  }

  template <class Visit>
  void EachMatch(int item, Visit visit) const {
    if (items_[item].right < 0) return visit(items_[item].left);
    EachMatch(items_[item].left, visit);
    EachMatch(items_[item].right, visit);
  }

 private:
  struct Item {
    int begin, end;  // in the target
    float score;
    int left, right;  // two items, or a match and -1
  };
  struct Cell {
    int first = 0, last = 0, first_match = 0, last_match = 0;
    uint64_t begins = 0, ends = 0;  // a bit for each of its items' target boundaries, modulo 64
  };

  static uint64_t Bit(int boundary) { return uint64_t{1} << (boundary & 63); }
  Cell& At(int begin, int end) { return cells_[begin * columns_ + end]; }
  int& Slot(const Item& item) { return slots_[item.begin * target_columns_ + item.end]; }

  // Items of one cell cover different target words, so their raw scores cannot be compared. A word's price is the best
  // score per word of any match that covers it, and pruning ranks an item by its score less its words' prices.
  // `prices_` holds the prefix sums.
  void PriceTargetWords(const std::vector<Match>& matches, int m) {
    prices_.assign(m + 1, -100);
    for (const Match& match : matches) {
      const float share = match.score / static_cast<float>(match.target_end - match.target_begin);
      for (int t = match.target_begin; t < match.target_end; ++t) prices_[t + 1] = std::max(prices_[t + 1], share);
    }
    prices_[0] = 0;
    for (int t = 0; t < m; ++t) prices_[t + 1] += prices_[t];
  }

  void Combine(const Cell& left, const Cell& right) {
    if (!(left.ends & right.begins) && !(left.begins & right.ends)) return;
    for (int l = left.first; l < left.last; ++l) {
      const Item a = items_[l];
      if (!(Bit(a.end) & right.begins) && !(Bit(a.begin) & right.ends)) continue;
      for (int r = right.first; r < right.last; ++r) {
        const Item b = items_[r];
        if (a.end == b.begin) Offer({a.begin, b.end, a.score + b.score, l, r});
        if (b.end == a.begin) Offer({b.begin, a.end, a.score + b.score + settings_.inversion, l, r});
      }
    }
  }

  // Adds an item to the current cell, keeping only the best for each target span.
  void Offer(const Item& item) {
    int& slot = Slot(item);
    if (slot < 0) {
      slot = static_cast<int>(items_.size());
      items_.push_back(item);
    } else if (item.score > items_[slot].score) {
      items_[slot] = item;
    }
  }

  // Prunes a finished cell to the beam. With `must_start`, only items from the target's start survive; with a
  // `must_end` of 0 or more, only the item from the start to that position.
  void Close(Cell& cell, bool must_start, int must_end) {
    const auto first = items_.begin() + cell.first;
    for (auto item = first; item != items_.end(); ++item) Slot(*item) = -1;
    auto last = std::remove_if(first, items_.end(), [&](const Item& item) {
      return ((must_start || must_end >= 0) && item.begin != 0) || (must_end >= 0 && item.end != must_end);
    });
    if (last - first > settings_.beam) {
      const auto merit = [&](const Item& item) { return item.score - (prices_[item.end] - prices_[item.begin]); };
      std::stable_sort(first, last, [&](const Item& a, const Item& b) { return merit(a) > merit(b); });
      last = first + settings_.beam;
    }
    for (auto item = first; item != last; ++item) {
      cell.begins |= Bit(item->begin);
      cell.ends |= Bit(item->end);
    }
    items_.erase(last, items_.end());
    cell.last = static_cast<int>(items_.size());
  }

  const ForcedSettings& settings_;
  int columns_ = 0, target_columns_ = 0;
  std::vector<Item> items_;
  std::vector<Cell> cells_;
  std::vector<int> slots_;
  std::vector<float> prices_;
};

}  // namespace

int64_t Derive(const AlignedCorpus& shard, int64_t sentences, const UnprunedTable& table,
               const ForcedSettings& settings, std::vector<UsedPair>& out) {
  Matcher matcher(shard, table, settings);
  BilingualChart chart(settings);
  int64_t derived = 0;
  for (int64_t s = 0; s < sentences; ++s) {
    const std::vector<Match>& matches = matcher.Find(s);
    const int goal = chart.Parse(matches, shard.source.Length(s), shard.target.Length(s));
    if (goal < 0) continue;
    ++derived;
    chart.EachMatch(goal, [&](int number) {
      const Match& match = matches[number];
      if (!match.singleton) out.push_back({shard.source.offsets[s] + match.begin, match.source, match.translation});
    });
  }
  return derived;
}

}  // namespace topicbtg
