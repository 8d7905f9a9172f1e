#include "phrases/score.hh"

#include <cmath>
#include <numeric>

namespace topicbtg {
namespace {

// How many pseudo-occurrences with the corpus's average orientations each pair is given.
constexpr double kOrientationPrior = 2;

struct Phrase {
  Phrase(const PhraseSide& side, Place place) : side(side), begin(side.text + place.start), end(begin + place.length) {}

  // Whether each word of this kind occurs as many times in the other phrase as in this one.
  bool CopiedInto(const Phrase& other, WordKind kind) const {
    return std::all_of(begin, end, [&](uint32_t word) {
      return side.kinds[word] != kind ||
             std::count(begin, end, word) == std::count(other.begin, other.end, side.twins[word]);
    });
  }

  const PhraseSide side;
  const uint32_t *begin, *end;
};

// Whether a pair may enter the table. A literal must never change. A number may, as in dates and units, but only if the
// source has several words and the pair recurs: other changes are alignment errors.
bool Faithful(const Phrase& source, const Phrase& target, float count) {
  if (!source.CopiedInto(target, kLiteral) || !target.CopiedInto(source, kLiteral)) return false;
  return (count > 1 && source.end - source.begin > 1) || source.CopiedInto(target, kNumber);
}

class Scorer {
 public:
  explicit Scorer(const PairTotals& totals) : distinct_(static_cast<double>(totals.distinct)) {
    for (int side = 0; side < 2; ++side) {
      for (int o = 0; o < kOrientations; ++o) {
        orientation_shares_[side][o] = (totals.orientations[side][o] + 1.0) / (totals.occurrences + kOrientations);
      }
    }
    const auto with_count = [&](int count) { return totals.with_count[count - 1] + 1.0; };
    const double y = with_count(1) / (with_count(1) + 2 * with_count(2));
    for (int c = 1; c <= 3; ++c) {
      discounts_[c] = std::clamp(c - (c + 1) * y * with_count(c + 1) / with_count(c), 0.1, c - 0.05);
    }
  }

  Option Score(const PairCount& pair, double source_count, double source_partners) const {
    const Tally<double> tally = pair.tally.As<double>();
    const double count = tally.count, target_count = pair.target_count;
    Option option{};
    option.target = tally.target.start;
    option.length = tally.target.length;
    option.count = static_cast<uint8_t>(std::min(count, 255.0));
    option.costs[kDirect] = ToCost(std::log(source_count / count));
    option.costs[kInverse] = ToCost(std::log(target_count / count));
    option.costs[kDirectLexical] = tally.lexical[0];
    option.costs[kInverseLexical] = tally.lexical[1];
    // Kneser-Ney smoothing (Foster, Kuhn and Johnson 2006). The back-off term is the same in both directions.
    const double smoothed = count - discounts_[std::min<int>(option.count, 3)] +
                            discounts_[1] * source_partners * pair.target_partners / distinct_;
    option.costs[kDirectSmoothed] = ToCost(std::log(source_count / smoothed));
    option.costs[kInverseSmoothed] = ToCost(std::log(target_count / smoothed));
    for (int side = 0; side < 2; ++side) {
      // Rounded counts may add up to more than the whole.
      const double occurrences[] = {tally.monotone[side], tally.swapped[side],
                                    std::max(count - tally.monotone[side] - tally.swapped[side], 0.0)};
      for (int o = 0; o < kOrientations; ++o) {
        const double share =
            (occurrences[o] + kOrientationPrior * orientation_shares_[side][o]) / (count + kOrientationPrior);
        option.orientation[side][o] =
            static_cast<uint8_t>(std::min(0.5 - kOrientationCostsPerNat * std::log(share), 255.0));
      }
    }
    return option;
  }

