#include "target/rescorer.hh"

#include <algorithm>
#include <cmath>

#include "common/random.hh"

namespace topicbtg::target {
namespace {

// The network cannot judge a phrase pair with a word that it has never seen, and must not overrule one that the user
// has taught. The words of such a pair are excused: each scores at least this, about as a sound translation does.
constexpr float kExcusedScore = -0.5f;
constexpr uint64_t kHashBase = 0x9e3779b97f4a7c15ULL;

uint64_t PhraseKey(uint32_t begin, uint32_t end, Array<uint32_t> words) {
  uint64_t key = Mix(uint64_t{begin} << 32 | end);
  for (const uint32_t word : words) key = Mix(key + word + 1);
  return key;
}

uint64_t SituationKey(const Event& event, const uint64_t* covered) {
  uint64_t key = event.previous + 1;
  for (const int32_t unit : event.history) key = key * kHashBase + unit;
  for (int block = 0; block < kBlocksInReach; ++block) {
    if (covered[block]) key = Mix(key + block) + covered[block];
  }
  return Mix(key);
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
  network_.Read(line, reading_);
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
      pair_.Link(i, first + j, listed == 0 && (line_.words[i] == 0 || line_.copies[i] == words[j]) ? 1 : listed, 1 / (1 + distance));
    }
  }
}

void Rescorer::AddCandidate(Array<uint32_t> words, Array<Leaf> leaves) {
  pair_.Reset(line_.words.size, words);
  is_excused_.assign(words.size, false);
  const auto is_unseen = [&](uint32_t word) { return network_.lexicon().TargetUnit(word) == kUnknown; };
  size_t first = 0;
  for (const Leaf& leaf : leaves) {
    if (leaf.begin > leaf.end || leaf.end > line_.words.size || leaf.length > words.size - first) {
      throw std::invalid_argument("a candidate's phrase pairs do not fit its line");
    }
    const Array<uint32_t> own{words.data + first, leaf.length};
    LinkWithin(leaf, own, static_cast<int>(first));
    // Id 0 is a source word that training never saw. The network cannot choose between its copy and a guess at it.
    const bool is_guess = leaf.end == leaf.begin + 1 && line_.words[leaf.begin] == 0;
    if (is_guess) pair_.Hide(first, leaf.length);
    if (is_guess || std::any_of(own.begin(), own.end(), is_unseen) ||
        (!trusted_.empty() && std::binary_search(trusted_.begin(), trusted_.end(), PhraseKey(leaf.begin, leaf.end, own)))) {
      std::fill_n(is_excused_.begin() + first, leaf.length, true);
    }
    first += leaf.length;
  }
  for (const Head head : {kForward, kBackward}) AddEvents(head);
}

void Rescorer::AddEvents(Head head) {
  HeadEvents& own = heads_[head];
  const std::vector<Event>& events = pair_.Events(head);
  const size_t length = is_excused_.size();
  covered_.assign((line_.words.size + 2) / kBlock + kBlocksInReach, 0);
  for (size_t read = 0; read < events.size(); ++read) {
    const Event& event = events[read];
    covered_[event.previous / kBlock] |= uint64_t{1} << (event.previous % kBlock);
    const uint64_t* in_reach = &covered_[FirstBlockInReach(event.previous)];
    const auto [number, is_new] = own.numbers.Insert(SituationKey(event, in_reach), static_cast<uint32_t>(own.distinct.size()));
    if (is_new) {
      Situation& situation = own.distinct.emplace_back();
      std::copy_n(event.history, kHistory, situation.history);
      std::copy_n(in_reach, kBlocksInReach, situation.covered);
      situation.previous = event.previous;
    }
    const bool is_excused = read < length && is_excused_[head == kForward ? read : length - 1 - read];
    own.uses.push_back({number, is_excused, event.unit});
  }
  own.ends.push_back(own.uses.size());
}

void Rescorer::Finish(float* values) {
  const size_t candidates = heads_[0].ends.size();
  for (const Head head : {kForward, kBackward}) {
    const HeadEvents& own = heads_[head];
    network_.Predict(head, own.distinct, reading_);
    last_scores_.assign(own.distinct.size(), {-1, 0});
    for (size_t candidate = 0, at = 0; candidate < candidates; ++candidate) {
      double sum = 0;
      for (; at < own.ends[candidate]; ++at) {
        const Use use = own.uses[at];
        auto& [unit, score] = last_scores_[use.situation];
        if (std::exchange(unit, use.unit) != use.unit) score = network_.Score(use.situation, use.unit, reading_);
        sum += use.is_excused ? std::max(score, kExcusedScore) : score;
      }
      // The arrays are mapped from files and their numbers are not checked.
      if (!(std::abs(sum) < 1e12)) throw std::invalid_argument("the target network gives no finite score");
      values[candidate * kHeads + head] = static_cast<float>(sum);
    }
  }
}

}  // namespace topicbtg::target
