// KenLM's chart scoring behind one interface for all its binary formats. A call scores a whole phrase or a whole
// join, so the dispatch is paid once for several look-ups. Scores are base-10 logarithms.
#pragma once

#include <memory>
#include <string>

#include "lm/state.hh"

namespace topicbtg {

using lm::ngram::ChartState;

class NgramModel {
 public:
  // Maps a binary file. Throws if it is not one, or is cut short.
  static std::unique_ptr<NgramModel> Load(const std::string& path);
  virtual ~NgramModel() = default;

  virtual uint32_t Index(const std::string& word) const = 0;
  virtual uint32_t VocabularySize() const = 0;
  virtual int Order() const = 0;

  virtual float Score(const uint32_t* words, int length, ChartState& out) const = 0;
  // What the score changes by when the two fragments are put side by side.
  virtual float Join(const ChartState& left, const ChartState& right, ChartState& out) const = 0;
  // These two start to load the n-grams that Score and Join will look up, so that the waits for memory overlap.
  // They do nothing for KenLM's own formats, which hide their tables.
  virtual void PrefetchScore(const uint32_t* words, int length) const = 0;
  virtual void PrefetchJoin(const lm::ngram::Right& before, const lm::ngram::Left& after) const = 0;
  virtual void BeginSentence(ChartState& out) const = 0;
  virtual float EndSentence(ChartState& out) const = 0;
};

bool IsBinaryModel(const std::string& path);
void BuildBinaryModel(const std::string& arpa_path, const std::string& binary_path);

}  // namespace topicbtg
