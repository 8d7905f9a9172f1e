// A collapsed Gibbs sampler for word alignment in one direction, after Östling and Tiedemann (2016).
// Each "generated" word picks one "given" word or none, under sparse Dirichlet priors on translations.
//
// Sweep with kWords, then kJumps, then kFertility: each model starts from the sample of the one before.
#pragma once

#include <vector>

#include "alignment/grid.hh"
#include "common/random.hh"

namespace topicbtg {

enum AlignmentModel { kWords, kJumps, kFertility };

class Sampler {
 public:
  Sampler(const Grid& grid, bool generate_source, uint64_t seed, uint64_t chain);

  // Resamples every link. If `votes` is given, each cell's gains `weight` times the probability of its link.
  void Sweep(AlignmentModel model, uint8_t* votes, float weight);

 private:
  static constexpr int16_t kNone = -1;
  static constexpr int kMostFertile = 7;

  void EstimateJumpsAndFertility();
  void Resample(int64_t sentence, AlignmentModel model, uint8_t* votes, float weight);
  int64_t Cell(int64_t sentence, int given, int generated) const;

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
