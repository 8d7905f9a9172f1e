#include "recall/phrases.hh"

#include <cmath>

namespace topicbtg::recall {
namespace {

constexpr size_t kWordSamples = 12, kBigramSamples = 20;
constexpr int kOffersPerSpan = 4;
constexpr int kLongestUnlinkedRun = 3;
constexpr int kWidestTerm = 4;
constexpr size_t kCachedPairs = 20000;
constexpr float kRecentPairs = 20;  // a pair is half as recent after this many more
constexpr float kDecay = 0.9f;  // of a sample's weight, for each newer one
// A whole correction counts this much more in a line that is little else, as "New tab" does in "New tab…".
constexpr float kFillsTheLine = 6;
// Lexical costs in nats, in place of the word translation probabilities that a new pair does not have.
constexpr float kLinkedCost = 1.2f, kUnlinkedCost = 3.5f;

// A learnt sentence with the model's own ids, which are put in `ids`.
Side ModelsSide(Text learnt, const Spellings& spellings, const meaning::Words& known, std::vector<uint32_t>& ids) {
  Side side;
  for (const uint32_t word : learnt) {
    ids.push_back(word < known.size() ? word : 0);
    side.spellings.push_back(spellings.Spelling(word));
  }
  side.ids = {ids.data(), ids.size()};
  return side;
}

Orientation OrientationAt(const Pair& pair, int target, int if_monotone, int if_swapped) {
  // Before the first word and after the last, the sentences' edges are linked to each other.
  if (target < 0 || target >= pair.TargetLength()) {
    return if_monotone < 0 || if_monotone >= pair.SourceLength() ? kMonotone : kDiscontinuous;
  }
  for (const Link link : pair.links) {
    if (link.target == target && link.source == if_monotone) return kMonotone;
    if (link.target == target && link.source == if_swapped) return kSwapped;
  }
  return kDiscontinuous;
}

}  // namespace

void PhraseCollector::Begin(const Line& line) {
  line_ = line;
  found_.clear();
  found_ids_.Clear();
  bigrams.clear();
  bigram_ids_.Clear();
  samples_.assign(line.words.size * kWidest, {});
}

PhraseCollector::Found* PhraseCollector::Enter(Span span, Text words) {
  if (!line_.Allows(span, words)) return nullptr;
  const uint64_t key = HashOf(words.data, static_cast<int>(words.size), Mix(uint64_t{1} * span.begin << 32 | span.end));
  const auto [id, is_new] = found_ids_.Insert(key, static_cast<uint32_t>(found_.size()));
  if (is_new) found_.push_back({span, words, kLongest, kLongest, 0, 0, {}, 0, 0, false, false, false});
  return &found_[id];
}

template <class Use>
void PhraseCollector::Extract(const Pair& pair, const Linked& linked, Span span, int at, Use use) {
  const Span source{at, at + span.size()}, tight = pair.Translation(source);
  if (!tight.size()) return;
  Span loose = tight;
  while (loose.begin > std::max(tight.begin - kLongestUnlinkedRun, 0) && !linked.target[loose.begin - 1]) --loose.begin;
  while (loose.end < std::min(tight.end + kLongestUnlinkedRun, pair.TargetLength()) && !linked.target[loose.end]) ++loose.end;
  const Orientation before = OrientationAt(pair, loose.begin - 1, source.begin - 1, source.end);
  const Orientation after = OrientationAt(pair, loose.end, source.end, source.begin - 1);
  int unlinked_source = 0;
  for (int i = source.begin; i < source.end; ++i) unlinked_source += !linked.source[i];
  // The unlinked words on either side are taken all or not at all.
  for (int begin = tight.begin; begin >= loose.begin; begin = begin > loose.begin ? loose.begin : -1) {
    for (int end = tight.end; end <= loose.end; end = end < loose.end ? loose.end : end + 1) {
      Found* found = Enter(span, {pair.target.data + begin, static_cast<size_t>(end - begin)});
      if (!found) continue;
      int unlinked_target = 0;
      for (int j = begin; j < end; ++j) unlinked_target += !linked.target[j];
      found->unlinked_source = std::min(found->unlinked_source, unlinked_source);
      found->unlinked_target = std::min(found->unlinked_target, unlinked_target);
      ++found->orientations[0][before];
      ++found->orientations[1][after];
      use(*found, Span{begin, end});
    }
  }
}

template <class Use>
void PhraseCollector::AddBigrams(const Pair& pair, Span target, Use use) {
  for (int j = target.begin; j <= target.end; ++j) {
    const uint32_t words[2] = {j ? pair.target[j - 1] : 0, pair.target.Or(j, 0)};
    const auto [id, is_new] = bigram_ids_.Insert(HashOf(words, 2), static_cast<uint32_t>(bigrams.size()));
    if (is_new) bigrams.push_back({words[0], words[1]});
    use(bigrams[id]);
  }
}

void PhraseCollector::AddSamples() {
  const int length = line_.Length();
  for (int begin = 0; begin < length; ++begin) {
    const uint32_t* words = &line_.words[begin];
    learnt_.ForEachPlace(words, 1, kWordSamples, [&](uint32_t pair, int at) { AddSample(pair, begin, at, {1, 2}); });
    if (begin + 1 < length) {
      learnt_.ForEachPlace(words, 2, kBigramSamples, [&](uint32_t pair, int at) { AddSample(pair, begin, at, {2, kWidest}); });
    }
    for (int width = 1; width <= std::min(length - begin, kWidest) && learnt_.Frequency(words[width - 1]); ++width) {
      if (const uint32_t pair = learnt_.Find(words, width); pair != LearntPairs::kNone) AddWhole(learnt_[pair], {begin, begin + width});
    }
  }
}

bool PhraseCollector::IsSoleChange(uint32_t number, Span source, Span target) {
  const Pair pair = learnt_[number];
  const uint32_t word = pair.source[source.begin], translation = pair.target[target.begin];
  // These quick tests settle most cases.
  if (source.size() > kWidestTerm || word >= dictionary_.source.size()) return false;
  if (!dictionary_.source.IsContent(word) || !dictionary_.target.IsContent(translation)) return false;
  if (const meaning::Sense* sense = dictionary_.Look(word).Find(translation); sense && sense->direct >= kUsual) return false;

  if (changes_.size() > kCachedPairs) changes_.clear();
  auto known = changes_.find(number);
  if (known == changes_.end()) {
    std::vector<uint32_t> source_ids, target_ids;
    const Side from = ModelsSide(pair.source, learnt_.source_words, dictionary_.source, source_ids);
    const Side to = ModelsSide(pair.target, learnt_.target_words, dictionary_.target, target_ids);
    known = changes_.try_emplace(number, dictionary_, from, to).first;
  }
  return known->second.IsOnlyChange(source, target);
}

bool PhraseCollector::AllHold(const std::vector<uint32_t>& pairs, uint32_t word) const {
  const Spellings& words = learnt_.target_words;
  return std::all_of(pairs.begin(), pairs.end(), [&](uint32_t number) {
    const Text target = learnt_[number].target;
    return std::any_of(target.begin(), target.end(), [&](uint32_t each) { return each == word || IsRelated(words.Spelling(each), words.Spelling(word)); });
  });
}

void PhraseCollector::AddSample(uint32_t number, int begin, int at, Span widths) {
  const Pair pair = learnt_[number];
  const Linked linked(pair);
  const float recency = kRecentPairs / (kRecentPairs + static_cast<float>(learnt_.size() - 1 - number));
  const int widest = std::min({widths.end - 1, line_.Length() - begin, pair.SourceLength() - at});
  for (int width = widths.begin; width <= widest && pair.source[at + width - 1] == line_.words[begin + width - 1]; ++width) {
    const Span span{begin, begin + width};
    Samples& samples = SamplesOf(span);
    const float weight = std::pow(kDecay, static_cast<float>(samples.count));
    bool is_translated = false;
    Extract(pair, linked, span, at, [&](Found& found, Span target) {
      found.weight += weight;
      ++found.count;
      is_translated = true;
      // A changed term stands until a newer pair does without it. One that has it inside a compound agrees.
      if (!found.is_sole_change && AllHold(samples.translated, pair.target[target.begin])) {
        found.is_sole_change = IsSoleChange(number, {at, at + width}, target);
      }
      found.is_newest |= samples.count == 0 || found.is_sole_change;
      if (width > 2) return;
      AddBigrams(pair, target, [&](Bigram& bigram) {
        bigram.is_learnt = true;
        ++bigram.samples;
        bigram.recency = std::max(bigram.recency, recency);
      });
    });
    samples.weight += weight;
    ++samples.count;
    if (is_translated) samples.translated.push_back(number);
  }
}

void PhraseCollector::AddWhole(const Pair& pair, Span span) {
  Found* found = Enter(span, pair.target);
  if (!found) return;
  found->is_whole = true;
  found->unlinked_source = found->unlinked_target = 0;
}

bool PhraseCollector::IsOverruled(const Pair& pair) const {
  const auto has = [](Text text, const uint32_t* words, size_t length) { return std::search(text.begin(), text.end(), words, words + length) != text.end(); };
  return std::any_of(found_.begin(), found_.end(), [&](const Found& found) {
    // One word in a longer line may rightly take another form there.
    const bool is_telling = found.span.size() > 1 || 3 * found.span.size() >= line_.Length();
    return found.is_whole && is_telling && has(pair.source, &line_.words[found.span.begin], found.span.size()) &&
           !has(pair.target, found.words.data, found.words.size);
  });
}

void PhraseCollector::AddMatch(const Pair& pair, float similarity, bool is_learnt) {
  const Linked linked(pair);
  const float closeness = similarity * similarity;
  for (int begin = 0; begin < line_.Length(); ++begin) {
    for (int at = 0; at < pair.SourceLength(); ++at) {
      const int widest = std::min({kWidest, line_.Length() - begin, pair.SourceLength() - at});
      for (int width = 1; width <= widest && pair.source[at + width - 1] == line_.words[begin + width - 1]; ++width) {
        Extract(pair, linked, {begin, begin + width}, at, [&](Found& found, Span) {
          float& like = is_learnt ? found.like_learnt : found.like_training;
          like = std::max(like, closeness);
        });
      }
    }
  }
  AddBigrams(pair, {0, pair.TargetLength()}, [&](Bigram& bigram) {
    bigram.is_learnt |= is_learnt;
    bigram.similar = std::max(bigram.similar, closeness);
  });
}

void PhraseCollector::End(std::vector<Offer>& offers) {
  const auto promise = [](const Found& each) {
    return 100 * (each.is_whole + each.is_sole_change) + 4 * (each.like_learnt + each.like_training) + each.is_newest + each.weight - 0.1f * each.unlinked_target;
  };
  std::stable_sort(found_.begin(), found_.end(), [&](const Found& a, const Found& b) {
    return std::tuple(a.span.begin, a.span.end, -promise(a)) < std::tuple(b.span.begin, b.span.end, -promise(b));
  });
  int rank = 0;
  for (size_t i = 0; i < found_.size(); ++i) {
    const Found& found = found_[i];
    rank = i && found_[i - 1].span.begin == found.span.begin && found_[i - 1].span.end == found.span.end ? rank + 1 : 0;
    if (rank >= kOffersPerSpan) continue;
    const float width = static_cast<float>(found.span.size()), length = static_cast<float>(found.words.size);
    const float share = found.weight / (SamplesOf(found.span).weight + 0.5f);
    Offer& offer = offers.emplace_back(Offer{found.span, {found.words.begin(), found.words.end()}, {}, {}, found.count, {}});
    offer.costs[kDirect] = offer.costs[kDirectSmoothed] = -std::log(std::max(share, 0.1f)) + 0.5f;
    offer.costs[kInverse] = offer.costs[kInverseSmoothed] = 1.5f;
    offer.costs[kDirectLexical] = kLinkedCost * length + (kUnlinkedCost - kLinkedCost) * static_cast<float>(found.unlinked_target);
    offer.costs[kInverseLexical] = kLinkedCost * width + (kUnlinkedCost - kLinkedCost) * static_cast<float>(found.unlinked_source);
    std::copy_n(&found.orientations[0][0], 2 * kOrientations, &offer.orientations[0][0]);
    const float coverage = width / static_cast<float>(line_.Length());
    offer.is_sole_change = found.is_sole_change;
    offer.values[kLearnt] = width * share;
    offer.values[kLearntPhrases] = share;
    offer.values[kNewest] = width * found.is_newest;
    offer.values[kWhole] = found.is_whole ? std::min(width, 3.0f) + kFillsTheLine * coverage * coverage : 0;
    offer.values[kLikeLearnt] = width * found.like_learnt;
    offer.values[kLikeTraining] = width * found.like_training;
  }
}

}  // namespace topicbtg::recall
