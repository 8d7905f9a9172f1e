#include "recall/weighing.hh"

#include "recall/changes.hh"

namespace topicbtg::recall {
namespace {

// A whole pair that training never saw is a deliberate change of wording, and counts this much more.
constexpr float kContradiction = 4;
// In nats: what a pair that the table lacks pays for each nat of its source's count, and of its words' own costs.
constexpr float kCountCost = 0.5f, kWordCost = 0.2f, kLeastWordProbability = 0.003f;
constexpr float kFewSightings = 5;  // a phrase that training saw this often is half as scarce as an unseen one
constexpr float kRarityPerNat = 0.12f;
// The learnt pairs insist on a translation that has this share of their samples and less than this of the table's.
constexpr float kClearShare = 0.6f, kUnexpected = 0.2f;
constexpr float kAgreeingSamples = 3, kAgreeingShare = 0.8f;

struct Listing {
  float source_count = 0;  // how often training saw the source phrase
  float probability = 0;   // of the offer's words; 0 if the table lacks them
};

Listing ListingOf(const meaning::Dictionary& dictionary, const uint32_t* source, const Offer& offer) {
  Listing listing;
  for (const Option& option : dictionary.OptionsOf(dictionary.NodeOf(source, offer.span.size()))) {
    // The commonest options' counts are capped, so the largest estimate is the best.
    const float direct = std::max(meaning::Probability(option.costs[kDirect]), 1e-6f);
    listing.source_count = std::max(listing.source_count, option.count / direct);
    const meaning::Target words = dictionary.TargetOf(option);
    if (std::equal(words.begin(), words.end(), offer.words.begin(), offer.words.end())) listing.probability = direct;
  }
  return listing;
}

// The probability of the source word's likeliest translation among these words.
float BestSense(meaning::Dictionary& dictionary, uint32_t word, const std::vector<uint32_t>& translation) {
  if (word >= dictionary.source.size()) return 0;
  float best = 0;
  for (const uint32_t each : translation) {
    if (const meaning::Sense* sense = dictionary.Look(word).Find(each)) best = std::max(best, sense->direct);
  }
  return std::min(best, 1.0f);
}

}  // namespace

void WeighAgainstTable(meaning::Dictionary& dictionary, const Line& line, Offer& offer) {
  if (!offer.count && !offer.values[kWhole]) return;
  const Text source{&line.words[offer.span.begin], static_cast<size_t>(offer.span.size())};
  const Listing listing = ListingOf(dictionary, source.data, offer);
  const float share = offer.values[kLearntPhrases];

  float rarity = static_cast<float>(source.size) * kFewSightings / (kFewSightings + listing.source_count);
  // Ids rise as words get rarer.
  for (const uint32_t word : source) rarity += kRarityPerNat * std::log1p(static_cast<float>(std::min(word, dictionary.source.size())));
  offer.values[kLearntRare] = share * rarity;

  const auto is_source_content = [&](uint32_t word) { return dictionary.source.IsContent(word); };
  const auto is_target_content = [&](uint32_t word) { return dictionary.target.IsContent(word); };
  const bool has_content = std::any_of(source.begin(), source.end(), is_source_content) &&
                           std::any_of(offer.words.begin(), offer.words.end(), is_target_content);
  offer.values[kTaught] = offer.values[kWhole] || (has_content && share > kClearShare && listing.probability < kUnexpected);

  // Several corrections that agree on a word's new translation show a purpose too, however freely they are worded.
  offer.is_sole_change |= source.size == 1 && offer.words.size() == 1 && has_content && offer.values[kNewest] &&
                          offer.count >= kAgreeingSamples && share >= kAgreeingShare &&
                          listing.source_count && listing.probability < kUsual;
  if (listing.probability) return;
  if (offer.values[kWhole]) {
    offer.values[kWhole] += kContradiction;
  } else if (!offer.is_sole_change) {
    for (const PhraseCost cost : {kDirect, kDirectSmoothed}) offer.costs[cost] += kCountCost * std::log1p(listing.source_count);
    for (const uint32_t word : source) {
      offer.costs[kInverseLexical] -= kWordCost * std::log(BestSense(dictionary, word, offer.words) + kLeastWordProbability);
    }
  }
}

void CountChangedTerms(std::vector<Offer>& offers) {
  std::vector<const Offer*> terms;
  for (const Offer& offer : offers) {
    if (offer.is_sole_change) terms.push_back(&offer);
  }
  for (Offer& offer : offers) {
    int counted_to = offer.span.begin;
    for (const Offer* term : terms) {
      if (term->span.begin < counted_to || term->span.end > offer.span.end) continue;
      if (std::search(offer.words.begin(), offer.words.end(), term->words.begin(), term->words.end()) == offer.words.end()) continue;
      counted_to = term->span.end;
      ++offer.values[kChangedTerms];
      offer.values[kTaught] = 1;
    }
  }
}

}  // namespace topicbtg::recall
