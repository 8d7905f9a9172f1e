#include "decoder/meaning/judge.hh"

namespace topicbtg::meaning {
namespace {

// A target word is a usual translation of a source word if each is at least this likely given the other.
constexpr float kUsualDirect = 0.05f, kUsualInverse = 0.15f;
// A sense that is less likely than this is taken for noise.
constexpr float kFaintSense = 0.02f;
// Limits on a dropped word's firmness. Forbidding the loss of every content word cost 0.6 BLEU from Chinese, whose
// translators rephrase a great deal.
constexpr float kWorthAWarning = 0.25f, kFirm = 0.45f, kVeryFirm = 0.7f;

bool IsUsual(const Sense* sense) {
  return sense && sense->direct >= kUsualDirect && (sense->inverse >= kUsualInverse || sense->direct >= 0.3f);
}

}  // namespace

void Judge::Begin(const Token* tokens, int width, uint64_t node) {
  tokens_ = tokens;
  width_ = std::min(width, kWidest);
  options_ = dictionary.OptionsOf(node);
  entries_.clear();
  marks_.clear();
  digits_.clear();
  is_negated_ = can_be_negated_ = has_apostrophe_ = has_roles_ = false;
  for (int i = 0; i < width; ++i) {
    const Token& token = tokens[i];
    entries_.push_back(&dictionary.Look(token.word));
    uint8_t mark = dictionary.source.MarkOf(token.word);
    if (mark == kApostrophe) mark = token.role == kOpening || token.role == kClosing ? kQuote : kApostrophe;
    has_apostrophe_ |= mark == kApostrophe;
    if (mark && mark != kApostrophe) marks_ += static_cast<char>(mark);
    dictionary.source.AddDigits(token.word, digits_);
    is_negated_ |= IsNegation(i);
    can_be_negated_ |= token.role == kOptionalNegation || token.role == kNegativeWord || entries_[i]->can_be_negation;
    has_roles_ |= token.role == kName || token.role == kProtected;
  }
  std::sort(digits_.begin(), digits_.end());
}

bool Judge::IsNegation(int position) const {
  const uint8_t role = tokens_[position].role;
  return role == kNegation || ((role == kPlain || role == kNegativeWord) && entries_[position]->is_negation);
}

Verdict Judge::Of(const Option& option, Target phrase) {
  const Coverage coverage = Cover(phrase);
  Verdict verdict;
  verdict.breaks_marks = !KeepsMarks(phrase) || (has_roles_ && !KeepsProtectedWords(phrase));
  verdict.is_unfaithful = !KeepsDigits(option, phrase, coverage) || (has_roles_ && !KeepsNames(option, phrase));
  verdict.negation = NegationOf(option, phrase, coverage);
  float firmness = 0;
  // An unexplained word may translate several source words at once, as a compound or an idiom does.
  for (int i = 0; i < width_ && !coverage.unexplained; ++i) {
    if (!(coverage.uncovered >> i & 1)) continue;
    firmness = std::max(firmness, entries_[i]->firmness);
    if (entries_[i]->senses.empty() || entries_[i]->firmness >= kWorthAWarning) verdict.dropped |= 1u << i;
  }
  // Translators do leave words out, so a pair that they often chose is trusted, unless it keeps no content word of
  // a phrase with a very firm one.
  const auto is_content = [&](uint32_t word) { return dictionary.target.IsContent(word); };
  const bool is_usual = option.count >= 3 && Probability(option.costs[kDirect]) >= 0.2f &&
                        (firmness < kVeryFirm || std::any_of(phrase.begin(), phrase.end(), is_content));
  verdict.is_doubtful =
      avoids_doubtful_ && ((firmness >= kFirm && !is_usual) || (option.count < 2 && InventsAWord(phrase, coverage)));
  return verdict;
}

Judge::Coverage Judge::Cover(Target phrase) const {
  Coverage coverage;
  uint32_t covered = 0;
  for (int j = 0; j < std::min(phrase.length, kWidest); ++j) {
    const bool is_content = dictionary.target.IsContent(phrase.words[j]);
    bool is_explained = false, is_attested = false;
    for (int i = 0; i < width_; ++i) {
      const Sense* sense = entries_[i]->Find(phrase.words[j]);
      if (!sense) continue;
      const bool is_repeated = sense->count > 1 && sense->direct >= kFaintSense;
      if (is_content || (is_repeated && sense->direct >= kUsualDirect)) covered |= 1u << i;
      is_explained |= IsUsual(sense) && !IsNegation(i);
      is_attested |= sense->count > 1;
    }
    if (is_content && !is_explained) coverage.unexplained |= 1u << j;
    if (is_content && !is_attested) coverage.unattested |= 1u << j;
  }
  for (int i = 0; i < width_; ++i) {
    if (!(covered >> i & 1) && dictionary.source.IsContent(tokens_[i].word) && !IsNegation(i)) coverage.uncovered |= 1u << i;
  }
  return coverage;
}

// The same brackets and quotes, in the same order.
bool Judge::KeepsMarks(Target phrase) const {
  const bool has_quote = marks_.find(static_cast<char>(kQuote)) != std::string::npos;
  size_t matched = 0;
  for (int j = 0; j < phrase.length; ++j) {
    uint8_t mark = dictionary.target.MarkOf(phrase.words[j]);
    if (mark == kApostrophe) {
      // As in "the users' files".
      const std::string_view before = j ? dictionary.target.Spelling(phrase.words[j - 1]) : "";
      const bool is_possessive = !has_quote && !before.empty() && before.back() == 's';
      mark = has_apostrophe_ || is_possessive ? kNoMark : kQuote;
    }
    if (mark && (matched == marks_.size() || marks_[matched++] != static_cast<char>(mark))) return false;
  }
  return matched == marks_.size();
}

bool Judge::KeepsProtectedWords(Target phrase) const {
  return std::all_of(tokens_, tokens_ + width_, [&](const Token& token) {
    const auto is_same = [&](const Token& other) { return other.word == token.word; };
    return token.role != kProtected ||
           std::count_if(tokens_, tokens_ + width_, is_same) == std::count(phrase.begin(), phrase.end(), token.copy);
  });
}

// Digits never change. Training can show that they become a word ("5 月", "May") or come from one ("vingt", "20").
bool Judge::KeepsDigits(const Option& option, Target phrase, const Coverage& coverage) {
  target_digits_.clear();
  for (const uint32_t word : phrase) dictionary.target.AddDigits(word, target_digits_);
  std::sort(target_digits_.begin(), target_digits_.end());
  if (target_digits_ == digits_) return true;
  if (option.count < 2 || (!digits_.empty() && !target_digits_.empty())) return false;
  if (!digits_.empty()) return coverage.unexplained != 0;
  return Probability(option.costs[kDirect]) >= kUsualDirect;
}

// One training line is evidence enough to copy a name, or to give it a name that nothing else has, but no more.
bool Judge::KeepsNames(const Option& option, Target phrase) const {
  for (int i = 0; i < width_ && option.count < 2; ++i) {
    const auto translates_it = [&](uint32_t word) {
      const Sense* sense = entries_[i]->Find(word);
      return word == tokens_[i].copy || (sense && sense->count > 1) ||
             (sense && sense->inverse >= 0.5f && dictionary.target.Is(word, kCapitalised));
    };
    if (tokens_[i].role == kName && std::none_of(phrase.begin(), phrase.end(), translates_it)) return false;
  }
  return true;
}

// Whether the target has a content word to spare: every source word has a better attested translation there.
bool Judge::InventsAWord(Target phrase, const Coverage& coverage) const {
  if (!(coverage.unexplained & coverage.unattested)) return false;
  return std::all_of(entries_.begin(), entries_.begin() + width_, [&, i = 0](const Entry* entry) mutable {
    const auto is_sure = [&](uint32_t word) {
      const Sense* sense = entry->Find(word);
      return IsUsual(sense) && sense->count > 1;
    };
    return (!dictionary.source.IsContent(tokens_[i++].word) && width_ > 1) || std::any_of(phrase.begin(), phrase.end(), is_sure);
  });
}

NegationChange Judge::NegationOf(const Option& option, Target phrase, const Coverage& coverage) const {
  if (!dictionary.UsualNegation().length) return kNegationKept;
  const bool has_negation = dictionary.HasNegation(phrase);
  if (has_negation == is_negated_) return kNegationKept;
  if (is_negated_) return CarriesNegation(option, phrase, coverage) ? kNegationKept : kNegationDropped;
  if (dictionary.IsSeenWithoutNegation(option, options_)) return kNegationAdded;
  // As in "out of memory" and "nicht genug Speicher".
  const bool is_idiom = option.count > 1 && width_ > 1 && coverage.unexplained && Probability(option.costs[kDirect]) >= 0.1f;
  return can_be_negated_ || is_idiom ? kNegationImplied : kNegationAdded;
}

// Whether a content word holds the negation, as "ungültig" does for "not valid" and "fehlgeschlagen" for "failed".
bool Judge::CarriesNegation(const Option& option, Target phrase, const Coverage& coverage) const {
  for (int j = 0; j < std::min(phrase.length, kWidest); ++j) {
    const uint32_t word = phrase.words[j];
    if (!(coverage.unexplained >> j & 1) || dictionary.IsSeenNegated(word, options_)) continue;
    bool is_evidence = width_ > 1 && option.count > 1;
    for (int i = 0; i < width_; ++i) {
      const Sense* sense = entries_[i]->Find(word);
      if (!sense || !IsNegation(i)) continue;
      is_evidence = sense->count > 1 && sense->direct >= kFaintSense &&
                    !dictionary.IsSeenNegated(word, dictionary.OptionsOf(tokens_[i].word));
    }
    if (is_evidence) return true;
  }
  return false;
}

}  // namespace topicbtg::meaning
