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

  // Equation 6 is tanh(a term from the phrase + a term from the document), and each term is called a half. These run
  // the greedy autoencoder and write the phrase's half: width() floats. A word id with no vector, like an empty phrase,
  // counts as word 0. Only a phrase of over 16 words may allocate.
  void SourceHalf(const uint32_t* words, int length, float* out) const;
  void TargetHalf(const uint32_t* words, int length, float* out) const;
  // Starts to load the word vectors that TargetHalf will read.
  void PrefetchTarget(const uint32_t* words, int length) const;

  // Writes the document's half for each language, from topics() probabilities. `out` is 2 * width() floats.
  void Context(const float* source_topics, float* out) const;

  // Writes the source phrase's embedding in both languages' spaces. `out` is 2 * width() floats.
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
