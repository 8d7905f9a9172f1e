// What recall offers the decoder for a line: translations of its spans, and pairs of target words to favour.
#pragma once

#include <vector>

#include "phrases/table.hh"
#include "recall/pair.hh"

namespace topicbtg::recall {

// The features of an offer. topicbtg/learning/features.py names and explains them, in this order.
enum Value { kLearnt, kLearntPhrases, kNewest, kWhole, kLikeLearnt, kLikeTraining, kRepaired, kRepairs, kNewWords, kValues };

// What a word of a line may become. topicbtg/learning/recaller.py mirrors this.
enum Freedom : uint8_t { kFree, kMayBeCopied, kMustBeCopied, kHasItsTranslation };

// A line to recall for. Words that no collection has are numbered apart from those that one has.
struct Line {
  Text words;
  const uint32_t* copies;  // each word's spelling as a target word, or 0 if it is not to be copied
  const Freedom* freedoms;

  int Length() const { return static_cast<int>(words.size); }

  // Whether these target words can stand for the span: they copy its numbers and placeholders, and it holds no term.
  bool Allows(Span span, Text target) const {
    for (int at = span.begin; at < span.end; ++at) {
      if (freedoms[at] == kHasItsTranslation) return false;
      if (freedoms[at] == kMustBeCopied && std::count(copies + span.begin, copies + span.end, copies[at]) !=
                                               std::count(target.begin(), target.end(), copies[at])) {
        return false;
      }
    }
    return true;
  }
};

struct Offer {
  Span span;
  std::vector<uint32_t> words;
  float costs[kPhraseCosts];
  float orientations[2][kOrientations];  // how often each was seen
  float count;
  float values[kValues];
};

// Two target words in a row. 0 stands for the sentence's start or end.
struct Bigram {
  uint32_t first, second;
  float learnt, similar;  // 1 if a learnt pair has it; how close the closest match that has it is
};

}  // namespace topicbtg::recall
