// Repairs a close match: keeps the translation of the words that it shares with the line, and replaces the rest.
//
// Each repair is one offer for the whole line. Several are made, with other words or places for what is new, and the
// decoder weighs them against each other and against the translations that it builds itself.
#pragma once

#include "decoder/meaning/dictionary.hh"
#include "recall/matches.hh"
#include "recall/offers.hh"

namespace topicbtg::recall {

class Repairer {
 public:
  explicit Repairer(const meaning::Dictionary& dictionary) : dictionary_(dictionary) {}

  // `offers` holds the line's recalled phrases, which may fill gaps. The repairs are appended.
  void Repair(const Line& line, const Pair& match, float similarity, std::vector<Gap> gaps, std::vector<Offer>& offers);

 private:
  // Some target words, with the sum of their phrases' costs.
  struct Filling {
    std::vector<uint32_t> words;
    float costs[kPhraseCosts];
    float learnt;

    float Badness() const { return costs[kDirect] + 0.5f * costs[kInverse] + 0.2f * (costs[kDirectLexical] + costs[kInverseLexical]) - learnt; }
    Filling Then(const Filling& next) const;
  };
  // What a gap puts before a target position of the match.
  struct Insertion {
    int place;
    Filling filling;
  };

  std::vector<Filling> Translate(const Line& line, Span span, Array<Offer> recalled) const;
  std::vector<Filling> Phrases(const Line& line, Span span, Array<Offer> recalled) const;

  const meaning::Dictionary& dictionary_;
};

}  // namespace topicbtg::recall
