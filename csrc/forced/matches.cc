#include "forced/matches.hh"

#include <cmath>

#include "phrases/table.hh"

namespace topicbtg {
namespace {

constexpr float kSingletonCostPerWord = 5;
constexpr int kManyTranslations = 48, kInterpolations = 3;

uint64_t PairHash(uint64_t source, uint64_t target) { return Mix(source) ^ target; }

float Occurrences(const std::vector<uint64_t>& sorted, uint64_t hash) {
  const auto [begin, end] = std::equal_range(sorted.begin(), sorted.end(), hash);
  return static_cast<float>(end - begin);
}

// std::partition_point for a range that is not empty, without the branches that cannot be predicted.
template <class Iterator, class Before>
Iterator Leap(Iterator first, Iterator last, Before before) {
  for (auto size = last - first; size > 1; size -= size / 2) first += before(first[size / 2]) * (size / 2);
  return first + before(*first);
}

}  // namespace

const std::vector<Match>& Matcher::Find(int64_t sentence) {
  const int n = corpus_.source.Length(sentence), m = corpus_.target.Length(sentence), longest = table_.longest;
  const auto each_span = [longest](int length, auto visit) {
    for (int begin = 0; begin < length; ++begin) {
      for (int end = begin + 1; end <= std::min(begin + longest, length); ++end) visit(begin, end);
    }
  };
  source_hashes_.Reset(corpus_.source, sentence, longest);
  target_hashes_.Reset(corpus_.target, sentence, longest);
  // A look-up is two dependent cache misses, the bucket and then the hashes. Prefetch each, and do other work
  // meanwhile.
  each_span(n, [&](int begin, int end) { __builtin_prefetch(table_.Bucket(source_hashes_.At(begin, end))); });
  CountOwnPairs(sentence);
  each_span(n, [&](int begin, int end) {
    __builtin_prefetch(table_.source_hashes + *table_.Bucket(source_hashes_.At(begin, end)));
  });
  targets_.clear();
  each_span(m, [&](int begin, int end) { targets_.push_back({target_hashes_.At(begin, end), begin, end}); });
  std::stable_sort(targets_.begin(), targets_.end(), [](const auto& a, const auto& b) { return a.hash < b.hash; });

  matches_.clear();
  each_span(n, [&](int begin, int end) {
    if (const int64_t source = table_.Find(source_hashes_.At(begin, end)); source >= 0) MatchSource(begin, end, source);
  });
  return matches_;
}

void Matcher::CountOwnPairs(int64_t sentence) {
  own_pairs_.clear();
  own_sources_.clear();
  own_targets_.clear();
  blocks_.Reset(corpus_, sentence);
  EachPhrasePair(blocks_, table_.longest, [&](int begin, int end, int target_begin, int target_end) {
    own_sources_.push_back(source_hashes_.At(begin, end));
    own_targets_.push_back(target_hashes_.At(target_begin, target_end));
    own_pairs_.push_back(PairHash(own_sources_.back(), own_targets_.back()));
  });
  std::sort(own_pairs_.begin(), own_pairs_.end());
  std::sort(own_sources_.begin(), own_sources_.end());
  std::sort(own_targets_.begin(), own_targets_.end());
}

void Matcher::MatchSource(int begin, int end, int64_t source) {
  const uint64_t* known = table_.target_hashes + table_.sources[source].first_pair;
  const uint64_t* const last = table_.target_hashes + table_.sources[source + 1].first_pair;
  if (last - known >= kManyTranslations) return MatchCommonSource(begin, end, source);
  // Intersect the two sorted lists, advancing whichever is behind by binary search.
  for (auto target = targets_.begin(); known != last && target != targets_.end();) {
    if (*known < target->hash) {
      known = Leap(known, last, [&](uint64_t each) { return each < target->hash; });
    } else if (target->hash < *known) {
      target = Leap(target, targets_.end(), [&](const TargetPhrase& each) { return each.hash < *known; });
    } else {
      Add(begin, end, source, *target++, known - table_.target_hashes);
    }
  }
}

// MatchSource for a phrase with many translations, by interpolation search. A binary search of a long list misses the
// cache at every step. Hashes are uniform, so a few interpolations come close, and those for different target phrases
// do not wait for each other.
void Matcher::MatchCommonSource(int begin, int end, int64_t source) {
  const int64_t first = table_.sources[source].first_pair, size = table_.sources[source + 1].first_pair - first;
  const uint64_t* const known = table_.target_hashes + first;
  const auto place = [size](uint64_t hash) { return static_cast<int64_t>((hash >> 32) * size >> 32); };
  guesses_.clear();
  for (const TargetPhrase& target : targets_) guesses_.push_back(place(target.hash));
  for (int step = 0; step < kInterpolations; ++step) {
    for (size_t i = 0; i < targets_.size(); ++i) {
      guesses_[i] = std::clamp<int64_t>(guesses_[i] + place(targets_[i].hash) - place(known[guesses_[i]]), 0, size - 1);
    }
  }
  for (size_t i = 0; i < targets_.size(); ++i) {
    int64_t at = guesses_[i];
    while (at > 0 && known[at] > targets_[i].hash) --at;
    while (at + 1 < size && known[at] < targets_[i].hash) ++at;
    if (known[at] == targets_[i].hash) Add(begin, end, source, targets_[i], first + at);
  }
}

void Matcher::Add(int begin, int end, int64_t source, const TargetPhrase& target, int64_t translation) {
  const Translation& pair = table_.translations[translation];
  const uint64_t source_hash = source_hashes_.At(begin, end);
  const float count = pair.count - Occurrences(own_pairs_, PairHash(source_hash, target.hash));
  float direct = -kSingletonCostPerWord * static_cast<float>(end - begin + target.end - target.begin), inverse = direct;
  if (count > 0) {
    direct = std::log(count / (table_.sources[source].count - Occurrences(own_sources_, source_hash)));
    inverse = std::log(count / (pair.target_count - Occurrences(own_targets_, target.hash)));
  }
  const float lexical = settings_.direct_lexical * pair.lexical[0] + settings_.inverse_lexical * pair.lexical[1];
  const float score = settings_.direct * direct + settings_.inverse * inverse - lexical / kCostsPerNat + settings_.phrase;
  matches_.push_back({begin, end, target.begin, target.end, source, translation, score, count == 0});
}

}  // namespace topicbtg