 private:
  const double distinct_;
  double discounts_[4] = {};
  double orientation_shares_[2][kOrientations] = {};
};

// The cost by which the table is pruned. Its weights are fixed, since pruning comes before tuning. The direct
// probability weighs most: it alone reflects how common the target phrase is, which the language model will reward.
int RankingCost(const Option& option) {
  return 4 * option.costs[kDirectSmoothed] + option.costs[kInverseSmoothed] + option.costs[kDirectLexical] +
         option.costs[kInverseLexical];
}

// The pairs in the order of their source words, which are copied out of the text so that sorting stays in cache.
class BySource {
 public:
  BySource(const PairCount* first, const PairCount* last, const uint32_t* text, int longest)
      : pairs_(first), longest_(longest), words_((last - first) * longest), order_(last - first) {
    for (size_t i = 0; i < size(); ++i) {
      if (i + kLookahead < size()) __builtin_prefetch(text + first[i + kLookahead].tally.source.start);
      std::copy_n(text + first[i].tally.source.start, first[i].tally.source.length, &words_[i * longest]);
    }
    std::iota(order_.begin(), order_.end(), 0);
    for (const PairCount *begin = first, *end; begin != last; begin = end) {
      end = KeyEnd(begin, last);
      std::sort(order_.begin() + (begin - first), order_.begin() + (end - first), [&](size_t a, size_t b) {
        return std::lexicographical_compare(Row(a), Row(a + 1), Row(b), Row(b + 1));
      });
    }
  }

  size_t size() const { return order_.size(); }
  const PairCount& operator[](size_t rank) const { return pairs_[order_[rank]]; }
  const uint32_t* Words(size_t rank) const { return Row(order_[rank]); }
  size_t PhraseEnd(size_t rank) const {
    size_t end = rank + 1;
    while (end < size() && std::equal(Words(rank), Words(rank) + longest_, Words(end))) ++end;
    return end;
  }

 private:
  const uint32_t* Row(size_t pair) const { return words_.data() + pair * longest_; }

  const PairCount* pairs_;
  size_t longest_;
  std::vector<uint32_t> words_;
  std::vector<size_t> order_;
};

}  // namespace

void ScorePairs(const PairCount* first, const PairCount* last, const PairTotals& totals, const PhraseSide& source,
                const PhraseSide& target, TableLimits limits, ScoredPhrases& out) {
  const Scorer scorer(totals);
  const BySource pairs(first, last, source.text, limits.longest);
  const auto better = [&](const Option& a, const Option& b) {
    if (RankingCost(a) != RankingCost(b)) return RankingCost(a) < RankingCost(b);
    return Place{a.target, a.length}.Plainer({b.target, b.length}, target.text);
  };
  out.options.reserve(pairs.size());
  for (size_t begin = 0, end; begin < pairs.size(); begin = end) {
    end = pairs.PhraseEnd(begin);
    const Phrase phrase({pairs.Words(begin), source.kinds, source.twins}, {0, pairs[begin].tally.source.length});
    double count = 0;
    for (size_t i = begin; i < end; ++i) count += pairs[i].tally.count;
    if (count == 1 && phrase.end - phrase.begin > limits.singleton_length) continue;

    const size_t known = out.options.size();
    for (size_t i = begin; i < end; ++i) {
      if (i + kLookahead < pairs.size()) __builtin_prefetch(target.text + pairs[i + kLookahead].tally.target.start);
      if (Faithful(phrase, Phrase(target, pairs[i].tally.target), pairs[i].tally.count)) {
        out.options.push_back(scorer.Score(pairs[i], count, static_cast<double>(end - begin)));
      }
    }
    const size_t kept = std::min<size_t>(out.options.size() - known, limits.options);
    if (!kept) continue;
    std::partial_sort(out.options.begin() + known, out.options.begin() + known + kept, out.options.end(), better);
    out.options.resize(known + kept);
    out.option_counts.push_back(static_cast<uint16_t>(kept));
    out.words.insert(out.words.end(), phrase.begin, phrase.begin + limits.longest);
  }
}

}  // namespace topicbtg
