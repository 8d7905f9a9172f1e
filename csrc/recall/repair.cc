#include "recall/repair.hh"

namespace topicbtg::recall {
namespace {

constexpr size_t kMostGaps = 3, kFillings = 5, kRepairsMade = 8;
constexpr int kWidestGap = 8;
constexpr float kKeptWordCost = 0.5f;  // the lexical cost of each word that stays, in nats

// Grows each gap over its neighbours until no target word translates both a word inside it and one outside.
// Returns false if that cannot be done.
bool Widen(const Pair& match, std::vector<Gap>& gaps) {
  for (size_t i = 0; i < gaps.size(); ++i) {
    Gap& gap = gaps[i];
    for (const Link inside : match.links) {
      for (const Link outside : match.links) {
        if (!gap.match.Has(inside.source) || outside.target != inside.target) continue;
        const int before = std::max(gap.match.begin - outside.source, 0), after = std::max(outside.source + 1 - gap.match.end, 0);
        gap = {{gap.line.begin - before, gap.line.end + after}, {gap.match.begin - before, gap.match.end + after}};
      }
    }
    const bool meets_the_last = i && gap.match.begin < gaps[i - 1].match.end;
    const bool meets_the_next = i + 1 < gaps.size() && gap.match.end > gaps[i + 1].match.begin;
    if (meets_the_last || meets_the_next || gap.line.size() > kWidestGap) return false;
  }
  return true;
}

// Where a gap's translation may go: where the old one began or ended or, without one, beside a neighbour's.
std::vector<int> Places(const Pair& match, Span gap) {
  std::vector<int> places;
  Span old{kLongest, 0};
  int after_left = gap.begin ? -1 : 0, before_right = gap.end < match.SourceLength() ? kLongest + 1 : match.TargetLength();
  for (const Link link : match.links) {
    if (gap.Has(link.source)) old = {std::min<int>(old.begin, link.target), std::max(old.end, link.target + 1)};
    if (link.source == gap.begin - 1) after_left = std::max(after_left, link.target + 1);
    if (link.source == gap.end) before_right = std::min<int>(before_right, link.target);
  }
  if (old.size() > 0) return match.Translation(gap).size() ? std::vector{old.begin} : std::vector{old.begin, old.end};
  if (after_left >= 0) places.push_back(after_left);
  if (before_right <= kLongest && before_right != after_left) places.push_back(before_right);
  return places;
}

template <class T, class Badness>
void KeepBest(std::vector<T>& items, size_t count, Badness badness) {
  std::stable_sort(items.begin(), items.end(), [&](const T& a, const T& b) { return badness(a) < badness(b); });
  if (items.size() > count) items.resize(count);
}

}  // namespace

Repairer::Filling Repairer::Filling::Then(const Filling& next) const {
  Filling both = *this;
  both.words.insert(both.words.end(), next.words.begin(), next.words.end());
  for (int i = 0; i < kPhraseCosts; ++i) both.costs[i] += next.costs[i];
  both.learnt += next.learnt;
  return both;
}

// The span's translations as one phrase: recalled ones, the table's, or else a single word's copy.
std::vector<Repairer::Filling> Repairer::Phrases(const Line& line, Span span, Array<Offer> recalled) const {
  std::vector<Filling> phrases;
  for (const Offer& offer : recalled) {
    if (offer.span.begin != span.begin || offer.span.end != span.end || !(offer.values[kLearnt] + offer.values[kWhole])) continue;
    const float learnt = offer.values[kLearnt] + 2 * offer.values[kWhole];
    std::copy_n(offer.costs, kPhraseCosts, phrases.emplace_back(Filling{offer.words, {}, learnt}).costs);
  }
  size_t taken = 0;
  for (const Option& option : dictionary_.OptionsOf(dictionary_.NodeOf(&line.words[span.begin], span.size()))) {
    const meaning::Target words = dictionary_.TargetOf(option);
    const auto is_content = [&](uint32_t word) { return dictionary_.target.IsContent(word); };
    const auto is_source_content = [&](uint32_t word) { return dictionary_.source.IsContent(word); };
    const uint32_t* source = &line.words[span.begin];
    const bool drops_all = std::any_of(source, source + span.size(), is_source_content) && std::none_of(words.begin(), words.end(), is_content);
    if ((drops_all && option.count < 3) || !line.Allows(span, {words.words, static_cast<size_t>(words.length)})) continue;
    Filling& phrase = phrases.emplace_back(Filling{{words.begin(), words.end()}, {}, 0});
    for (int i = 0; i < kPhraseCosts; ++i) phrase.costs[i] = option.costs[i] / kCostsPerNat;
    if (++taken == kFillings) break;
  }
  if (phrases.empty() && span.size() == 1 && line.copies[span.begin]) phrases.push_back({{line.copies[span.begin]}, {}, 0});
  return phrases;
}

// The best few translations of a span, phrase by phrase and in order. There are none if it holds an unknown word.
std::vector<Repairer::Filling> Repairer::Translate(const Line& line, Span span, Array<Offer> recalled) const {
  std::vector<std::vector<Filling>> by_end(span.size() + 1);
  by_end[0].push_back({});
  for (int end = 1; end <= span.size(); ++end) {
    for (int begin = 0; begin < end; ++begin) {
      for (const Filling& phrase : Phrases(line, {span.begin + begin, span.begin + end}, recalled)) {
        for (const Filling& before : by_end[begin]) by_end[end].push_back(before.Then(phrase));
      }
    }
    std::vector<Filling>& found = by_end[end];
    KeepBest(found, 4 * kFillings, [](const Filling& each) { return each.Badness(); });
    for (size_t i = found.size(); i-- > 1;) {
      if (std::any_of(found.begin(), found.begin() + i, [&](const Filling& better) { return better.words == found[i].words; })) found.erase(found.begin() + i);
    }
    if (found.size() > kFillings) found.resize(kFillings);
  }
  return by_end.back();
}

void Repairer::Repair(const Line& line, const Pair& match, float similarity, std::vector<Gap> gaps, std::vector<Offer>& offers) {
  if (gaps.size() > kMostGaps || !Widen(match, gaps)) return;
  const Linked linked(match);
  Positions is_removed;
  std::vector<std::vector<Insertion>> plans(1);
  int kept = line.Length();
  for (const Gap& gap : gaps) {
    for (int at = gap.match.begin; at < gap.match.end; ++at) {
      // Its translation is somewhere in the match, and would stay there.
      if (!linked.source[at] && (dictionary_.source.IsContent(match.source[at]) || dictionary_.source.HasDigit(match.source[at]))) return;
    }
    for (const Link link : match.links) is_removed[link.target] = is_removed[link.target] || gap.match.Has(link.source);
    kept -= gap.line.size();
    if (!gap.line.size()) continue;
    std::vector<std::vector<Insertion>> longer;
    for (const Filling& filling : Translate(line, gap.line, {offers.data(), offers.size()})) {
      for (const int place : Places(match, gap.match)) {
        for (const std::vector<Insertion>& plan : plans) longer.emplace_back(plan).push_back({place, filling});
      }
    }
    KeepBest(longer, kRepairsMade, [](const std::vector<Insertion>& plan) {
      float badness = 0;
      for (const Insertion& each : plan) badness += each.filling.Badness();
      return badness;
    });
    plans = std::move(longer);
  }
  for (const std::vector<Insertion>& plan : plans) {
    Filling whole{};
    for (int j = 0; j <= match.TargetLength(); ++j) {
      for (const Insertion& each : plan) {
        if (each.place == j) whole = whole.Then(each.filling);
      }
      if (j < match.TargetLength() && !is_removed[j]) whole.words.push_back(match.target[j]);
    }
    const Span span{0, line.Length()};
    if (whole.words.empty() || whole.words.size() > kLongest || !line.IsCopiedIn(span, {whole.words.data(), whole.words.size()})) continue;
    Offer& offer = offers.emplace_back(Offer{span, std::move(whole.words), {}, {{9}, {9}}, 1, {}});
    std::copy_n(whole.costs, kPhraseCosts, offer.costs);
    offer.costs[kDirectLexical] += kKeptWordCost * static_cast<float>(kept);
    offer.costs[kInverseLexical] += kKeptWordCost * static_cast<float>(kept);
    offer.values[kLearnt] = whole.learnt;
    offer.values[kRepaired] = static_cast<float>(kept) * similarity * similarity;
    offer.values[kRepairs] = 1;
    offer.values[kTaught] = whole.learnt > 0;
  }
}

}  // namespace topicbtg::recall
