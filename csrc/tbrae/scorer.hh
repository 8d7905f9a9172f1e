// The two cosines of a phrase pair under a document's topics, split by how often each part changes:
//
//   once per phrase                  SourceHalf, TargetHalf   (no document needed: cache or store them)
//   once per document                Context
//   once per source phrase in it     Source
//   once per translation option      Cosines
//
// Every vector is width() floats, zero past the dimension, and needs no alignment. Outputs must not overlap
// inputs. All methods are thread-safe. A BRAE (no topics) is called in just the same way.
#pragma once

#include <cstdint>
#include <memory>

namespace topicbtg {

class TbraeScorer {
 public:
  static constexpr int kMaxDimension = 256;

  // Takes the fields of the Python TbraeParameters. The weights are copied; the word vectors are not, and
  // must outlive the scorer. The widest vector instructions that this processor has are used, up to
  // `max_lanes` floats. Throws std::invalid_argument for a size out of range.
  TbraeScorer(int dimension, int topics, int source_rows, int target_rows, const float* source_words,
              const float* target_words, const float* packed_weights, int max_lanes = 16);
  ~TbraeScorer();

  int width() const { return width_; }
  int topics() const { return topics_; }

  // The greedy autoencoder, then the phrase's half of equation 6. An id past the embedded rows, like an empty
  // phrase, counts as word 0. `out` is width() floats. Only a phrase of over 16 words may allocate.
  void SourceHalf(const uint32_t* words, int length, float* out) const;
  void TargetHalf(const uint32_t* words, int length, float* out) const;

  // The document's halves of equation 6, from topics() probabilities. `out` is 2 * width() floats.
  void Context(const float* source_topics, float* out) const;

  // The source phrase in both languages' spaces. `out` is 2 * width() floats.
  void Source(const float* source_half, const float* context, float* out) const;

  // out[0] is the cosine in the source space and out[1] that in the target space. Both are finite.
  void Cosines(const float* source, const float* target_half, const float* context, float out[2]) const;

 private:
  struct Model;

  int width_;
  int topics_;
  std::unique_ptr<const Model> model_;
};

}  // namespace topicbtg
