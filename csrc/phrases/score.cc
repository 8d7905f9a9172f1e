#include "phrases/score.hh"

namespace topicbtg {
namespace {

// How many pseudo-occurrences with the corpus's average orientations each pair is given.
constexpr double kOrientationPrior = 2;

struct Phrase {
  Phrase(const PhraseSide& side, uint32_t ngram)
      : side(side), begin(side.text + side.positions[ngram]), end(begin + side.Length(ngram)) {}

  // Whether each of its words of this kind stands as often in the other phrase.
  bool CopiedInto(const Phrase& other, WordKind kind) const {
    return std::all_of(begin, end, [&](uint32_t word) {
      return side.kinds[word] != kind ||
             std::count(begin, end, word) == std::count(other.begin, other.end, side.twins[word]);
    });
  }

  const PhraseSide& side;
  const uint32_t *begin, *end;
};

// No pair may change a literal. A number may change, as in dates and units, but only in a longer phrase
// that recurs: the rest are slips of the aligner.
bool Faithful(const Phrase& source, const Phrase& target, uint32_t count) {
  if (!source.CopiedInto(target, kLiteral) || !target.CopiedInto(source, kLiteral)) return false;
  return (count > 1 && source.end - source.begin > 1) || source.CopiedInto(target, kNumber);
}

class Scorer {
 public:
  Scorer(PairCounts pairs, const PhraseSide& source, const PhraseSide& target)
      : source_(source), target_(target), distinct_(static_cast<double>(pairs.end - pairs.begin)) {
    double with_count[5] = {1, 1, 1, 1, 1}, total = kOrientations;
    for (const PairCount* pair = pairs.begin; pair != pairs.end; ++pair) {
      if (pair->count < 5) ++with_count[pair->count];
      total += pair->count;
      for (int side = 0; side < 2; ++side) {
        for (int o = 0; o < kOrientations; ++o) orientation_shares_[side][o] += Occurrences(*pair, side, o);
      }
    }
    for (auto& side : orientation_shares_) {
      for (double& share : side) share = (share + 1) / total;
    }
    const double y = with_count[1] / (with_count[1] + 2 * with_count[2]);
    for (int c = 1; c <= 3; ++c) {
      discounts_[c] = std::clamp(c - (c + 1) * y * with_count[c + 1] / with_count[c], 0.1, c - 0.05);
    }
  }

  Option Score(const PairCount& pair) const {
    Option option{};
    option.target = target_.positions[pair.target];
    option.length = static_cast<uint8_t>(target_.Length(pair.target));
    option.count = static_cast<uint8_t>(std::min(pair.count, 255u));
    const double count = pair.count, source_count = source_.counts[pair.source],
                 target_count = target_.counts[pair.target];
    option.costs[kDirect] = ToCost(std::log(source_count / count));
    option.costs[kInverse] = ToCost(std::log(target_count / count));
    option.costs[kDirectLexical] = pair.lexical[0];
    option.costs[kInverseLexical] = pair.lexical[1];
    // Kneser-Ney smoothing (Foster, Kuhn and Johnson 2006). The back-off term is the same in both directions.
    const double smoothed = count - discounts_[std::min(pair.count, 3u)] +
                            discounts_[1] * source_.partners[pair.source] * target_.partners[pair.target] / distinct_;
    option.costs[kDirectSmoothed] = ToCost(std::log(source_count / smoothed));
    option.costs[kInverseSmoothed] = ToCost(std::log(target_count / smoothed));
    for (int side = 0; side < 2; ++side) {
      for (int o = 0; o < kOrientations; ++o) {
        const double share = (Occurrences(pair, side, o) + kOrientationPrior * orientation_shares_[side][o]) /
                             (count + kOrientationPrior);
        option.orientation[side][o] =
            static_cast<uint8_t>(std::min(0.5 - kOrientationCostsPerNat * std::log(share), 255.0));
      }
    }
    return option;
  }

 private:
  static uint32_t Occurrences(const PairCount& pair, int side, int orientation) {
    if (orientation == kMonotone) return pair.monotone[side];
    return orientation == kSwapped ? pair.swapped[side] : pair.count - pair.monotone[side] - pair.swapped[side];
  }

  const PhraseSide &source_, &target_;
  const double distinct_;
  double discounts_[4] = {};
  double orientation_shares_[2][kOrientations] = {};
};

// The table is cut before any weights are tuned. The direct probability leads, because it alone reflects how
// common the target phrase is, which the language model will reward.
int RankingCost(const Option& option) {
  return 4 * option.costs[kDirectSmoothed] + option.costs[kInverseSmoothed] + option.costs[kDirectLexical] +
         option.costs[kInverseLexical];
}

}  // namespace

void ScorePairs(PairCounts pairs, const PhraseSide& source, const PhraseSide& target, TableLimits limits,
                std::vector<Option>& options, std::vector<uint32_t>& sources) {
  const Scorer scorer(pairs, source, target);
  for (const PairCount* pair = pairs.begin; pair != pairs.end;) {
    const uint32_t ngram = pair->source;
    const Phrase phrase(source, ngram);
    const bool wanted = source.counts[ngram] > 1 || phrase.end - phrase.begin <= limits.singleton_length;
    const size_t first = options.size();
    for (; pair != pairs.end && pair->source == ngram; ++pair) {
      if (wanted && Faithful(phrase, Phrase(target, pair->target), pair->count)) options.push_back(scorer.Score(*pair));
    }
    std::stable_sort(options.begin() + first, options.end(),
                     [](const Option& a, const Option& b) { return RankingCost(a) < RankingCost(b); });
    options.resize(std::min(options.size(), first + limits.options));
    sources.resize(options.size(), ngram);
  }
}

}  // namespace topicbtg
