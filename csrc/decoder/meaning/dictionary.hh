// What each source word can mean. The table stores no word links, so this is read from its one-word phrases.
#pragma once

#include <cmath>
#include <deque>
#include <vector>

#include "decoder/id_table.hh"
#include "decoder/meaning/words.hh"
#include "phrases/table.hh"

namespace topicbtg::meaning {

inline float Probability(uint16_t cost) { return std::exp(cost * (-1 / kCostsPerNat)); }

// A phrase of the target language.
struct Target {
  const uint32_t* words;
  int length;

  const uint32_t* begin() const { return words; }
  const uint32_t* end() const { return words + length; }
  bool Has(uint32_t word) const { return std::find(begin(), end(), word) != end(); }
};

// A target word that occurs in a source word's translations.
struct Sense {
  uint32_t word;
  uint32_t count;  // of those translations
  float direct;    // their probability given the source word
  float inverse;   // the source word's probability given this word alone
};

struct Entry {
  std::vector<Sense> senses;
  float firmness = 0;            // the probability of its likeliest content word; low if translators often rephrase it
  bool is_negation = false;     // it is mostly translated with a negation, as "impossible" may be
  bool can_be_negation = false;  // it sometimes is, as "missing" is by "not found"

  const Sense* Find(uint32_t word) const {
    const auto found = std::find_if(senses.begin(), senses.end(), [&](const Sense& each) { return each.word == word; });
    return found == senses.end() ? nullptr : &*found;
  }
};

class Dictionary {
 public:
  explicit Dictionary(const Resources& model);

  // The reference lasts until Forget. Throws std::out_of_range if the table is damaged.
  const Entry& Look(uint32_t word);
  // The node of a source phrase in the table's trie. If there is none, a number that has no options.
  uint64_t NodeOf(const uint32_t* words, int length) const;
  Array<Option> OptionsOf(uint64_t node) const;
  Target TargetOf(const Option& option) const { return {&target_text_[option.target], option.length}; }

  bool HasNegation(Target phrase) const;
  // Whether one of the options has this word together with a negation.
  bool IsSeenNegated(uint32_t word, Array<Option> options) const;
  // Whether one of the options is this one without its negation, which was then probably swallowed from outside.
  bool IsSeenWithoutNegation(const Option& negated, Array<Option> options) const;
  // The target language's commonest negation, or no words if none is known.
  Target UsualNegation() const { return {usual_negation_.data, static_cast<int>(usual_negation_.size)}; }

  void Forget();
  size_t Bytes() const { return bytes_; }

  const Words source, target;

 private:
  struct WordPair {
    uint32_t first, second;
  };

  Entry Read(uint32_t word) const;
  uint32_t CountBesideNegation(uint32_t word) const;

  Array<TrieNode> nodes_;
  Array<Option> options_;
  Array<uint32_t> target_text_, usual_negation_;
  Array<WordPair> negation_pairs_;  // negations of two words, for languages that are cut into letters; 0 is a phrase's start
  std::vector<uint32_t> source_negations_;

  IdTable ids_;
  std::deque<Entry> entries_;
  size_t bytes_ = 0;
};

}  // namespace topicbtg::meaning
