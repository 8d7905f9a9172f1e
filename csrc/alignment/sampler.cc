#include "alignment/sampler.hh"

#include <algorithm>
#include <numeric>

namespace topicbtg {
namespace {

constexpr float kTranslationPrior = 0.001f;
constexpr float kShapePrior = 0.5f;  // on jumps and fertilities
constexpr float kNoneOdds = 0.2f;
// Names, numbers and code are often seen once, and then only their spelling can link them.
constexpr uint32_t kIdenticalCount = 2;

}  // namespace

Sampler::Sampler(const Grid& grid, bool generate_source, uint64_t seed, uint64_t chain)
    : grid_(grid),
      generate_source_(generate_source),
      given_(generate_source ? grid.target : grid.source),
      generated_(generate_source ? grid.source : grid.target),
      random_(seed, 2 * chain + generate_source),
      links_(generated_.offsets[grid.sentences]),
      pair_counts_(grid.pair_count),
      given_counts_(grid.vocabulary_size),
      none_counts_(grid.vocabulary_size) {
  for (uint32_t pair : grid.identical) pair_counts_[pair] = kIdenticalCount;
  std::vector<bool> seen(grid.vocabulary_size);
  for (int64_t s = 0; s < grid.sentences; ++s) {
    longest_ = std::max({longest_, given_.Length(s) + 1, generated_.Length(s) + 1});
    for (int j = 0; j < generated_.Length(s); ++j) seen[generated_.Words(s)[j]] = true;
  }
  smoothing_mass_ = kTranslationPrior * static_cast<float>(std::count(seen.begin(), seen.end(), true));
  fertility_.resize(longest_);
  next_link_.resize(longest_);
  scale_.resize(longest_);
  mass_.resize(longest_);
}

void Sampler::Sweep(AlignmentModel model, int64_t first, int64_t last, const uint32_t* pairs, uint8_t* votes,
                    float weight) {
  if (first == 0 && model >= kJumps) EstimateJumpsAndFertility();
  for (int64_t s = first, cell = 0; s < last; ++s) {
    if (model == kRandom) {
      LinkAtRandom(s, pairs + cell);
    } else {
      Resample(s, model, pairs + cell, votes ? votes + cell : nullptr, weight);
    }
    cell += given_.Length(s) * generated_.Length(s);
  }
}

void Sampler::LinkAtRandom(int64_t sentence, const uint32_t* cells) {
  const int n = given_.Length(sentence), m = generated_.Length(sentence);
  for (int j = 0; j < m; ++j) {
    const int i = static_cast<int>(random_.Below(n));
    links_[generated_.offsets[sentence] + j] = static_cast<int16_t>(i);
    ++pair_counts_[cells[generate_source_ ? j * n + i : i * m + j]];
    ++given_counts_[given_.Words(sentence)[i]];
  }
}

// Re-estimates the jump and fertility tables, once a sweep. Both come from so many links that updating them after every
// sample would change little.
void Sampler::EstimateJumpsAndFertility() {
  constexpr int kRow = kMostFertile + 1;
  std::vector<double> jumps(2 * longest_ + 1, kShapePrior);
  fertility_gain_.assign(size_t{grid_.vocabulary_size} * kRow, kShapePrior);
  for (int64_t s = 0; s < grid_.sentences; ++s) {
    const int n = given_.Length(s);
    std::fill_n(fertility_.begin(), n, 0);
    int previous = -1;
    for (int64_t at = generated_.offsets[s]; at < generated_.offsets[s + 1]; ++at) {
      if (links_[at] == kNone) continue;
      ++jumps[longest_ + links_[at] - previous];
      ++fertility_[previous = links_[at]];
    }
    ++jumps[longest_ + n - previous];
    for (int i = 0; i < n; ++i) {
      ++fertility_gain_[size_t{given_.Words(s)[i]} * kRow + std::min(fertility_[i], kMostFertile)];
    }
  }
  const double total = std::accumulate(jumps.begin(), jumps.end(), 0.0);
  jumps_.resize(jumps.size());
  for (size_t d = 0; d < jumps.size(); ++d) jumps_[d] = static_cast<float>(jumps[d] / total);
  for (size_t row = 0; row < fertility_gain_.size(); row += kRow) {
    float* gain = &fertility_gain_[row];
    for (int f = 0; f < kMostFertile; ++f) gain[f] = gain[f + 1] / gain[f];
    gain[kMostFertile] = 1e-6f;
  }
}

void Sampler::Resample(int64_t sentence, AlignmentModel model, const uint32_t* cells, uint8_t* votes, float weight) {
  const int n = given_.Length(sentence), m = generated_.Length(sentence);
  const uint32_t* given = given_.Words(sentence);
  const uint32_t* generated = generated_.Words(sentence);
  int16_t* links = &links_[generated_.offsets[sentence]];
  const int stride = generate_source_ ? 1 : m, generated_stride = generate_source_ ? n : 1;

  std::fill_n(fertility_.begin(), n, 0);
  for (int j = m - 1, next = n; j >= 0; --j) {
    next_link_[j] = next;
    if (links[j] != kNone) ++fertility_[next = links[j]];
  }
  const auto rescale = [&](int i) {
    scale_[i] = 1 / (static_cast<float>(given_counts_[given[i]]) + smoothing_mass_);
    if (model == kFertility) {
      scale_[i] *= fertility_gain_[size_t{given[i]} * (kMostFertile + 1) + std::min(fertility_[i], kMostFertile)];
    }
  };
  for (int i = 0; i < n; ++i) rescale(i);

  int previous = -1;
  for (int j = 0; j < m; ++j) {
    const int first_cell = j * generated_stride;
    const uint32_t* pairs = cells + first_cell;
    const auto count = [&](int link, int change) {
      if (link == kNone) {
        none_counts_[generated[j]] += change;
        none_total_ += change;
        return;
      }
      pair_counts_[pairs[link * stride]] += change;
      given_counts_[given[link]] += change;
      fertility_[link] += change;
      rescale(link);
    };
    count(links[j], -1);

    // Reading the count of a rare pair misses the cache, so prefetch those of the next word.
    if (j + 1 < m) {
      const uint32_t* ahead = pairs + generated_stride;
      for (int i = 0; i < n; ++i) __builtin_prefetch(&pair_counts_[ahead[i * stride]]);
    }
    float none = kNoneOdds * (static_cast<float>(none_counts_[generated[j]]) + kTranslationPrior) /
                 (static_cast<float>(none_total_) + smoothing_mass_);
    for (int i = 0; i < n; ++i) {
      mass_[i] = (static_cast<float>(pair_counts_[pairs[i * stride]]) + kTranslationPrior) * scale_[i];
    }
    if (model != kWords) {
      const float* jump = &jumps_[longest_];
      for (int i = 0; i < n; ++i) mass_[i] *= jump[i - previous] * jump[next_link_[j] - i];
      none *= jump[next_link_[j] - previous];
    }
    const float total = std::accumulate(mass_.begin(), mass_.begin() + n, none);
    if (votes) {
      const float share = weight / total;
      for (int i = 0; i < n; ++i) votes[first_cell + i * stride] += static_cast<uint8_t>(mass_[i] * share + 0.5f);
    }

    float draw = random_.Uniform() * total;
    int link = 0;
    while (link < n && (draw -= mass_[link]) >= 0) ++link;
    links[j] = link < n ? static_cast<int16_t>(previous = link) : kNone;
    count(links[j], +1);
  }
}

}  // namespace topicbtg
