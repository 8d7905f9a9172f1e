// The two kinds of collection that pairs are recalled from. Each can list the pairs whose source has a given word.
#pragma once

#include <charconv>
#include <vector>

#include "recall/pair.hh"
#include "recall/spellings.hh"

namespace topicbtg::recall {

// The training text as it lies in the model folder, with the index of its `memory` part. It may be empty.
class TrainingPairs {
 public:
  explicit TrainingPairs(const Resources& model) {
    if (!model.Has("training.postings")) return;
    source_ = model.Get<uint32_t>("training.source_words");
    target_ = model.Get<uint32_t>("training.target_words");
    links_ = model.Get<Link>("training.links");
    postings_ = model.Get<uint32_t>("training.postings");
    source_offsets_ = model.Get<int64_t>("training.source_offsets");
    target_offsets_ = model.Get<int64_t>("training.target_offsets");
    link_offsets_ = model.Get<int64_t>("training.link_offsets");
    posting_offsets_ = model.Get<int64_t>("training.posting_offsets");
  }

  Pair operator[](uint32_t pair) const {
    return {Row(source_, source_offsets_, pair), Row(target_, target_offsets_, pair), Row(links_, link_offsets_, pair)};
  }
  Text Source(uint32_t pair) const { return Row(source_, source_offsets_, pair); }
  float UsualRatio() const { return static_cast<float>(target_.size) / static_cast<float>(source_.size); }
  size_t Frequency(uint32_t word) const { return Row(postings_, posting_offsets_, word).size; }

  // Calls visit(pair) for up to `limit` pairs with the word, the latest first.
  template <class Visit>
  void ForEachWith(uint32_t word, size_t limit, Visit visit) const {
    const Array<uint32_t> pairs = Row(postings_, posting_offsets_, word);
    for (size_t i = 1; i <= std::min(limit, pairs.size); ++i) visit(pairs[pairs.size - i]);
  }

 private:
  // Empty if the row does not exist or its offsets are damaged.
  template <class T>
  static Array<T> Row(Array<T> values, Array<int64_t> offsets, size_t row) {
    if (row + 1 >= offsets.size) return {};
    const size_t first = offsets[row], last = offsets[row + 1];
    return first <= last && last <= values.size ? Array<T>{values.data + first, last - first} : Array<T>{};
  }

  Array<uint32_t> source_, target_, postings_;
  Array<Link> links_;
  Array<int64_t> source_offsets_, target_offsets_, link_offsets_, posting_offsets_;
};

// The pairs that were learnt after training, oldest first. Each source position points to the one before it with the
// same word, and to the one before it with the same two words, so adding a pair costs only its own length.
class LearntPairs {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  LearntPairs(const meaning::Words& source, const meaning::Words& target) : source_words(source), target_words(target) {}

  // Each line is a pair: its source words, its target words and its links, between tabs, as in "a b\tc\t0 0 1 0".
  void Add(std::string_view lines) {
    if (!size()) {
      // A store is loaded in one call. Room that goes unused costs nothing, and growing by copies would.
      const size_t words = lines.size() / 8;
      source_.reserve(words), target_.reserve(words), links_.reserve(words), places_.reserve(words);
    }
    Split(lines, '\n', [&](std::string_view line) { AddPair(line); });
  }

  size_t size() const { return rows_.size() - 1; }
  Pair operator[](uint32_t pair) const {
    const Row &row = rows_[pair], &next = rows_[pair + 1];
    return {Source(pair), {target_.data() + row.target, next.target - row.target}, {links_.data() + row.links, next.links - row.links}};
  }
  Text Source(uint32_t pair) const { return {source_.data() + rows_[pair].source, rows_[pair + 1].source - rows_[pair].source}; }
  size_t Frequency(uint32_t word) const { return word < words_.size() ? words_[word].count : 0; }

