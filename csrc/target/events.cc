#include "target/events.hh"

#include <algorithm>

#include "context/encoder.hh"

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
    : target_units_(model.Get<int32_t>("context.target_units")),
      partner_offsets_(model.Get<int32_t>("context.target.partner_offsets")),
      partners_(model.Get<uint32_t>("context.target.partners")),
      strengths_(model.Get<uint8_t>("context.target.strengths")) {
  const auto is_unit = [units](int32_t unit) { return 0 <= unit && static_cast<size_t>(unit) < units; };
  context::RequireFit(units > kBoundary && std::all_of(target_units_.begin(), target_units_.end(), is_unit) &&
                      partner_offsets_.size && partner_offsets_[0] == 0 &&
                      std::is_sorted(partner_offsets_.begin(), partner_offsets_.end()) &&
                      static_cast<size_t>(partner_offsets_[partner_offsets_.size - 1]) == partners_.size &&
                      strengths_.size == partners_.size);
}

Array<uint32_t> Lexicon::Partners(uint32_t source) const {
  if (source >= partner_offsets_.size - 1) return {};
  return {partners_.data + partner_offsets_[source], static_cast<size_t>(partner_offsets_[source + 1] - partner_offsets_[source])};
}

float Lexicon::Strength(uint32_t source, uint32_t target) const {
  const Array<uint32_t> partners = Partners(source);
  const uint32_t* found = std::lower_bound(partners.begin(), partners.end(), target);
  return found != partners.end() && *found == target ? strengths_[found - partners_.data] / 255.f : 0;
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
  const int first = step > 0 ? 0 : length - 1;
  events_.resize(length + 1);
  int previous = step > 0 ? 0 : after_source, placed = 0;
  for (int read = 0; read <= length; ++read) {
    const int j = first + step * read;
    Event& event = events_[read];
    event.unit = units_[kHistory + j];
    for (int slot = 0; slot < kHistory; ++slot) event.history[slot] = units_[kHistory + j - step * (slot + 1)];
    event.previous = previous;
    if (read < length && target_[j].partner == kNoPartner) continue;
    previous = read < length ? target_[j].partner + 1 : step > 0 ? after_source : 0;
    for (; placed <= read; ++placed) events_[placed].position = previous;
  }
  return events_;
}

}  // namespace topicbtg::target
