// The chart of a search that may only spell parts of a reference. decoder/forced_cky.pxi drives it as cky.pxi drives
// Chart, whose options, features and forest it uses. So the two searches give a derivation the same score.
//
// A hypothesis also knows which words of the reference it spells. Few phrases match, so nothing is pruned.
#pragma once

#include "decoder/chart.hh"

namespace topicbtg {

class ForcedChart {
 public:
  struct Item {
    uint32_t first, last;  // it spells the reference's words from `first` up to `last`
    Hypothesis hypothesis;
  };

  void Reset(Chart& chart, int source_length, const uint32_t* reference, uint32_t reference_length) {
    chart_ = &chart;
    reference_ = {reference, reference_length};
    source_matched.assign(source_length, false);
    reference_matched.assign(reference_length, false);
    items.clear();
    opened_ = steps_ = 0;
    keys_.Clear();
  }

  // Places each option of the span wherever the reference has its words.
  void AddLeaves(int begin, int end) {
    for (const auto [score, index] : chart_->options.All(begin, end, chart_->features)) {
      ScoredPhrase& scored = chart_->options[index];
      const Phrase& phrase = scored.phrase;
      for (uint32_t first = 0, last = phrase.length; last <= reference_.size; ++first, ++last) {
        if (!std::equal(phrase.words, phrase.words + phrase.length, reference_.data + first)) continue;
        std::fill(source_matched.begin() + begin, source_matched.begin() + end, true);
        std::fill(reference_matched.begin() + first, reference_matched.begin() + last, true);
        Features::State state = scored.state;
        ScoreSum sum{score};
        chart_->features.ScoreLeaf(phrase, begin, end, scored.memo, state, sum);
        Offer(first, last, {sum.score, index, 0, kNoEdge, MakeJoin(begin, end, end, kLeaf)}, state);
      }
    }
  }

  void AddList(Range list) {
    for (uint32_t index = list.begin; index < list.end; ++index) {
      const auto [first, last, same] = items[index];
      Offer(first, last, {same.score, same.edge, 0, kNoEdge, MakeJoin(0, 0, 0, kSame)}, same.state);
    }
  }

  // Lets the sentence's translation begin at this word of the reference.
  void AddStart(uint32_t first) {
    Features::State state{};
    chart_->features.Start(state);
    Offer(first, first, {0, 0, 0, kNoEdge, MakeJoin(0, 0, 0, kStart)}, state);
  }

  // Leaves one item for each stretch of the reference that the whole sentence can become.
  void AddEnds(Range complete) {
    for (uint32_t index = complete.begin; index < complete.end; ++index) {
      const auto [first, last, whole] = items[index];
      ScoreSum sum{whole.score};
      chart_->features.End(whole.state, sum);
      if (!std::isinf(sum.score)) Offer(first, last, {sum.score, whole.edge, 0, kNoEdge, MakeJoin(0, 0, 0, kEnd)}, {});
    }
  }

  // Joins every two items of the lists that are neighbours in the reference, in the order that the rule gives them.
  void AddJoins(Range left, Range right, int begin, int split, int end, Rule rule) {
    if (!left.size() || !right.size()) return;
    const Join join = MakeJoin(begin, split, end, rule);
    const Range earlier = rule == kInverted ? right : left, later = rule == kInverted ? left : right;
    for (uint32_t a = earlier.begin; a < earlier.end; ++a) {
      Step();
      const uint32_t middle = items[a].last;
      const auto is_before = [&](const Item& item) { return item.first < middle; };
      auto b = std::partition_point(items.begin() + later.begin, items.begin() + later.end, is_before) - items.begin();
      for (; b < later.end && items[b].first == middle; ++b) {
        const Hypothesis &l = items[rule == kInverted ? b : a].hypothesis, &r = items[rule == kInverted ? a : b].hypothesis;
        Features::State state{};
        ScoreSum sum{0};
        chart_->features.Merge(join, l.state, r.state, state, sum);
        Offer(items[a].first, items[b].last, {l.score + r.score + sum.score, l.edge, r.edge, kNoEdge, join}, state);
      }
    }
  }

  // The items that were added since the last call, in the order of their first words.
  Range Close() {
    std::stable_sort(items.begin() + opened_, items.end(), [](const Item& a, const Item& b) { return a.first < b.first; });
    keys_.Clear();
    const uint32_t size = static_cast<uint32_t>(items.size());
    return {std::exchange(opened_, size), size};
  }

  std::vector<Item> items;
  std::vector<uint8_t> source_matched, reference_matched;  // by word: whether a matching phrase covers it

 private:
  // Real sentences stay far below these. A long run of one word on both sides does not.
  static constexpr uint32_t kMostSteps = 100'000'000, kMostEdges = 3'000'000;

  void Step() {
    if (++steps_ > kMostSteps || chart_->forest.size() > kMostEdges) throw std::overflow_error("too many derivations");
  }

  void Offer(uint32_t first, uint32_t last, Edge edge, const Features::State& state) {
    Step();
    const uint64_t key = Mix(state.Hash() ^ (uint64_t{first} << 32 | last));
    const auto [index, is_new] = keys_.Insert(key, static_cast<uint32_t>(items.size()));
    if (is_new) {
      items.push_back({first, last, {edge.score, static_cast<uint32_t>(chart_->forest.size()), state}});
      chart_->forest.push_back(edge);
    } else if (Hypothesis& rival = items[index].hypothesis; edge.score > rival.score) {
      rival.score = edge.score;
      chart_->forest[rival.edge] = edge;  // nothing refers to an item of the open list yet
    }
  }

  Chart* chart_ = nullptr;
  Array<uint32_t> reference_;
  uint32_t opened_ = 0, steps_ = 0;
  IdTable keys_;
};

}  // namespace topicbtg
