#include "forced/matches.hh"

namespace topicbtg {
namespace {

constexpr float kSingletonCostPerWord = 5;

template <class T>
uint32_t Occurrences(const std::vector<T>& sorted, T value) {
  const auto [begin, end] = std::equal_range(sorted.begin(), sorted.end(), value);
  return static_cast<uint32_t>(end - begin);
}

// std::partition_point for a range that is not empty, without the branches that cannot be predicted.
template <class Iterator, class Before>
Iterator Leap(Iterator first, Iterator last, Before before) {
  for (auto size = last - first; size > 1; size -= size / 2) first += before(first[size / 2]) * (size / 2);
  return first + before(*first);
}

}  // namespace

const std::vector<Match>& Matcher::Find(int64_t sentence) {
  CountOwnPairs(sentence);
  const int n = corpus_.source.Length(sentence), m = corpus_.target.Length(sentence), longest = table_.source.longest;
  targets_.clear();
  for (int begin = 0; begin < m; ++begin) {
    for (int end = begin + 1; end <= std::min(begin + longest, m); ++end) {
      targets_.push_back({table_.target.At(corpus_.target.offsets[sentence] + begin, end - begin), begin, end});
    }
  }
  std::stable_sort(targets_.begin(), targets_.end(), [](const auto& a, const auto& b) { return a.ngram < b.ngram; });

  matches_.clear();
  for (int begin = 0; begin < n; ++begin) {
    for (int end = begin + 1; end <= std::min(begin + longest, n); ++end) {
      const uint32_t source = table_.source.At(corpus_.source.offsets[sentence] + begin, end - begin);
      const uint32_t* known = table_.targets + table_.first_pair[source];
      const uint32_t* const last = table_.targets + table_.first_pair[source + 1];
      // Both lists are sorted, and either may be far the longer, so each leaps to the other's place.
      for (auto target = targets_.begin(); known != last && target != targets_.end();) {
        if (*known < target->ngram) {
          known = Leap(known, last, [&](uint32_t each) { return each < target->ngram; });
        } else if (target->ngram < *known) {
          target = Leap(target, targets_.end(), [&](const TargetPhrase& each) { return each.ngram < *known; });
        } else {
          Add(begin, end, *target++, table_.pairs.begin[known - table_.targets]);
        }
      }
    }
  }
  return matches_;
}

void Matcher::CountOwnPairs(int64_t sentence) {
  own_pairs_.clear();
  own_sources_.clear();
  own_targets_.clear();
  blocks_.Reset(corpus_, sentence);
  EachPhrasePair(blocks_, table_.source.longest, [&](int begin, int end, int target_begin, int target_end) {
    own_sources_.push_back(table_.source.At(corpus_.source.offsets[sentence] + begin, end - begin));
    own_targets_.push_back(table_.target.At(corpus_.target.offsets[sentence] + target_begin, target_end - target_begin));
    own_pairs_.push_back(uint64_t{own_sources_.back()} << 32 | own_targets_.back());
  });
  std::sort(own_pairs_.begin(), own_pairs_.end());
  std::sort(own_sources_.begin(), own_sources_.end());
  std::sort(own_targets_.begin(), own_targets_.end());
}

void Matcher::Add(int begin, int end, const TargetPhrase& target, const PairCount& pair) {
  const float count = static_cast<float>(pair.count - Occurrences(own_pairs_, pair.Key()));
  float direct = -kSingletonCostPerWord * static_cast<float>(end - begin + target.end - target.begin), inverse = direct;
  if (count > 0) {
    const uint32_t sources = table_.source_counts[pair.source] - Occurrences(own_sources_, pair.source);
    const uint32_t targets = table_.target_counts[pair.target] - Occurrences(own_targets_, pair.target);
    direct = std::log(count / static_cast<float>(sources));
    inverse = std::log(count / static_cast<float>(targets));
  }
  const float lexical = settings_.direct_lexical * pair.lexical[0] + settings_.inverse_lexical * pair.lexical[1];
  const float score = settings_.direct * direct + settings_.inverse * inverse - lexical / kCostsPerNat + settings_.phrase;
  matches_.push_back({begin, end, target.begin, target.end, &pair, score, count == 0});
}

}  // namespace topicbtg
