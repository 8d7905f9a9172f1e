#include "decoder/options.hh"

namespace topicbtg {
namespace {

void Require(bool sound) {
  if (!sound) throw std::out_of_range("the phrase table points outside itself");
}

ScoredPhrase ScoreAlone(const Phrase& phrase, Features& features) {
  ScoredPhrase scored{phrase, 0, {}, {}};
  ScoreSum sum{0};
  features.ScorePhrase(phrase, scored.state, sum);
  scored.score = sum.score;
  return scored;
}

}  // namespace

Options::Options(const Resources& model, int limit, float threshold)
    : nodes_(model.Get<TrieNode>("phrases.nodes")),
      options_(model.Get<Option>("phrases.options")),
      target_text_(model.Get<uint32_t>("phrases.target_text")),
      limit_(limit),
      threshold_(threshold) {}

void Options::Forget() {
  source_ids_.Clear();
  sources_.clear();
  phrases_.clear();
}

void Options::BeginDocument(const Resources& document) {
  document_ = document.Get<Token>("tokens").data;
  extras_ = document.Get<ExtraOption>("extra.records");
  extra_words_ = document.Get<uint32_t>("extra.words");
}

void Options::Collect(Sentence sentence, Features& features) {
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
    Source source{kRoot, {}};
    for (int width = 1; begin + width <= sentence.length; ++width) {
      const Token& token = sentence.tokens[begin + width - 1];
      source = token.is_fixed || source.node == kAbsent ? Source{kAbsent, {}} : Extend(source.node, token.word, features);
      if (source.node == kAbsent && width > widest) break;
      if (width == 1 && !source.phrases.size() && !token.is_fixed) source.phrases = Copy(token, features);
      spans_.push_back(extras.size() ? WithExtras(source, extras, width, features) : source.phrases);
    }
    by_begin_[begin].end = static_cast<uint32_t>(spans_.size());
  }
}

Options::Source Options::Extend(uint64_t node, uint32_t word, Features& features) {
  const auto [id, is_new] = source_ids_.Insert(Mix(Mix(node) ^ word), static_cast<uint32_t>(sources_.size()));
  if (is_new) {
    // The entry stands before anything can throw, so that the ids stay in step.
    sources_.push_back({kAbsent, {}});
    if (const uint64_t child = Child(node, word); child != kAbsent) sources_[id] = {child, Score(child, features)};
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

Range Options::Score(uint64_t node, Features& features) {
  const uint64_t first = nodes_[node].options, last = first + nodes_[node].option_count;
  Require(last <= options_.size);
  for (uint64_t i = first; i < last; ++i) {
    Require(options_[i].length && options_[i].target + options_[i].length <= target_text_.size);
    __builtin_prefetch(&target_text_[options_[i].target]);
  }
  scratch_.clear();
  order_.clear();
  for (uint64_t i = first; i < last; ++i) {
    const Option& option = options_[i];
    scratch_.push_back(ScoreAlone({&option, nullptr, &target_text_[option.target], option.length}, features));
    order_.emplace_back(-scratch_.back().score, static_cast<uint32_t>(i - first));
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
  phrases_.push_back(ScoreAlone({nullptr, &token, &token.copy, 1}, features));
  return {static_cast<uint32_t>(phrases_.size() - 1), static_cast<uint32_t>(phrases_.size())};
}

// A new list of the source phrase's options and those extra ones that have its width.
Range Options::WithExtras(Source source, Range extras, int width, Features& features) {
  const uint32_t first = static_cast<uint32_t>(phrases_.size());
  for (uint32_t index = extras.begin; index < extras.end; ++index) {
    const ExtraOption& extra = extras_[index];
    if (extra.width != width) continue;
    if (!extra.entry.length || size_t{extra.first_word} + extra.entry.length > extra_words_.size) {
      throw std::invalid_argument("an extra option has no words");
    }
    Phrase phrase{nullptr, nullptr, &extra_words_[extra.first_word], extra.entry.length, static_cast<int>(index)};
    if (extra.has_entry) {
      const Option* known = Find(source.node, phrase);
      phrase.option = known ? known : &extra.entry;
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
