#include "target/events.hh"

#include <algorithm>

namespace topicbtg::target {
namespace {

constexpr int32_t kNoPartner = -1;
// Ids go by frequency, and the commonest words are mostly articles, prepositions and the like, which often translate
// nothing. Any other word takes even a link that the lexicon does not list.
constexpr uint32_t kFunctionWords = 100;
constexpr float kUnlistedStrength = 1e-3f;

bool IsFunctionWord(uint32_t word) { return word != 0 && word <= kFunctionWords; }

}  // namespace

Lexicon::Lexicon(const Resources& model, size_t units)
    : source_units_(model.Get<int32_t>("source_units")),
      target_units_(model.Get<int32_t>("target_units")),
      partner_offsets_(model.Get<int32_t>("partner_offsets")),
      partners_(model.Get<uint32_t>("partners")),
      strengths_(model.Get<uint8_t>("strengths")) {
  const auto is_unit = [units](int32_t unit) { return 0 <= unit && static_cast<size_t>(unit) < units; };
  const bool is_sound = units > kBoundary && std::all_of(source_units_.begin(), source_units_.end(), is_unit) &&
                        std::all_of(target_units_.begin(), target_units_.end(), is_unit) &&
                        partner_offsets_.size == source_units_.size + 1 && partner_offsets_[0] == 0 &&
                        std::is_sorted(partner_offsets_.begin(), partner_offsets_.end()) &&
                        static_cast<size_t>(partner_offsets_[source_units_.size]) == partners_.size &&
                        strengths_.size == partners_.size;
  if (!is_sound) throw std::invalid_argument("the arrays of the target network's lexicon do not fit each other");
}

float Lexicon::Strength(uint32_t source, uint32_t target) const {
  if (source >= source_units_.size) return 0;
  const uint32_t *first = partners_.data + partner_offsets_[source], *last = partners_.data + partner_offsets_[source + 1];
  const uint32_t* found = std::lower_bound(first, last, target);
  return found != last && *found == target ? strengths_[found - partners_.data] / 255.f : 0;
}

void LinkedPair::Reset(size_t source_length, Array<uint32_t> target) {
  source_length_ = static_cast<int>(source_length);
  target_.resize(target.size);
  units_.assign(target.size + 2 * kHistory, kBoundary);
  for (size_t j = 0; j < target.size; ++j) {
    target_[j] = {kNoPartner, 0, IsFunctionWord(target[j])};
    units_[kHistory + j] = lexicon_.TargetUnit(target[j]);
  }
}

void LinkedPair::Link(int source, int target, float strength, float nearness) {
  const float weighted = std::max(strength, kUnlistedStrength) * nearness;
  Word& word = target_[target];
  if (weighted <= word.strength || (strength == 0 && word.may_stay_unlinked)) return;
  word.partner = source;
  word.strength = weighted;
}

// An unlinked word takes the source position of the next linked word in the direction of reading, so that "the" is
// predicted from the noun that it leads up to (Devlin et al. 2014).
const std::vector<Event>& LinkedPair::Events(Head head) {
  const int step = head == kForward ? 1 : -1;
  const int length = static_cast<int>(target_.size()), after_source = source_length_ + 1;
  const int first = step > 0 ? 0 : length - 1, boundary = first + step * length;
  const auto event_at = [&](int j) -> Event& { return events_[j == boundary ? length : j]; };
  events_.resize(length + 1);
  int position = step > 0 ? after_source : 0;
  for (int j = boundary; j != first - step; j -= step) {
    if (j != boundary && target_[j].partner != kNoPartner) position = target_[j].partner + 1;
    event_at(j).position = position;
  }
  int previous = step > 0 ? 0 : after_source;
  for (int j = first; j != boundary + step; j += step) {
    Event& event = event_at(j);
    event.unit = units_[kHistory + j];
    for (int slot = 0; slot < kHistory; ++slot) event.history[slot] = units_[kHistory + j - step * (slot + 1)];
    event.previous = previous;
    event.jump = kLongestJump + std::clamp(step * (event.position - previous), -kLongestJump, kLongestJump);
    previous = event.position;
  }
  return events_;
}

}  // namespace topicbtg::target
