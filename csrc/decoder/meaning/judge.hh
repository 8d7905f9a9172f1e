// Judges whether a phrase pair of the table keeps the meaning of its source words.
//
// Extraction lets a pair swallow the unlinked words beside it, so the table holds pairs such as "you cannot" ->
// "sie können" and "page (" -> "page". Call Begin for a source phrase, and then Of for each of its options.
#pragma once

#include "decoder/feature.hh"
#include "decoder/meaning/dictionary.hh"

namespace topicbtg::meaning {

struct Verdict {
  bool breaks_marks = false;   // it loses, adds or reorders a bracket, a quote or a protected word
  bool is_unfaithful = false;  // it changes a number or a name
  bool is_doubtful = false;    // it drops or invents a content word, on little evidence
  NegationChange negation = kNegationKept;
  uint32_t dropped = 0;  // a bit for each source content word that nothing in the target translates
};

class Judge {
 public:
  explicit Judge(const Resources& model)
      : dictionary(model), avoids_doubtful_(model.Get<uint8_t>("meaning.avoids_doubtful").Or(0, 0)) {}

  // `node` is the phrase's in the table's trie.
  void Begin(const Token* tokens, int width, uint64_t node);
  Verdict Of(const Option& option, Target phrase);
  // Whether the source phrase holds a negation that its translation must have.
  bool IsNegated() const { return is_negated_; }

  Dictionary dictionary;

 private:
  static constexpr int kWidest = 32;  // of the words that the bit sets can hold

  // How the words of a pair account for each other, as bit sets of positions.
  struct Coverage {
    uint32_t uncovered = 0;    // source content words with none of their senses in the target
    uint32_t unexplained = 0;  // target content words that are no usual translation of a source word
    uint32_t unattested = 0;   // those of them that no source word was seen with twice
  };

  Coverage Cover(Target phrase) const;
  bool KeepsMarks(Target phrase) const;
  bool KeepsProtectedWords(Target phrase) const;
  bool KeepsDigits(const Option& option, Target phrase, const Coverage& coverage);
  bool KeepsNames(const Option& option, Target phrase) const;
  bool InventsAWord(Target phrase, const Coverage& coverage) const;
  NegationChange NegationOf(const Option& option, Target phrase, const Coverage& coverage) const;
  bool IsNegation(int position) const;
  bool CarriesNegation(const Option& option, Target phrase, const Coverage& coverage) const;

  bool avoids_doubtful_;
  const Token* tokens_ = nullptr;
  int width_ = 0;
  Array<Option> options_;
  std::vector<const Entry*> entries_;
  std::string marks_, digits_, target_digits_;
  bool is_negated_ = false, can_be_negated_ = false, has_apostrophe_ = false, has_roles_ = false;
};

}  // namespace topicbtg::meaning
