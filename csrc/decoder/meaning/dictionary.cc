#include "decoder/meaning/dictionary.hh"

#include "common/prefetch.hh"
#include "common/random.hh"

namespace topicbtg::meaning {

constexpr size_t kStem = 7;  // in bytes
constexpr uint32_t kCommonWords = 1000;

Dictionary::Dictionary(const Resources& model)
    : source(model, "source"),
      target(model, "target"),
      nodes_(model.Get<TrieNode>("phrases.nodes")),
      options_(model.Get<Option>("phrases.options")),
      target_text_(model.Get<uint32_t>("phrases.target_text")),
      usual_negation_(model.Get<uint32_t>("meaning.usual_negation")),
      negation_pairs_(model.Get<WordPair>("meaning.negation_pairs")) {
  for (uint32_t word = 1; word < kCommonWords; ++word) {
    if (source.Is(word, kNegationWord)) source_negations_.push_back(word);
  }
}

void Dictionary::Forget() {
  ids_.Clear();
  entries_.clear();
  bytes_ = 0;
}

const Entry& Dictionary::Look(uint32_t word) {
  const auto [id, is_new] = ids_.Insert(Mix(word), static_cast<uint32_t>(entries_.size()));
  if (is_new) {
    entries_.emplace_back();  // before anything can throw, so that the ids stay in step
    entries_.back() = Read(word);
    bytes_ += sizeof(Entry) + entries_.back().senses.capacity() * sizeof(Sense);
  }
  return entries_[id];
}

uint64_t Dictionary::NodeOf(const uint32_t* words, int length) const {
  uint64_t node = words[0] < source.size() ? words[0] : UINT64_MAX;
  for (int i = 1; i < length && node < nodes_.size - 1; ++i) {
    const TrieNode *first = nodes_.data + std::min<uint64_t>(nodes_[node].children, nodes_.size),
                   *last = std::max(first, nodes_.data + std::min<uint64_t>(nodes_[node + 1].children, nodes_.size));
    const TrieNode* child = std::partition_point(first, last, [&](const TrieNode& each) { return each.word < words[i]; });
    node = child != last && child->word == words[i] ? static_cast<uint64_t>(child - nodes_.data) : UINT64_MAX;
  }
  return node;
}

Array<Option> Dictionary::OptionsOf(uint64_t node) const {
  if (node >= nodes_.size) return {};
  const uint64_t first = nodes_[node].options, last = first + nodes_[node].option_count;
  bool is_sound = last <= options_.size;
  for (uint64_t i = first; is_sound && i < last; ++i) is_sound = options_[i].target + options_[i].length <= target_text_.size;
  if (!is_sound) throw std::out_of_range("the phrase table points outside itself");
  return {options_.data + first, static_cast<size_t>(last - first)};
}

Entry Dictionary::Read(uint32_t word) const {
  Entry entry;
  const Array<Option> options = OptionsOf(word);
  for (const Option& option : options) Prefetch(&target_text_[option.target]);
  entry.senses.reserve(options.size);
  float negated_share = 0;
  uint32_t negated_count = 0;
  for (const Option& option : options) {
    const float direct = Probability(option.costs[kDirect]);
    const Target phrase = TargetOf(option);
    for (const uint32_t each : phrase) {
      if (!entry.Find(each)) entry.senses.push_back({each, 0, 0, 0});
      Sense& sense = entry.senses[entry.Find(each) - entry.senses.data()];
      sense.count += option.count;
      sense.direct += direct;
      if (phrase.length == 1) sense.inverse = Probability(option.costs[kInverse]);
    }
    // A negation with no content word is what a slip of the aligner looks like, so it needs more evidence.
    const bool is_bare = std::none_of(phrase.begin(), phrase.end(), [&](uint32_t each) { return target.IsContent(each); });
    if (HasNegation(phrase) && !IsSeenWithoutNegation(option, options) && (!is_bare || option.count > 2)) {
      negated_share += direct;
      // One line gives several options, with and without the words beside them, so their counts do not add up.
      negated_count = std::max<uint32_t>(negated_count, option.count);
    }
  }
  for (const Sense& sense : entry.senses) {
    if (target.IsContent(sense.word)) entry.firmness = std::max(entry.firmness, sense.direct);
  }
  // The aligner may give the negation of "could not" to "could". That word then has none of its own.
  if (negated_count && 2 * CountBesideNegation(word) >= negated_count) return entry;
  entry.is_negation = negated_count >= 3 && negated_share >= 0.6f;
  entry.can_be_negation = negated_count >= 2 && negated_share >= (source.IsContent(word) ? 0.05f : 0.15f);
  return entry;
}

// The count of the commonest negated translation of this word with a negation before or after it.
uint32_t Dictionary::CountBesideNegation(uint32_t word) const {
  uint32_t count = 0;
  for (const uint32_t negation : source_negations_) {
    const uint32_t words[3] = {negation, word, negation};
    for (const uint32_t* pair : {words, words + 1}) {
      for (const Option& option : OptionsOf(NodeOf(pair, 2))) {
        if (option.count > count && HasNegation(TargetOf(option))) count = option.count;
      }
    }
  }
  return count;
}

bool Dictionary::HasNegation(Target phrase) const {
  for (int i = 0; i < phrase.length; ++i) {
    if (target.Is(phrase.words[i], kNegationWord)) return true;
    for (const WordPair pair : negation_pairs_) {
      if (pair.first == (i ? phrase.words[i - 1] : 0) && pair.second == phrase.words[i]) return true;
    }
  }
  return false;
}

bool Dictionary::IsSeenNegated(uint32_t word, Array<Option> options) const {
  return std::any_of(options.begin(), options.end(),
                     [&](const Option& other) { return TargetOf(other).Has(word) && HasNegation(TargetOf(other)); });
}

bool Dictionary::IsSeenWithoutNegation(const Option& negated, Array<Option> options) const {
  const Target longer = TargetOf(negated);
  return std::any_of(options.begin(), options.end(), [&](const Option& other) {
    const Target shorter = TargetOf(other);
    const auto is_in_longer = [&](uint32_t word) {
      // Negation often comes with another form of the verb, so the start of a content word is enough.
      const auto is_akin = [&](uint32_t other) { return target.Spelling(other).substr(0, kStem) == target.Spelling(word).substr(0, kStem); };
      return longer.Has(word) || (target.IsContent(word) && std::any_of(longer.begin(), longer.end(), is_akin));
    };
    const auto is_content = [&](uint32_t word) { return target.IsContent(word); };
    return other.count >= negated.count && !HasNegation(shorter) && std::all_of(shorter.begin(), shorter.end(), is_in_longer) &&
           std::count_if(shorter.begin(), shorter.end(), is_content) == std::count_if(longer.begin(), longer.end(), is_content);
  });
}

}  // namespace topicbtg::meaning
