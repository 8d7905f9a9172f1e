// What recall offers the decoder for a line: translations of its spans, and pairs of target words to favour.
#pragma once

#include <vector>

#include "phrases/table.hh"
#include "recall/pair.hh"

namespace topicbtg::recall {

// The features of an offer. topicbtg/decoder/systems.py names them, in this order.
enum Value {
  kLearnt, kLearntPhrases, kNewest, kWhole, kLikeLearnt, kLikeTraining, kRepaired, kRepairs, kNewWords, kLearntRare,
  kChangedTerms, kTaught, kValues
};

// What a word of a line may become. topicbtg/learning/index.py mirrors this.
enum Freedom : uint8_t { kFree, kMayBeCopied, kMustBeCopied, kHasItsTranslation };

// A line to recall for. Words that no collection has are numbered apart from those that one has.
struct Line {
  Text words;
  // Each word's spelling as a target word, or 0 if it is not to be copied. For a word that has its translation, this
  // is the translation's first word, which stands for all of it until the line is written.
  const uint32_t* copies;
  const Freedom* freedoms;

  int Length() const { return static_cast<int>(words.size); }

  bool Has(Span span, Freedom freedom) const { return std::count(freedoms + span.begin, freedoms + span.end, freedom); }

  // Whether these target words have each of the span's numbers, placeholders and terms as often as it does.
  bool IsCopiedIn(Span span, Text target) const {
    for (int at = span.begin; at < span.end; ++at) {
      if (freedoms[at] >= kMustBeCopied && std::count(copies + span.begin, copies + span.end, copies[at]) !=
                                               std::count(target.begin(), target.end(), copies[at])) {
        return false;
      }
    }
    return true;
  }

  // Whether a phrase pair can translate the span. Only a repair can cover a term, since it knows where to put it.
  bool Allows(Span span, Text target) const { return !Has(span, kHasItsTranslation) && IsCopiedIn(span, target); }
};

struct Offer {
  Span span;
  std::vector<uint32_t> words;
  float costs[kPhraseCosts];
  float orientations[2][kOrientations];  // how often each was seen
  float count;
  float values[kValues];
  bool is_sole_change = false;  // a correction changed this term and little else
};

// Two target words in a row. 0 stands for the sentence's start or end.
struct Bigram {
  uint32_t first, second;
  bool is_learnt = false;
  int samples = 0;    // of the learnt pairs, how many have it beside the translation of one of the line's words
  float recency = 0;  // of the newest of those: 1 for the last pair that was learnt, and falling towards 0
  float similar = 0;  // how close the closest match that has it is
};

}  // namespace topicbtg::recall
