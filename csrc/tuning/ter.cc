#include "tuning/ter.hh"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <vector>

namespace topicbtg {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr int kLongestBlock = 10;
constexpr int kFarthestMove = 50;
constexpr int kBandHalfWidth = 25;
constexpr int kMoveBudget = 1000;  // moves tried for one pair of sentences, over all passes
constexpr int kUnreachable = std::numeric_limits<int>::max() / 2;

// One cheapest way to edit a hypothesis into the reference.
struct Alignment {
  std::vector<bool> hypothesis_matched, reference_matched;
  std::vector<int> consumed;  // [j]: hypothesis words used up when j reference words have been made
};

// Levenshtein distance within a band around the diagonal, for hypotheses of one length.
class BandedDistance {
 public:
  BandedDistance(int rows, const Words& reference) : reference_(reference) {
    const int columns = reference.size();
    const double slope = rows ? double(columns) / rows : 1;
    // On a steep diagonal the bands of adjacent rows must still overlap.
    const int half_width =
        slope / 2 > kBandHalfWidth ? std::ceil(slope / 2 + kBandHalfWidth) : kBandHalfWidth;
    for (int i = 0; i <= rows; ++i) {
      const int centre = i * slope;
      const int first = std::max(0, centre - half_width);
      const int last = i == 0 || i == rows ? columns + 1 : std::min(columns + 1, centre + half_width);
      bands_.push_back({first, last, costs_.size()});
      costs_.resize(costs_.size() + (last - first));
    }
    for (int j = 0; j <= columns; ++j) costs_[j] = j;
  }

  int Measure(const Words& hypothesis) {
    for (int i = 1; i < int(bands_.size()); ++i) {
      const Band band = bands_[i];
      int previous = kUnreachable;
      for (int j = band.first; j < band.last; ++j) {
        previous = std::min({Diagonal(hypothesis, i, j), Cost(i - 1, j) + 1, previous + 1});
        costs_[band.offset + (j - band.first)] = previous;
      }
    }
    return costs_.back();
  }

  // For the hypothesis measured last. Ties go to pairing two words, then to dropping a hypothesis word.
  Alignment Align(const Words& hypothesis) const {
    int i = hypothesis.size(), j = reference_.size();
    Alignment alignment{std::vector<bool>(i), std::vector<bool>(j), std::vector<int>(j + 1)};
    while (i > 0 && j > 0) {
      if (Cost(i, j) == Diagonal(hypothesis, i, j)) {
        alignment.consumed[j--] = i--;
        alignment.hypothesis_matched[i] = alignment.reference_matched[j] = hypothesis[i] == reference_[j];
      } else if (Cost(i, j) == Cost(i - 1, j) + 1) {
        --i;
      } else {
        alignment.consumed[j--] = i;
      }
    }
    return alignment;
  }

 private:
  struct Band {
    int first, last;
    std::size_t offset;
  };

  int Cost(int i, int j) const {
    const Band& band = bands_[i];
    return j >= band.first && j < band.last ? costs_[band.offset + (j - band.first)] : kUnreachable;
  }

  int Diagonal(const Words& hypothesis, int i, int j) const {
    return j ? Cost(i - 1, j - 1) + (hypothesis[i - 1] != reference_[j - 1]) : kUnreachable;
  }

  const Words& reference_;
  std::vector<Band> bands_;
  std::vector<int> costs_;
};

struct Move {
  int first = 0, length = 0, destination = 0;
  int saving = 0;

  auto Rank() const { return std::tuple(saving, length, -first, -destination); }

  void Apply(Words& words) const {
    const auto block = words.begin() + first, block_end = block + length;
    if (destination < first) {
      std::rotate(words.begin() + destination, block, block_end);
    } else {
      // A destination within the block, or at its end, is counted with the block taken out.
      const int end = destination > first + length ? destination : destination + length;
      std::rotate(block, block_end, words.begin() + std::min<int>(end, words.size()));
    }
  }
};

// Tries each block that occurs in the reference and is misplaced on both sides, at each place near that
// occurrence. Every try is taken from `budget`.
Move BestMove(const Words& hypothesis, const Words& reference, BandedDistance& distance, int& budget) {
  const int rows = hypothesis.size(), columns = reference.size();
  const int before = distance.Measure(hypothesis);
  const Alignment alignment = distance.Align(hypothesis);
  Move best;
  Words moved;
  for (int i = 0; i < rows; ++i) {
    for (int j = std::max(0, i - kFarthestMove); j < std::min(columns, i + kFarthestMove + 1); ++j) {
      const int longest = std::min({kLongestBlock, rows - i, columns - j});
      const int partner = alignment.consumed[j + 1] - 1;
      bool block_is_placed = true, target_is_filled = true;
      for (int n = 0; n < longest && hypothesis[i + n] == reference[j + n]; ++n) {
        block_is_placed &= alignment.hypothesis_matched[i + n];
        target_is_filled &= alignment.reference_matched[j + n];
        if (block_is_placed || target_is_filled || (partner >= i && partner <= i + n)) continue;
        for (int k = j; k <= j + n + 1; ++k) {
          if (k > j && alignment.consumed[k] == alignment.consumed[k - 1]) continue;
          if (--budget == 0) return {};
          Move move{i, n + 1, alignment.consumed[k]};
          move.Apply(moved = hypothesis);
          move.saving = before - distance.Measure(moved);
          if (move.Rank() > best.Rank()) best = move;
        }
      }
    }
  }
  return best;
}

int CountEdits(Words hypothesis, const Words& reference) {
  BandedDistance distance(hypothesis.size(), reference);
  for (int moves = 0, budget = kMoveBudget;; ++moves) {
    const Move move = BestMove(hypothesis, reference, distance, budget);
    if (move.saving <= 0) return moves + distance.Measure(hypothesis);
    move.Apply(hypothesis);
  }
}

Words Sequence(const SequencesByLine& all, std::int64_t index) {
  return Words(all.words + all.word_offsets[index], all.words + all.word_offsets[index + 1]);
}

}  // namespace

void CountTer(const SequencesByLine& candidates, const SequencesByLine& references, std::int32_t* rows) {
  for (std::size_t line = 0; line < candidates.lines; ++line) {
    const auto first = references.line_offsets[line], last = references.line_offsets[line + 1];
    for (auto c = candidates.line_offsets[line]; c < candidates.line_offsets[line + 1]; ++c) {
      std::int32_t edits = kUnreachable;
      for (auto r = first; r < last; ++r) {
        edits = std::min(edits, CountEdits(Sequence(candidates, c), Sequence(references, r)));
      }
      rows[c * kTerWidth] = edits * (last - first);
      rows[c * kTerWidth + 1] = references.word_offsets[last] - references.word_offsets[first];
    }
  }
}

}  // namespace topicbtg
