#include "kneser_ney/estimate.hh"

#include <algorithm>
#include <cmath>

namespace topicbtg {
namespace {

// A word that follows the current context, and so ends an n-gram.
struct Follower {
  uint32_t word;
  uint32_t last_before;  // the context word one further back, when this word was last met
  int64_t count;
  int64_t adjusted;  // how many distinct words come before the n-gram, or its count if none can
  double probability;
};

// Visits each context of `length` words, with its rows and the distinct words that follow it.
class Contexts {
 public:
  Contexts(const Row* rows, size_t size, Shape shape)
      : rows_(rows), size_(size), shape_(shape), slots_(size_t{shape.End()} + 1, kNone) {}

  template <class Visit>
  void Each(int length, Visit visit) {
    for (size_t first = 0, last; first < size_; first = last) {
      const auto& context = rows_[first].context;
      last = first + 1;
      if (!context[length - 1]) continue;
      while (last < size_ && Same(context, rows_[last].context, length)) ++last;
      const bool is_longest = length + 1 == shape_.order || context[length - 1] == shape_.Start();
      for (size_t i = first; i < last; ++i) Count(rows_[i].word, is_longest ? 0 : rows_[i].context[length]);
      visit(first, last, followers_);
      for (const Follower& follower : followers_) slots_[follower.word] = kNone;
      followers_.clear();
    }
  }

  // The follower for a row's word. The row must belong to the context being visited.
  Follower& FollowerAt(size_t row) { return followers_[slots_[rows_[row].word]]; }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  static bool Same(const decltype(Row::context)& a, const decltype(Row::context)& b, int length) {
    while (length && a[length - 1] == b[length - 1]) --length;
    return !length;
  }

  void Count(uint32_t word, uint32_t before) {
    if (slots_[word] == kNone) {
      slots_[word] = static_cast<uint32_t>(followers_.size());
      followers_.push_back({word, 0, 0, 0, 0});
    }
    Follower& follower = followers_[slots_[word]];
    ++follower.count;
    follower.adjusted += !before || before != follower.last_before;
    follower.last_before = before;
  }

  const Row* rows_;
  size_t size_;
  Shape shape_;
  std::vector<uint32_t> slots_;
  std::vector<Follower> followers_;
};

float Log(double probability) { return static_cast<float>(std::log10(std::min(probability, 1.0))); }

}  // namespace

void MakeRows(const uint32_t* words, const int64_t* offsets, int64_t sentences, Shape shape, Row* out) {
  for (int64_t s = 0; s < sentences; ++s) {
    Row row{{shape.Start()}, 0};
    for (int64_t at = offsets[s]; at <= offsets[s + 1]; ++at) {
      row.word = at < offsets[s + 1] ? words[at] : shape.End();
      *out++ = row;
      for (int i = shape.order - 2; i > 0; --i) row.context[i] = row.context[i - 1];
      row.context[0] = row.word;
    }
  }
}

void CountRows(Row* rows, size_t size, Shape shape, int64_t* with_count, std::vector<uint32_t>& bigram_words) {
  for (Row *first = rows, *last; first != rows + size; first = last) {
    last = std::find_if(first, rows + size, [&](const Row& row) { return row.context[0] != first->context[0]; });
    std::sort(first, last, [](const Row& a, const Row& b) {
      const auto half = [](const Row& row, int i) { return uint64_t{row.context[i]} << 32 | row.context[i + 1]; };
      return half(a, 1) != half(b, 1) ? half(a, 1) < half(b, 1) : half(a, 3) < half(b, 3);
    });
  }
  Contexts contexts(rows, size, shape);
  for (int length = 1; length < shape.order; ++length) {
    contexts.Each(length, [&](size_t, size_t, const std::vector<Follower>& followers) {
      for (const Follower& follower : followers) {
        if (follower.adjusted <= kDiscountedCounts) ++with_count[length * kDiscountedCounts + follower.adjusted - 1];
        if (length == 1) bigram_words.push_back(follower.word);
      }
    });
  }
}

void EstimateRows(const Row* rows, size_t size, Shape shape, Smoothing smoothing, std::vector<Entry>& out) {
  std::vector<double> lower(size);
  for (size_t i = 0; i < size; ++i) lower[i] = smoothing.unigrams[rows[i].word];
  Contexts contexts(rows, size, shape);
  for (int length = 1; length < shape.order; ++length) {
    const double* const discounts = smoothing.discounts + length * kDiscountedCounts;
    const auto is_kept = [&](const Follower& follower) { return follower.count >= smoothing.minimum_counts[length]; };
    contexts.Each(length, [&](size_t first, size_t last, std::vector<Follower>& followers) {
      // Sum in integers, so that the order of the followers cannot change the rounding.
      int64_t total = 0, pruned = 0, kept_with[kDiscountedCounts] = {};
      for (const Follower& follower : followers) {
        total += follower.adjusted;
        if (is_kept(follower)) {
          ++kept_with[std::min<int64_t>(follower.adjusted, 3)];
        } else {
          pruned += follower.adjusted;
        }
      }
      // Every n-gram of this context is pruned, and so is every longer one that ends in them.
      if (pruned == total) return;
      const double backoff =
          (pruned + discounts[1] * kept_with[1] + discounts[2] * kept_with[2] + discounts[3] * kept_with[3]) / total;
      for (size_t i = first; i < last; ++i) {
        Follower& follower = contexts.FollowerAt(i);
        const double own = follower.adjusted - discounts[std::min<int64_t>(follower.adjusted, 3)];
        follower.probability = lower[i] = own / total + backoff * lower[i];
      }

      Entry entry{{}, 0, Log(backoff)};
      std::copy_n(rows[first].context.begin(), length, entry.words.begin());
      out.push_back(entry);
      std::copy_n(rows[first].context.begin(), length, entry.words.begin() + 1);
      entry.backoff = 0;
      for (const Follower& follower : followers) {
        if (!is_kept(follower)) continue;
        entry.words[0] = follower.word;
        entry.probability = Log(follower.probability);
        out.push_back(entry);
      }
    });
  }
}

}  // namespace topicbtg
