#include "recall/changes.hh"

namespace topicbtg::recall {
namespace {

constexpr uint32_t kWellKnownCount = 5;
constexpr float kUsualInAnyForm = 0.05f;  // from this probability up, the other forms of a translation are usual too
// A function word is mostly swallowed from beside a content word's translation, so it needs more.
constexpr float kUsualFunctionWord = 0.1f;
// Even the model's own translations have words that only a longer phrase explains: about one for this many kept words.
constexpr int kKeptPerStray = 3;

bool IsContent(const meaning::Words& words, const Side& side, int at) {
  if (side.ids[at]) return words.IsContent(side.ids[at]);
  return side.spellings[at].size() > 1 && static_cast<uint8_t>(side.spellings[at][0]) >= 'a';
}

int CountIn(const Positions& positions, Span span) {
  int count = 0;
  for (int at = span.begin; at < span.end; ++at) count += positions[at];
  return count;
}

}  // namespace

bool IsRelated(std::string_view word, std::string_view known) {
  // Lengths are in bytes, and letters beyond ASCII take at least two.
  const size_t letter = !known.empty() && known[0] & 0x80 ? 2 : 1;
  if (known.size() < 4 * letter) return false;
  return word.find(known.substr(0, std::max(4 * letter, known.size() - 2 * letter))) != std::string_view::npos;
}

Changes::Changes(meaning::Dictionary& dictionary, const Side& source, const Side& target) {
  for (int j = 0; j < target.Length(); ++j) gained[j] = IsContent(dictionary.target, target, j);
  for (int i = 0; i < source.Length(); ++i) {
    bool is_well_known = false, is_translated = false;
    for (int j = 0; j < target.Length(); ++j) {
      if (target.spellings[j] == source.spellings[i]) is_translated = true, gained[j] = false;
    }
    for (const meaning::Sense& sense : dictionary.Look(source.ids[i]).senses) {
      const bool is_content = dictionary.target.IsContent(sense.word);
      if (sense.direct < kUsual || (!is_content && (sense.direct < kUsualFunctionWord || sense.inverse < kUsual))) continue;
      is_well_known |= is_content && sense.count >= kWellKnownCount;
      const std::string_view stem = is_content && sense.direct >= kUsualInAnyForm ? dictionary.target.Spelling(sense.word) : "";
      for (int j = 0; j < target.Length(); ++j) {
        if (target.ids[j] == sense.word || IsRelated(target.spellings[j], stem)) is_translated = true, gained[j] = false;
      }
    }
    if (!IsContent(dictionary.source, source, i)) continue;
    lost[i] = is_well_known && !is_translated;
    kept[i] = is_translated;
    unfamiliar += !is_well_known && !is_translated;
  }
}

bool Changes::IsOnlyChange(Span source, Span target) const {
  if (!lost[source.begin] || !lost[source.end - 1] || !gained[target.begin] || !gained[target.end - 1]) return false;
  const int others_lost = static_cast<int>(lost.count()) - CountIn(lost, source);
  const int others_gained = static_cast<int>(gained.count()) - CountIn(gained, target) - unfamiliar;
  return kept.any() && kKeptPerStray * (others_lost + std::max(others_gained, 0)) <= static_cast<int>(kept.count());
}

}  // namespace topicbtg::recall
