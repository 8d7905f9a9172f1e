#include "decoder/options.hh"

#include <functional>

namespace topicbtg {
namespace {

constexpr size_t kDictionaryBytes = 4 << 20;

void Require(bool sound) {
  if (!sound) throw std::out_of_range("the phrase table points outside itself");
}

bool ChangesNegation(const Phrase& phrase) { return phrase.negation == kNegationDropped || phrase.negation == kNegationAdded; }

enum Harm { kNone, kUnfaithful, kDoubtful, kBreaksMarks };

Harm HarmOf(const meaning::Verdict& verdict) {
  return verdict.breaks_marks ? kBreaksMarks : verdict.is_unfaithful ? kUnfaithful : verdict.is_doubtful ? kDoubtful : kNone;
}

// Sorts by falling score, and keeps the order of equals. The lists are short and nearly sorted, and a NaN does no harm.
template <class Item>
void SortByInsertion(Item* first, Item* last, float Item::*score) {
  for (Item* next = first; next != last; ++next) {
    const Item item = *next;
    Item* place = next;
    for (; place != first && place[-1].*score < item.*score; --place) *place = place[-1];
    *place = item;
  }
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
  ranked_.clear();
  words_.clear();
  // The dictionary is small beside the options and slow to fill, so it has a limit of its own.
  if (judge_ && judge_->dictionary.Bytes() > kDictionaryBytes) judge_->dictionary.Forget();
}

size_t Options::Bytes() const {
  return phrases_.size() * (sizeof(ScoredPhrase) + 3 * sizeof(uint32_t)) + ranked_.size() * sizeof(Ranked) +
         sources_.size() * 4 * sizeof(Source);
}

void Options::BeginDocument(const Resources& document) {
  phrases_.reserve(1 << 17);  // untouched pages cost nothing, and growing would copy them all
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
      if (width == 1 && token.is_fixed) source.ranked = {};
      if (source.node == kAbsent && width > widest) break;
      if (width == 1 && !source.ranked.size() && !token.is_fixed) source.ranked = Copy(token, features);
      spans_.push_back({source.node, source.ranked, Extras(source.node, extras, sentence.tokens + begin, width, features)});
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
    if (child == kAbsent) return sources_[id];
    Range ranked = Rank(child, features);
    if (keeps_meaning_ && ranked.size()) {
      if (width == 1 && !strict_) Choose({child, ranked, {}}, tokens, width, 1, 0, features);
      // In these two cases the verdict on one option depends on the others, so none can wait.
      if (strict_ || (width == 1 && choices_.empty())) {
        KeepFaithful(child, tokens, width);
        ranked = KeepAll(allowed_, features);
      }
    }
    sources_[id] = {child, ranked, key};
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

Range Options::Rank(uint64_t node, Features& features) {
  const uint64_t first = nodes_[node].options, last = first + nodes_[node].option_count;
  Require(last <= options_.size);
  if (first < last) Prefetch(&options_[first], (last - first) * sizeof(Option));
  const uint32_t begin = static_cast<uint32_t>(ranked_.size());
  for (uint64_t i = first; i < last; ++i) {
    Require(options_[i].length && options_[i].target + options_[i].length <= target_text_.size);
    ScoreSum guess{0};
    features.GuessPhrase(PhraseOf(options_[i]), guess);
    ranked_.push_back({guess.score, kUnscored, &options_[i]});
  }
  SortByInsertion(ranked_.data() + begin, ranked_.data() + ranked_.size(), &Ranked::guess);
  for (size_t i = begin; i < std::min<size_t>(begin + 3, ranked_.size()); ++i) Prefetch(&target_text_[ranked_[i].option->target]);
  return {begin, static_cast<uint32_t>(ranked_.size())};
}

const std::vector<Choice>& Options::All(int begin, int end, Features& features) {
  return Likely(begin, end, UINT32_MAX, std::numeric_limits<float>::infinity(), features);
}

const std::vector<Choice>& Options::Likely(int begin, int end, uint32_t limit, float threshold, Features& features) {
  const Span span = SpanAt(begin, end);
  Choose(span, sentence_.tokens + begin, end - begin, limit, threshold, features);
  return Finish(span);
}

// Leaves in `choices_` the first `limit` ranked options that the judge allows, if their guesses are within `threshold`
// of the first one's. Which options were scored before has no say in that.
void Options::Choose(const Span& span, const Token* tokens, int width, uint32_t limit, float threshold, Features& features) {
  choices_.clear();
  float floor = -std::numeric_limits<float>::infinity();
  for (uint32_t at = span.ranked.begin; at < span.ranked.end && choices_.size() < limit && !(ranked_[at].guess < floor); ++at) {
    if (ranked_[at].phrase == kUnscored) {
      // Score at once all that will be needed if the judge allows them, so that their waits for memory overlap.
      const float lowest = choices_.empty() ? ranked_[at].guess - threshold : floor;
      uint32_t end = at + 1;
      while (end < span.ranked.end && choices_.size() + (end - at) < limit && !(ranked_[end].guess < lowest)) ++end;
      Score({at, end}, span.node, tokens, width, features);
    }
    const Ranked& ranked = ranked_[at];
    if (ranked.phrase == kRejected) continue;
    if (choices_.empty()) floor = ranked.guess - threshold;
    choices_.push_back({0, ranked.phrase});
    Prefetch(&phrases_[ranked.phrase], sizeof(ScoredPhrase));
  }
  for (Choice& choice : choices_) choice.score = phrases_[choice.phrase].score;
}

// Judges and scores these ranked options. The scored ones of a list always come first, so none of these is.
void Options::Score(Range ranked, uint64_t node, const Token* tokens, int width, Features& features) {
  for (uint32_t at = ranked.begin; at < ranked.end; ++at) Prefetch(&target_text_[ranked_[at].option->target]);
  if (keeps_meaning_) judge_->Begin(tokens, width, node);
  for (uint32_t at = ranked.begin; at < ranked.end; ++at) features.PrefetchPhrase(PhraseOf(*ranked_[at].option));
  for (uint32_t at = ranked.begin; at < ranked.end; ++at) {
    Phrase phrase = PhraseOf(*ranked_[at].option);
    ranked_[at].phrase = kRejected;
    if (keeps_meaning_) {
      const meaning::Verdict verdict = judge_->Of(*phrase.option, {phrase.words, phrase.length});
      if (HarmOf(verdict) != kNone) continue;
      phrase.negation = verdict.negation;
    }
    // The table's text is scattered over many pages, and the search reads these words again and again.
    phrase.words = Store(phrase.words, phrase.length);
    ranked_[at].phrase = Keep(phrase, features);
  }
}

// Sorts and prunes `choices_` by their true scores, and adds the span's extra options.
const std::vector<Choice>& Options::Finish(const Span& span) {
  const auto sort = [&] { SortByInsertion(choices_.data(), choices_.data() + choices_.size(), &Choice::score); };
  sort();
  while (choices_.size() > 1 && (choices_.size() > static_cast<size_t>(limit_) || choices_.back().score < choices_[0].score - threshold_)) {
    choices_.pop_back();
  }
  if (!span.extras.size()) return choices_;
  // An extra option wins a tie.
  choices_.insert(choices_.begin(), span.extras.size(), {});
  for (uint32_t i = 0; i < span.extras.size(); ++i) choices_[i] = {phrases_[span.extras.begin + i].score, span.extras.begin + i};
  sort();
  return choices_;
}

// Scores the phrase, and returns its index.
uint32_t Options::Keep(const Phrase& phrase, Features& features) {
  ScoredPhrase& scored = phrases_.emplace_back(ScoredPhrase{phrase, 0, {}, {}});
  ScoreSum sum{0};
  features.ScorePhrase(phrase, scored.memo, scored.state, sum);
  scored.score = sum.score;
  return static_cast<uint32_t>(phrases_.size() - 1);
}

// Scores the phrases, and ranks them by their true scores.
Range Options::KeepAll(const std::vector<Phrase>& phrases, Features& features) {
  const uint32_t begin = static_cast<uint32_t>(ranked_.size());
  for (const Phrase& phrase : phrases) {
    const uint32_t index = Keep(phrase, features);
    ranked_.push_back({phrases_[index].score, index, phrase.option});
  }
  SortByInsertion(ranked_.data() + begin, ranked_.data() + ranked_.size(), &Ranked::guess);
  return {begin, static_cast<uint32_t>(ranked_.size())};
}

// A copy of the words that lasts until Forget.
const uint32_t* Options::Store(const uint32_t* words, int length) {
  constexpr size_t kBlock = 4096;
  if (words_.empty() || words_.back().size() + length > kBlock) words_.emplace_back().reserve(kBlock);
  std::vector<uint32_t>& block = words_.back();
  return &*block.insert(block.end(), words, words + length);
}

// Leaves in `allowed_` the options that keep the meaning. A single word that is left with none is copied. If it has
// no copy, it keeps the options that do the least harm.
void Options::KeepFaithful(uint64_t node, const Token* tokens, int width) {
  // A word such as "vingt" may become digits on little evidence, since a copy of it would be no better.
  const bool is_plain = tokens->role == kPlain || tokens->role == kNegativeWord;
  const Harm worst = width > 1 ? kNone : !tokens->copy ? kBreaksMarks : is_plain ? kUnfaithful : kNone;
  judge_->Begin(tokens, width, node);
  allowed_.clear();
  for (int harm = kNone; allowed_.empty() && harm <= worst; ++harm) {
    for (const Option& option : judge_->dictionary.OptionsOf(node)) {
      Phrase phrase = PhraseOf(option);
      const meaning::Verdict verdict = judge_->Of(*phrase.option, {phrase.words, phrase.length});
      phrase.negation = verdict.negation;
      if (HarmOf(verdict) <= harm) allowed_.push_back(phrase);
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
      std::vector<uint32_t> words(phrase.words, phrase.words + phrase.length);
      words.insert(words.begin() + at, negation.begin(), negation.end());
      const int length = static_cast<int>(words.size());
      allowed_.push_back({phrase.option, nullptr, Store(words.data(), length), length});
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
  const Option* first = options_.data + nodes_[node].options;  // Rank has checked these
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
  return KeepAll({copy}, features);
}

// Scores those of the extra options that have this width, and returns where they are in `phrases_`.
Range Options::Extras(uint64_t node, Range extras, const Token* tokens, int width, Features& features) {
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
      const Option* known = Find(node, phrase);
      phrase.option = known ? known : &extra.entry;
      phrase.is_unlisted = !known;
      if (keeps_meaning_) {
        if (!std::exchange(has_begun, true)) judge_->Begin(tokens, width, node);
        const meaning::Verdict verdict = judge_->Of(extra.entry, {phrase.words, phrase.length});
        phrase.negation = verdict.negation;
        if (verdict.breaks_marks || (strict_ && ChangesNegation(phrase))) continue;
      }
    }
    Keep(phrase, features);
  }
  return {first, static_cast<uint32_t>(phrases_.size())};
}

}  // namespace topicbtg
