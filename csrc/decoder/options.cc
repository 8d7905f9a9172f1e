#include "decoder/options.hh"

#include <functional>

namespace topicbtg {
namespace {

void Require(bool sound) {
  if (!sound) throw std::out_of_range("the phrase table points outside itself");
}

bool ChangesNegation(const Phrase& phrase) { return phrase.negation == kNegationDropped || phrase.negation == kNegationAdded; }

ScoredPhrase ScoreAlone(const Phrase& phrase, Features& features) {
  ScoredPhrase scored{phrase, 0, {}, {}};
  ScoreSum sum{0};
  features.ScorePhrase(phrase, scored.state, sum);
  scored.score = sum.score;
  return scored;
}

}  // namespace

Options::Options(const Resources& model, int limit, float threshold, bool keeps_meaning)
    : nodes_(model.Get<TrieNode>("phrases.nodes")),
      options_(model.Get<Option>("phrases.options")),
      target_text_(model.Get<uint32_t>("phrases.target_text")),
      limit_(limit),
      threshold_(threshold),
      keeps_meaning_(keeps_meaning) {
  if (keeps_meaning || model.Has("meaning.source_kinds")) judge_.emplace(model);
}

void Options::Forget() {
  source_ids_.Clear();
  sources_.clear();
  phrases_.clear();
  negated_.clear();
  if (judge_) judge_->dictionary.Forget();
}

size_t Options::Bytes() const {
  const size_t senses = judge_ ? judge_->dictionary.Bytes() : 0;
  return phrases_.size() * sizeof(ScoredPhrase) + sources_.size() * 4 * sizeof(Source) + senses;
}

void Options::BeginDocument(const Resources& document) {
  document_ = document.Get<Token>("tokens").data;
  extras_ = document.Get<ExtraOption>("extra.records");
  extra_words_ = document.Get<uint32_t>("extra.words");
}

void Options::Collect(Sentence sentence, bool strict, Features& features) {
  sentence_ = sentence;
  strict_ = strict;
  by_begin_.resize(sentence.length);
  spans_.clear();
  const uint32_t first = static_cast<uint32_t>(sentence.tokens - document_);
  const auto is_earlier = [&](const ExtraOption& each) { return each.start < first; };
  Range extras;  // those that start at `begin`
  extras.end = static_cast<uint32_t>(std::partition_point(extras_.data, extras_.data + extras_.size, is_earlier) - extras_.data);
  for (int begin = 0; begin < sentence.length; ++begin) {
    int widest = 1;
    for (extras.begin = extras.end; extras.end < extras_.size && extras_[extras.end].start == first + begin; ++extras.end) {
      widest = std::max<int>(widest, extras_[extras.end].width);
    }
    by_begin_[begin].begin = static_cast<uint32_t>(spans_.size());
    Source source{kRoot, {}, strict};
    for (int width = 1; begin + width <= sentence.length; ++width) {
      const Token& token = sentence.tokens[begin + width - 1];
      // A longer phrase may cover protected text, since the judge makes sure that it is copied.
      const bool is_closed = source.node == kAbsent || (token.is_fixed && !(keeps_meaning_ && token.role == kProtected));
      source = is_closed ? Source{kAbsent, {}} : Extend(source, sentence.tokens + begin, width, features);
      if (width == 1 && token.is_fixed) source.phrases = {};
      if (source.node == kAbsent && width > widest) break;
      if (width == 1 && !source.phrases.size() && !token.is_fixed) source.phrases = Copy(token, features);
      spans_.push_back(extras.size() ? WithExtras(source, extras, sentence.tokens + begin, width, features) : source.phrases);
    }
    by_begin_[begin].end = static_cast<uint32_t>(spans_.size());
  }
}

// The phrase of these tokens, which is `shorter` and one more word.
Options::Source Options::Extend(const Source& shorter, const Token* tokens, int width, Features& features) {
  const Token& last = tokens[width - 1];
  const uint64_t key = Mix(Mix(shorter.key + 1) ^ last.word ^ uint64_t{keeps_meaning_ ? last.role : kPlain} << 32);
  const auto [id, is_new] = source_ids_.Insert(key, static_cast<uint32_t>(sources_.size()));
  if (is_new) {
    // The entry stands before anything can throw, so that the ids stay in step.
    sources_.push_back({kAbsent, {}});
    const uint64_t child = Child(shorter.node, last.word);
    if (child != kAbsent) sources_[id] = {child, Score(child, tokens, width, features), key};
  }
  return sources_[id];
}

uint64_t Options::Child(uint64_t node, uint32_t word) const {
  if (node == kRoot) {
    Require(size_t{word} + 1 < nodes_.size);
    return word;
  }
  const uint64_t first = nodes_[node].children, last = nodes_[node + 1].children;
  Require(first <= last && last < nodes_.size);
  const TrieNode* child = std::partition_point(nodes_.data + first, nodes_.data + last,
                                               [&](const TrieNode& each) { return each.word < word; });
  return child != nodes_.data + last && child->word == word ? static_cast<uint64_t>(child - nodes_.data) : kAbsent;
}

Range Options::Score(uint64_t node, const Token* tokens, int width, Features& features) {
  const uint64_t first = nodes_[node].options, last = first + nodes_[node].option_count;
  Require(last <= options_.size);
  for (uint64_t i = first; i < last; ++i) {
    Require(options_[i].length && options_[i].target + options_[i].length <= target_text_.size);
    __builtin_prefetch(&target_text_[options_[i].target]);
  }
  allowed_.clear();
  for (uint64_t i = first; i < last; ++i) allowed_.push_back({&options_[i], nullptr, &target_text_[options_[i].target], options_[i].length});
  if (keeps_meaning_ && first < last) KeepFaithful(node, tokens, width);
  scratch_.clear();
  order_.clear();
  for (const Phrase& phrase : allowed_) {
    order_.emplace_back(0, static_cast<uint32_t>(scratch_.size()));
    order_.back().first = -scratch_.emplace_back(ScoreAlone(phrase, features)).score;
  }
  std::stable_sort(order_.begin(), order_.end());

  Range kept{static_cast<uint32_t>(phrases_.size()), static_cast<uint32_t>(phrases_.size())};
  for (const auto& [cost, index] : order_) {
    if (static_cast<int>(kept.size()) == limit_ || cost > order_[0].first + threshold_) break;
    phrases_.push_back(scratch_[index]);
    ++kept.end;
  }
  return kept;
}

// Leaves in `allowed_` the options that keep the meaning. A single word that is left with none is copied. If it has
// no copy, it keeps the options that do the least harm.
void Options::KeepFaithful(uint64_t node, const Token* tokens, int width) {
  enum Harm { kNone, kUnfaithful, kDoubtful, kBreaksMarks };
  // A word such as "vingt" may become digits on little evidence, since a copy of it would be no better.
  const bool is_plain = tokens->role == kPlain || tokens->role == kNegativeWord;
  const Harm worst = width > 1 ? kNone : !tokens->copy ? kBreaksMarks : is_plain ? kUnfaithful : kNone;
  judge_->Begin(tokens, width, node);
  spare_.swap(allowed_);
  allowed_.clear();
  for (int harm = kNone; allowed_.empty() && harm <= worst; ++harm) {
    for (Phrase phrase : spare_) {
      const meaning::Verdict verdict = judge_->Of(*phrase.option, {phrase.words, phrase.length});
      phrase.negation = verdict.negation;
      const Harm own = verdict.breaks_marks ? kBreaksMarks : verdict.is_unfaithful ? kUnfaithful : verdict.is_doubtful ? kDoubtful : kNone;
      if (own <= harm) allowed_.push_back(phrase);
    }
  }
  if (strict_) {
    const auto rest = std::stable_partition(allowed_.begin(), allowed_.end(), std::not_fn(ChangesNegation));
    if (rest == allowed_.begin()) {
      SupplyNegation(width > 1 || tokens->copy);
    } else {
      allowed_.erase(rest, allowed_.end());
    }
  }
}

// For a phrase whose every translation changes the negation. One that lacks it gets the usual one, before or after it.
// One that adds it gives way to shorter phrases, or to the word's copy.
void Options::SupplyNegation(bool has_another_way) {
  const meaning::Target negation = judge_->dictionary.UsualNegation();
  spare_.swap(allowed_);
  allowed_.clear();
  for (Phrase phrase : spare_) {
    const bool lacks_it = std::exchange(phrase.negation, kNegationKept) == kNegationDropped;
    if (!lacks_it || phrase.length + negation.length > UINT8_MAX) {
      if (!has_another_way) allowed_.push_back(phrase);
      continue;
    }
    for (const int at : {0, phrase.length}) {
      std::vector<uint32_t>& words = negated_.emplace_back(phrase.words, phrase.words + phrase.length);
      words.insert(words.begin() + at, negation.begin(), negation.end());
      allowed_.push_back({phrase.option, nullptr, words.data(), static_cast<int>(words.size())});
    }
  }
}

meaning::Verdict Options::Review(const Phrase& phrase, int begin, int end) {
  if (!judge_) return {};
  if (phrase.extra >= 0) return {false, false, false, phrase.negation};
  uint64_t node = kRoot;
  for (int at = begin; at < end && node != kAbsent; ++at) node = Child(node, sentence_.tokens[at].word);
  judge_->Begin(sentence_.tokens + begin, end - begin, node);
  if (phrase.option) return judge_->Of(*phrase.option, {phrase.words, phrase.length});
  meaning::Verdict copied;
  if (judge_->IsNegated()) copied.negation = kNegationDropped;
  return copied;
}

// The table's entry with this phrase's words, if the node has one.
const Option* Options::Find(uint64_t node, const Phrase& phrase) const {
  if (node == kAbsent) return nullptr;
  const Option* first = options_.data + nodes_[node].options;  // Score has checked these
  for (const Option* option = first; option < first + nodes_[node].option_count; ++option) {
    const uint32_t* words = &target_text_[option->target];
    if (std::equal(words, words + option->length, phrase.words, phrase.words + phrase.length)) return option;
  }
  return nullptr;
}

// Nothing refers to a copy or an extra option after its sentence, so these may point into the document.
Range Options::Copy(const Token& token, Features& features) {
  Phrase copy{nullptr, &token, &token.copy, 1};
  // A negation that is left in the source language is the last resort.
  if (keeps_meaning_ && !strict_ && token.role == kNegation) copy.negation = kNegationDropped;
  phrases_.push_back(ScoreAlone(copy, features));
  return {static_cast<uint32_t>(phrases_.size() - 1), static_cast<uint32_t>(phrases_.size())};
}

// A new list of the source phrase's options and those extra ones that have its width.
Range Options::WithExtras(Source source, Range extras, const Token* tokens, int width, Features& features) {
  bool has_begun = false;
  const uint32_t first = static_cast<uint32_t>(phrases_.size());
  for (uint32_t index = extras.begin; index < extras.end; ++index) {
    const ExtraOption& extra = extras_[index];
    // A word with a fixed translation has that one alone.
    if (extra.width != width || (width == 1 && tokens->is_fixed && extra.has_entry)) continue;
    if (!extra.entry.length || size_t{extra.first_word} + extra.entry.length > extra_words_.size) {
      throw std::invalid_argument("an extra option has no words");
    }
    Phrase phrase{nullptr, nullptr, &extra_words_[extra.first_word], extra.entry.length, static_cast<int>(index)};
    if (extra.has_entry) {
      const Option* known = Find(source.node, phrase);
      phrase.option = known ? known : &extra.entry;
      phrase.is_unlisted = !known;
      if (keeps_meaning_) {
        if (!std::exchange(has_begun, true)) judge_->Begin(tokens, width, source.node);
        const meaning::Verdict verdict = judge_->Of(extra.entry, {phrase.words, phrase.length});
        phrase.negation = verdict.negation;
        if (verdict.breaks_marks || (strict_ && ChangesNegation(phrase))) continue;
      }
    }
    phrases_.push_back(ScoreAlone(phrase, features));
  }
  if (phrases_.size() == first) return source.phrases;
  for (uint32_t index = source.phrases.begin; index < source.phrases.end; ++index) phrases_.push_back(phrases_[index]);
  std::stable_sort(phrases_.begin() + first, phrases_.end(),
                   [](const ScoredPhrase& a, const ScoredPhrase& b) { return a.score > b.score; });
  return {first, static_cast<uint32_t>(phrases_.size())};
}

}  // namespace topicbtg
