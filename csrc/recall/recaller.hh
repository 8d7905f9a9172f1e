// Recalls, for each line of a document, what the learnt pairs and the training text say about it.
// One thread at a time may use a Recaller.
#pragma once

#include "decoder/options.hh"
#include "recall/aligner.hh"
#include "recall/phrases.hh"
#include "recall/repair.hh"
#include "recall/surprise.hh"

namespace topicbtg::recall {

// A line's closest pair. decoder/_recall.pyx mirrors this.
struct Closest {
  uint32_t pair, is_learnt;
  float similarity;  // 0 if nothing is close
};

// The arrays that decoder/document.py hands to the search. Word ids are the Recaller's.
struct Recalled {
  std::vector<ExtraOption> options;
  std::vector<uint32_t> words;
  std::vector<float> values;
  std::vector<FavouredBigram> bigrams;
  std::vector<Closest> closest;  // for each line
};

class Recaller {
 public:
  explicit Recaller(const Resources& model)
      : dictionary_(model), training_(model), phrases_(dictionary_, learnt), repairer_(dictionary_), learnt(dictionary_.source, dictionary_.target) {}

  // Each side's spellings are its words with a space between each two.
  std::vector<Link> AlignPair(Text source, std::string_view source_spellings, Text target, std::string_view target_spellings);
  std::vector<float> AlignStart(Text source, std::string_view source_spellings, Text target, std::string_view target_spellings);
  // Appends to `found`. `first` is where the line starts among its document's tokens.
  void Recall(const Line& line, uint32_t first, const Surprise& surprise, Recalled& found);

  bool IsSoundTrainingPair(uint32_t pair) { return training_[pair].IsSound() && !LooksMisaligned(training_[pair]); }

 private:
  bool LooksMisaligned(const Pair& pair);
  bool HidesATranslation(const Pair& pair, const Line& line) const;
  template <class Collection>
  void UseMatches(const Collection& pairs, bool is_learnt, const Line& line, Closest& closest);
  void Write(const Offer& offer, uint32_t first, Recalled& found) const;

  meaning::Dictionary dictionary_;
  TrainingPairs training_;
  Matcher matcher_;
  PhraseCollector phrases_;
  Repairer repairer_;
  std::vector<std::pair<Pair, float>> to_repair_;
  std::vector<Offer> offers_;

 public:
  LearntPairs learnt;
};

}  // namespace topicbtg::recall
