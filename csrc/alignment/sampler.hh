// A collapsed Gibbs sampler for word alignment in one direction, after Östling and Tiedemann (2016).
// Each "generated" word picks one "given" word or none, under sparse Dirichlet priors on translations.
//
// Sweep once with kRandom, then with kWords, kJumps and kFertility: each model starts from the sample of the one
// before. A sweep goes through all the sentences in order, a block at a time.
#pragma once

#include <vector>

#include "alignment/grid.hh"
#include "common/random.hh"

namespace topicbtg {

// kWords is IBM Model 1, kJumps adds an HMM over link positions, and kFertility adds each word's number of links.
enum AlignmentModel { kRandom, kWords, kJumps, kFertility };

class Sampler {
 public:
  Sampler(const Grid& grid, bool generate_source, uint64_t seed, uint64_t chain);

  // Resamples the links of the sentences from `first` to before `last`. `pairs` holds their cells' pair numbers. If
  // `votes` is given, each cell's vote grows by `weight` times the probability of its link.
  void Sweep(AlignmentModel model, int64_t first, int64_t last, const uint32_t* pairs, uint8_t* votes, float weight);

 private:
  static constexpr int16_t kNone = -1;
  static constexpr int kMostFertile = 7;

  void EstimateJumpsAndFertility();
  void LinkAtRandom(int64_t sentence, const uint32_t* cells);
  void Resample(int64_t sentence, AlignmentModel model, const uint32_t* cells, uint8_t* votes, float weight);

  const Grid& grid_;
  const bool generate_source_;
  const Sentences given_, generated_;
  Random random_;
  int longest_ = 0;
  float smoothing_mass_ = 0;

  std::vector<int16_t> links_;
  std::vector<uint32_t> pair_counts_, given_counts_, none_counts_;
  uint32_t none_total_ = 0;
  std::vector<float> jumps_;           // probability by distance + longest_
  std::vector<float> fertility_gain_;  // by word and fertility f: p(f + 1) / p(f)

  std::vector<int> fertility_, next_link_;
  std::vector<float> scale_, mass_;
};

}  // namespace topicbtg
