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

void Options::Collect(Sentence sentence, Features& features) {
  by_begin_.resize(sentence.length);
  spans_.clear();
  for (int begin = 0; begin < sentence.length; ++begin) {
    by_begin_[begin].begin = static_cast<uint32_t>(spans_.size());
    Source source{kRoot, {}};
    for (int last = begin; last < sentence.length; ++last) {
      const Token& token = sentence.tokens[last];
      source = token.term_length ? Source{kAbsent, {}} : Extend(source.node, token.word, features);
      if (last == begin && !source.phrases.size()) source.phrases = Impose(token, features);
      if (last == begin || source.node != kAbsent) spans_.push_back(source.phrases);
      if (source.node == kAbsent) break;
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

// The token's term, or else its copy. Nothing refers to either after its sentence, so it may point into the document.
Range Options::Impose(const Token& token, Features& features) {
  const Phrase phrase = token.term_length ? Phrase{nullptr, nullptr, &term_words_[token.copy], token.term_length}
                                          : Phrase{nullptr, &token, &token.copy, 1};
  phrases_.push_back(ScoreAlone(phrase, features));
  return {static_cast<uint32_t>(phrases_.size() - 1), static_cast<uint32_t>(phrases_.size())};
}

}  // namespace topicbtg
