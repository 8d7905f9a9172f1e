// Finds the words of a sentence pair that the phrase table would not have translated as the pair does.
//
// A post-editor who replaces one term leaves a pair with one such word on each side. A free translation has many.
#pragma once

#include <string_view>
#include <vector>

#include "decoder/meaning/dictionary.hh"
#include "recall/pair.hh"

namespace topicbtg::recall {

// The least probability of a word's usual translations.
constexpr float kUsual = 0.02f;

// One sentence of a pair. A word that the model does not know has the id 0.
struct Side {
  Text ids;
  std::vector<std::string_view> spellings;

  int Length() const { return static_cast<int>(ids.size); }
};

// Whether `word` may be another form of `known`, or a compound of it.
bool IsRelated(std::string_view word, std::string_view known);

struct Changes {
  Changes(meaning::Dictionary& dictionary, const Side& source, const Side& target);

  // Whether these spans hold a changed term and its new translation, and the rest of the pair is as usual.
  bool IsOnlyChange(Span source, Span target) const;

  Positions lost;    // well-known content words of the source whose usual translations are all missing
  Positions gained;  // content words of the target that are no usual translation of any source word
  Positions kept;    // content words of the source that have a usual translation, or are copied
  int unfamiliar = 0;  // the source's other content words, each of which may account for a gained word
};

}  // namespace topicbtg::recall
