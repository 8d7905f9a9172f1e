#include "recall/recaller.hh"

#include "recall/weighing.hh"

namespace topicbtg::recall {
namespace {

constexpr size_t kLearntMatches = 3, kTrainingMatches = 2, kRepairedMatches = 2;
// The least similarity of a match that lends its phrases, and of one that is repaired.
constexpr float kLeastLearnt = 0.3f, kLeastTraining = 0.5f, kLeastRepaired = 0.5f;
// What a learnt pair of words gains by being seen twice, and what each pays, so that learning does not lengthen output.
constexpr float kRepeatedSupport = 1.3f, kBigramToll = 0.4f;
constexpr size_t kDictionaryBytes = 16 << 20;
// How many occurrences the usual orientations count for, and what they are.
constexpr float kOrientationPrior = 1, kUsualOrientations[kOrientations] = {0.7f, 0.1f, 0.2f};

Side SideOf(Text ids, std::string_view spellings) {
  Side side{ids, {}};
  Split(spellings, ' ', [&](std::string_view word) { side.spellings.push_back(word); });
  if (side.spellings.size() != ids.size) throw std::invalid_argument("the words and their ids differ in number");
  return side;
}

// The line's words, with one that no pair has in place of each term, so that a repair always replaces it.
std::vector<uint32_t> WithoutTerms(const Line& line) {
  std::vector<uint32_t> words(line.words.begin(), line.words.end());
  for (int at = 0; at < line.Length(); ++at) {
    if (line.freedoms[at] == kHasItsTranslation) words[at] = UINT32_MAX;
  }
  return words;
}

// Whether a phrase has taken along the "!" or "?" that ended its old sentence.
bool SwallowsAMark(const Offer& offer, const Line& line, const LearntPairs& learnt) {
  if (offer.values[kWhole] || offer.values[kRepairs]) return false;
  const auto has_mark = [](const uint32_t* begin, const uint32_t* end, const Spellings& words) {
    constexpr std::string_view kMarks[] = {"!", "?", "！", "？", "؟"};
    return std::any_of(begin, end, [&](uint32_t word) { return std::count(std::begin(kMarks), std::end(kMarks), words.Spelling(word)); });
  };
  return has_mark(offer.words.data(), offer.words.data() + offer.words.size(), learnt.target_words) &&
         !has_mark(line.words.begin(), line.words.end(), learnt.source_words);
}

}  // namespace

std::vector<Link> Recaller::AlignPair(Text source, std::string_view source_spellings, Text target, std::string_view target_spellings) {
  if (dictionary_.Bytes() > kDictionaryBytes) dictionary_.Forget();
  return Align(dictionary_, SideOf(source, source_spellings), SideOf(target, target_spellings));
}

std::vector<float> Recaller::AlignStart(Text source, std::string_view source_spellings, Text target, std::string_view target_spellings) {
  if (dictionary_.Bytes() > kDictionaryBytes) dictionary_.Forget();
  return recall::AlignStart(dictionary_, SideOf(source, source_spellings), SideOf(target, target_spellings));
}

// Whether the pair's sides differ wildly in length, or its well-known words are not translated as they are elsewhere.
bool Recaller::LooksMisaligned(const Pair& pair) {
  const float expected = training_.UsualRatio() * static_cast<float>(pair.source.size), actual = static_cast<float>(pair.target.size);
  if (std::max(expected, actual) > 2.5f * std::min(expected, actual) + 4) return true;
  int known = 0, translated = 0;
  for (const uint32_t word : pair.source) {
    if (word >= dictionary_.source.size() || !dictionary_.source.IsContent(word)) continue;
    bool is_known = false, is_translated = false;
    // The pair itself has counted once towards every sense that it has.
    for (const meaning::Sense& sense : dictionary_.Look(word).senses) {
      const bool is_here = std::find(pair.target.begin(), pair.target.end(), sense.word) != pair.target.end();
      is_known |= sense.count > 2;
      is_translated |= is_here && sense.count > 1 && (sense.direct > 0.1f || dictionary_.target.IsContent(sense.word));
    }
    known += is_known;
    translated += is_known && is_translated;
  }
  return known >= 3 ? 4 * translated < known : known == 2 && !translated && pair.target.size > 1;
}

// Whether the pair has more negations than the line, and one is unlinked. Its translation may then be inside any
// target word, as it is in "ungültig" for "not valid", and would pass to the line.
bool Recaller::HidesATranslation(const Pair& pair, const Line& line) const {
  const auto is_negation = [&](uint32_t word) { return dictionary_.source.Is(word, meaning::kNegationWord); };
  const auto negations = [&](Text words) { return std::count_if(words.begin(), words.end(), is_negation); };
  if (negations(pair.source) <= negations(line.words)) return false;
  const Linked linked(pair);
  for (int at = 0; at < pair.SourceLength(); ++at) {
    if (is_negation(pair.source[at]) && !linked.source[at]) return true;
  }
  return false;
}

template <class Collection>
void Recaller::UseMatches(const Collection& pairs, bool is_learnt, const Line& line, Closest& closest) {
  const size_t count = is_learnt ? kLearntMatches : kTrainingMatches;
  for (const Match& match : matcher_.Find(pairs, line.words, count, is_learnt ? kLeastLearnt : kLeastTraining)) {
    const Pair pair = pairs[match.pair];
    const auto is_known = [&](uint32_t word) { return word < dictionary_.target.size(); };
    if (!is_learnt && (LooksMisaligned(pair) || !std::all_of(pair.target.begin(), pair.target.end(), is_known))) continue;
    if (HidesATranslation(pair, line)) continue;
    // A correction overrules the training text that is no closer, or that contradicts it.
    if (!is_learnt && ((closest.is_learnt && match.similarity <= closest.similarity) || phrases_.IsOverruled(pair))) continue;
    phrases_.AddMatch(pair, match.similarity, is_learnt);
    if (match.similarity >= kLeastRepaired) to_repair_.emplace_back(pair, match.similarity);
    if (match.similarity > closest.similarity) closest = {match.pair, is_learnt, match.similarity};
  }
}

void Recaller::Recall(const Line& line, uint32_t first, const Surprise& surprise, Recalled& found) {
  Closest& closest = found.closest.emplace_back(Closest{});
  if (!line.Length()) return;
  if (dictionary_.Bytes() > kDictionaryBytes) dictionary_.Forget();
  phrases_.Begin(line);
  to_repair_.clear();
  offers_.clear();
  if (learnt.size()) phrases_.AddSamples();
  if (line.Length() <= kLongest) {
    UseMatches(learnt, true, line, closest);
    UseMatches(training_, false, line, closest);
  }
  phrases_.End(offers_);
  for (Offer& offer : offers_) WeighAgainstTable(dictionary_, line, offer);
  std::stable_sort(to_repair_.begin(), to_repair_.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  to_repair_.resize(std::min(to_repair_.size(), kRepairedMatches));
  const std::vector<uint32_t> words = to_repair_.empty() ? std::vector<uint32_t>() : WithoutTerms(line);
  for (size_t i = 0; i < to_repair_.size(); ++i) {
    const auto& [pair, similarity] = to_repair_[i];
    // Of two equally close matches, the newer has a small lead.
    const float lead = i ? 0.95f : 1;
    repairer_.Repair(line, pair, lead * similarity, matcher_.Gaps({words.data(), words.size()}, pair.source), offers_);
  }
  CountChangedTerms(offers_);
  std::stable_sort(offers_.begin(), offers_.end(), [](const Offer& a, const Offer& b) { return a.span.begin < b.span.begin; });
  for (const Offer& offer : offers_) {
    // A placeholder that the source lacks would break the program that shows the message. Digits may translate a
    // word, but beside a copied number they are likely to be the match's own.
    const bool has_copies = line.Has(offer.span, kMustBeCopied) || line.Has(offer.span, kHasItsTranslation);
    const auto is_stray = [&](uint32_t word) {
      const std::string_view spelling = learnt.target_words.Spelling(word);
      const uint32_t *begin = line.copies + offer.span.begin, *end = line.copies + offer.span.end;
      const bool is_code = spelling.size() > 1 && (spelling.find_first_of("%{$<`") != spelling.npos || spelling.find("://") != spelling.npos);
      return (is_code || (has_copies && spelling.find_first_of("0123456789") == 0)) &&
             std::count(begin, end, word) != std::count(offer.words.begin(), offer.words.end(), word);
    };
    if (std::none_of(offer.words.begin(), offer.words.end(), is_stray) && !SwallowsAMark(offer, line, learnt)) Write(offer, first, found);
  }
  for (const Bigram& each : phrases_.bigrams) {
    const float support = 1 + each.recency + kRepeatedSupport * static_cast<float>(each.samples > 1);
    const float learnt_value = each.is_learnt ? support * surprise.Of(each.first, each.second) - kBigramToll : 0;
    found.bigrams.push_back({first, first + line.Length(), each.first, each.second, {learnt_value, each.similar}});
  }
}

void Recaller::Write(const Offer& offer, uint32_t first, Recalled& found) const {
  Option entry{};
  entry.length = static_cast<uint8_t>(offer.words.size());
  // A person chose these words, which is better evidence than one line of a corpus.
  entry.count = static_cast<uint8_t>(std::min(offer.count + 2, 255.0f));
  for (int i = 0; i < kPhraseCosts; ++i) entry.costs[i] = ToCost(offer.costs[i]);
  for (int side = 0; side < 2; ++side) {
    const float* seen = offer.orientations[side];
    for (int i = 0; i < kOrientations; ++i) {
      const float share = (seen[i] + kOrientationPrior * kUsualOrientations[i]) / (seen[0] + seen[1] + seen[2] + kOrientationPrior);
      entry.orientation[side][i] = static_cast<uint8_t>(std::min(-std::log(share) * kOrientationCostsPerNat, 255.0f));
    }
  }
  found.options.push_back({first + offer.span.begin, static_cast<uint32_t>(found.words.size()), static_cast<uint16_t>(offer.span.size()), true, entry});
  found.words.insert(found.words.end(), offer.words.begin(), offer.words.end());
  found.values.insert(found.values.end(), offer.values, offer.values + kValues);
  const auto is_new = [&](uint32_t word) { return word >= dictionary_.target.size(); };
  found.values[found.values.size() - kValues + kNewWords] = static_cast<float>(std::count_if(offer.words.begin(), offer.words.end(), is_new));
}

}  // namespace topicbtg::recall
