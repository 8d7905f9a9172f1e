#include "target/rescorer.hh"

#include <algorithm>
#include <cmath>

#include "common/random.hh"

namespace topicbtg::target {
namespace {

// The network cannot judge a phrase pair with a word that it has never seen, and must not overrule one that the user
// has taught. The words of such a pair are excused: each scores at least this, about as a sound translation does.
constexpr float kExcusedScore = -0.5f;
// So many events at a time keep their layers in the processor's cache.
constexpr size_t kEventsAtOnce = 48;
constexpr uint64_t kHashBase = 0x9e3779b97f4a7c15ULL;

uint64_t PhraseKey(uint32_t begin, uint32_t end, Array<uint32_t> words) {
  uint64_t key = Mix(uint64_t{begin} << 32 | end);
  for (const uint32_t word : words) key = Mix(key + word + 1);
  return key;
}

// The jump follows from the two positions.
uint64_t EventKey(const Event& event) {
  uint64_t key = event.unit + 1;
  for (const int32_t unit : event.history) key = key * kHashBase + unit;
  return Mix((key * kHashBase + event.position) * kHashBase + event.previous);
}

}  // namespace

void Rescorer::StartLine(const SourceLine& line) {
  line_ = line;
  trusted_.clear();
  for (HeadEvents& head : heads_) {
    head.numbers.Clear();
    head.distinct.clear();
    head.uses.clear();
    head.ends.clear();
  }
  network_.Read(line.words, reading_);
}

void Rescorer::Trust(uint32_t begin, uint32_t end, Array<uint32_t> words) {
  const uint64_t key = PhraseKey(begin, end, words);
  trusted_.insert(std::lower_bound(trusted_.begin(), trusted_.end(), key), key);
}

// The phrase table keeps no links, so any two words of a phrase pair may be linked.
void Rescorer::LinkWithin(const Leaf& leaf, Array<uint32_t> words, int first) {
  const float width = static_cast<float>(leaf.end - leaf.begin), length = static_cast<float>(leaf.length);
  for (uint32_t i = leaf.begin; i < leaf.end; ++i) {
    for (uint32_t j = 0; j < leaf.length; ++j) {
      const float listed = network_.lexicon().Strength(line_.words[i], words[j]);
      const float distance = std::abs((i - leaf.begin + 0.5f) / width - (j + 0.5f) / length);
      pair_.Link(i, first + j, listed == 0 && line_.copies[i] == words[j] ? 1 : listed, 1 / (1 + distance));
    }
  }
}

void Rescorer::AddCandidate(Array<uint32_t> words, Array<Leaf> leaves) {
  pair_.Reset(line_.words.size, words);
  is_excused_.assign(words.size + 1, false);
  const auto is_unseen = [&](uint32_t word) { return network_.lexicon().TargetUnit(word) == kUnknown; };
  size_t first = 0;
  for (const Leaf& leaf : leaves) {
    if (leaf.begin > leaf.end || leaf.end > line_.words.size || leaf.length > words.size - first) {
      throw std::invalid_argument("a candidate's phrase pairs do not fit its line");
    }
    const Array<uint32_t> own{words.data + first, leaf.length};
    LinkWithin(leaf, own, static_cast<int>(first));
    if (std::any_of(own.begin(), own.end(), is_unseen) ||
        (!trusted_.empty() && std::binary_search(trusted_.begin(), trusted_.end(), PhraseKey(leaf.begin, leaf.end, own)))) {
      std::fill_n(is_excused_.begin() + first, leaf.length, true);
    }
    first += leaf.length;
  }
  for (const Head head : {kForward, kBackward}) {
    HeadEvents& own = heads_[head];
    const uint8_t* is_excused = is_excused_.data();
    for (const Event& event : pair_.Events(head)) {
      const auto [number, is_new] = own.numbers.Insert(EventKey(event), static_cast<uint32_t>(own.distinct.size()));
      if (is_new) own.distinct.push_back(event);
      own.uses.push_back({number, *is_excused++});
    }
    own.ends.push_back(own.uses.size());
  }
}

void Rescorer::Finish(float* values) {
  const size_t candidates = heads_[0].ends.size();
  for (const Head head : {kForward, kBackward}) {
    const HeadEvents& own = heads_[head];
    scores_.resize(own.distinct.size());
    for (size_t first = 0; first < scores_.size(); first += kEventsAtOnce) {
      const int count = static_cast<int>(std::min(kEventsAtOnce, scores_.size() - first));
      network_.Score(head, &own.distinct[first], count, reading_, &scores_[first]);
    }
    for (size_t candidate = 0, at = 0; candidate < candidates; ++candidate) {
      double sum = 0;
      for (; at < own.ends[candidate]; ++at) {
        const float score = scores_[own.uses[at].event];
        sum += own.uses[at].is_excused ? std::max(score, kExcusedScore) : score;
      }
      // The arrays are mapped from files and their numbers are not checked.
      if (!(std::abs(sum) < 1e12)) throw std::invalid_argument("the target network gives no finite score");
      values[candidate * kHeads + head] = static_cast<float>(sum);
    }
  }
}

}  // namespace topicbtg::target
