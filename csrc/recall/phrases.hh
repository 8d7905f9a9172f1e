// Extracts phrase pairs for one line from the recalled pairs that share words with it.
//
// Nothing is extracted when a pair is learnt. A line instead samples the newest places of each of its words and word
// pairs, as a suffix array would, and adds every phrase that it shares with its closest matches.
#pragma once

#include <unordered_map>

#include "decoder/id_table.hh"
#include "recall/changes.hh"
#include "recall/collections.hh"
#include "recall/offers.hh"

namespace topicbtg::recall {

class PhraseCollector {
 public:
  PhraseCollector(meaning::Dictionary& dictionary, const LearntPairs& learnt) : dictionary_(dictionary), learnt_(learnt) {}

  void Begin(const Line& line);
  void AddSamples();
  void AddMatch(const Pair& pair, float similarity, bool is_learnt);
  // Whether the line holds a whole learnt pair that this pair translates otherwise. Call it after AddSamples.
  bool IsOverruled(const Pair& pair) const;
  // Appends the best few translations of each span.
  void End(std::vector<Offer>& offers);

  std::vector<Bigram> bigrams;

 private:
  static constexpr int kWidest = 10;

  struct Found {
    Span span;
    Text words;
    int unlinked_source, unlinked_target;
    float weight, count;  // of its samples; newer ones weigh more
    float orientations[2][kOrientations];
    float like_learnt, like_training;
    bool is_newest, is_whole, is_sole_change;
  };
  struct Samples {
    float weight = 0;
    int count = 0;
    std::vector<uint32_t> translated;  // the pairs among them that gave a phrase, newest first
  };

  // Calls use(found) for each translation that the pair gives the span of the line, which starts at `at` in its source.
  template <class Use>
  void Extract(const Pair& pair, const Linked& linked, Span span, int at, Use use);
  Found* Enter(Span span, Text words);
  bool IsSoleChange(uint32_t pair, Span source, Span target);
  void AddSample(uint32_t pair, int begin, int at, Span widths);
  void AddWhole(const Pair& pair, Span span);
  // Calls use(bigram) for those inside the target span, and for the two across its edges.
  template <class Use>
  void AddBigrams(const Pair& pair, Span target, Use use);
  // Whether each of these learnt pairs has the target word, in some form.
  bool AllHold(const std::vector<uint32_t>& pairs, uint32_t word) const;
  Samples& SamplesOf(Span span) { return samples_[span.begin * kWidest + std::min(span.size(), kWidest) - 1]; }

  meaning::Dictionary& dictionary_;
  const LearntPairs& learnt_;
  std::unordered_map<uint32_t, Changes> changes_;  // a cache, by learnt pair
  Line line_{};
  std::vector<Found> found_;
  std::vector<Samples> samples_;
  IdTable found_ids_, bigram_ids_;
};

}  // namespace topicbtg::recall