  // The newest pair with exactly this source, or kNone.
  uint32_t Find(const uint32_t* words, int length) const {
    if (by_source_.empty()) return kNone;
    for (uint32_t pair = by_source_[HashOf(words, length) % kBuckets]; pair != kNone; pair = rows_[pair].same_bucket) {
      const Text source = Source(pair);
      if (std::equal(source.begin(), source.end(), words, words + length)) return pair;
    }
    return kNone;
  }

  template <class Visit>
  void ForEachWith(uint32_t word, size_t limit, Visit visit) const {
    ForEachPlace(&word, 1, limit, [&](uint32_t pair, int) { visit(pair); });
  }

  // Calls visit(pair, position) for up to `limit` places of one or two words, the newest first.
  template <class Visit>
  void ForEachPlace(const uint32_t* words, int length, size_t limit, Visit visit) const {
    if (!Frequency(words[0]) || !Frequency(words[length - 1])) return;
    uint32_t at = length == 1 ? words_[words[0]].last : by_bigram_[HashOf(words, 2) % kBuckets];
    // Places that must be passed over count too, though less, so that the time stays bounded.
    for (size_t effort = 0; at != kNone && effort < 4 * limit; ++effort) {
      const Place& place = places_[at];
      if (!rows_[place.pair].is_superseded && std::equal(words, words + length, &source_[at])) {
        visit(place.pair, static_cast<int>(at - rows_[place.pair].source));
        effort += 3;
      }
      at = length == 1 ? place.same_word : place.same_bucket;
    }
  }

  Spellings source_words, target_words;

 private:
  static constexpr size_t kBuckets = 1 << 18;

  struct Row {
    uint32_t source, target, links;  // where they start
    uint32_t same_bucket;
    bool is_superseded;  // a newer pair has the same source
  };
  struct Place {
    uint32_t pair, same_word, same_bucket;
  };
  struct Word {
    uint32_t last = kNone, count = 0;
  };

  void AddPair(std::string_view line) {
    int field = 0, end = 0;
    Link link{};
    Split(line, '\t', [&](std::string_view text) {
      Split(text, ' ', [&](std::string_view item) {
        if (field == 0) source_.push_back(source_words.Id(item));
        if (field == 1) target_.push_back(target_words.Id(item));
        if (field != 2) return;
        std::from_chars(item.data(), item.data() + item.size(), end++ % 2 ? link.target : link.source);
        if (end % 2 == 0) links_.push_back(link);
      });
      ++field;
    });
    const uint32_t pair = static_cast<uint32_t>(size());
    rows_.push_back({static_cast<uint32_t>(source_.size()), static_cast<uint32_t>(target_.size()), static_cast<uint32_t>(links_.size()), kNone, false});
    places_.resize(source_.size(), {pair, kNone, kNone});
    if (const Pair added = (*this)[pair]; added.IsSound() && added.source.size && added.target.size) Index(pair);
  }

  void Index(uint32_t pair) {
    if (by_source_.empty()) by_source_ = by_bigram_ = std::vector<uint32_t>(kBuckets, kNone);
    const Text source = Source(pair);
    const int length = static_cast<int>(source.size);
    if (const uint32_t older = Find(source.data, length); older != kNone) rows_[older].is_superseded = true;
    rows_[pair].same_bucket = std::exchange(by_source_[HashOf(source.data, length) % kBuckets], pair);
    for (uint32_t at = rows_[pair].source; at < source_.size(); ++at) {
      if (source_[at] >= words_.size()) words_.resize(source_[at] + 1);
      Word& word = words_[source_[at]];
      ++word.count;
      places_[at].same_word = std::exchange(word.last, at);
      if (at + 1 < source_.size()) places_[at].same_bucket = std::exchange(by_bigram_[HashOf(&source_[at], 2) % kBuckets], at);
    }
  }

  std::vector<Row> rows_{{0, 0, 0, kNone, false}};
  std::vector<uint32_t> source_, target_, by_source_, by_bigram_;
  std::vector<Link> links_;
  std::vector<Place> places_;
  std::vector<Word> words_;
};

}  // namespace topicbtg::recall
