#include "recall/aligner.hh"

#include <cmath>

namespace topicbtg::recall {
namespace {

constexpr int kWidestPhrase = 3;
constexpr uint32_t kCommonWords = 3000;  // a word with a higher id is rare, so the table may lack its senses
constexpr float kNullShare = 0.1f, kBesideTwin = 1e-3f;
constexpr float kChangeProbability = 0.1f, kBesideChange = 0.05f;

// [words, words of the other side]
struct Matrix {
  Matrix(int rows, int columns) : rows(rows), columns(columns), values(static_cast<size_t>(rows) * columns) {}
  float& operator()(int row, int column) { return values[static_cast<size_t>(row) * columns + column]; }

  int rows, columns;
  std::vector<float> values;
};

// A word that the model does not know, a number or a placeholder.
bool IsVerbatim(const meaning::Words& words, uint32_t id) {
  return !id || words.HasDigit(id) || (words.Spelling(id).size() > 1 && words.Spelling(id)[0] == '%');
}

// The probability of each target word given each source word, and of each source word given each target word.
void Translations(meaning::Dictionary& dictionary, const Side& source, const Side& target, Matrix& direct, Matrix& inverse) {
  const auto rarity = [](uint32_t id) { return id == 0 ? 12.0f : id > kCommonWords ? 4.0f : 1.0f; };
  for (int i = 0; i < source.Length(); ++i) {
    const meaning::Entry& entry = dictionary.Look(source.ids[i]);
    for (int j = 0; j < target.Length(); ++j) {
      const std::string_view from = source.spellings[i], to = target.spellings[j];
      const bool both_bear_meaning = (!source.ids[i] || dictionary.source.IsContent(source.ids[i])) &&
                                     (!target.ids[j] || dictionary.target.IsContent(target.ids[j]));
      float forward = (both_bear_meaning ? 3e-4f : 5e-5f) * rarity(source.ids[i]) * rarity(target.ids[j]);
      if (from == to) forward = 1;
      else if (IsRelated(to, from)) forward += 0.2f;
      float backward = forward;
      for (const meaning::Sense& sense : entry.senses) {
        if (sense.word == target.ids[j]) {
          forward += sense.inverse ? sense.direct : 0.3f * sense.direct;
          backward += sense.inverse ? sense.inverse : 0.05f * sense.direct;
        } else if (sense.inverse && IsRelated(to, dictionary.target.Spelling(sense.word))) {
          forward += 0.2f * sense.direct;
          backward += 0.2f * std::min(sense.direct, sense.inverse);
        }
      }
      direct(j, i) = forward;
      inverse(i, j) = backward;
    }
  }
  // A number, a placeholder or a name that both sides have is its own translation, however far it has moved.
  for (int i = 0; i < source.Length(); ++i) {
    const std::string_view word = source.spellings[i];
    const bool is_verbatim = IsVerbatim(dictionary.source, source.ids[i]);
    for (int twin = 0; is_verbatim && twin < target.Length(); ++twin) {
      if (target.spellings[twin] != word) continue;
      for (int j = 0; j < target.Length(); ++j) {
        if (target.spellings[j] != word) direct(j, i) *= kBesideTwin, inverse(i, j) *= kBesideTwin;
      }
      for (int other = 0; other < source.Length(); ++other) {
        if (source.spellings[other] != word) direct(twin, other) *= kBesideTwin, inverse(other, twin) *= kBesideTwin;
      }
      break;
    }
  }
  // A longer phrase of the table that the pair holds ties all its words together a little.
  for (int begin = 0; begin < source.Length(); ++begin) {
    for (int width = 2; width <= std::min(kWidestPhrase, source.Length() - begin); ++width) {
      for (const Option& option : dictionary.OptionsOf(dictionary.NodeOf(&source.ids[begin], width))) {
        const meaning::Target words = dictionary.TargetOf(option);
        const int at = static_cast<int>(std::search(target.ids.begin(), target.ids.end(), words.begin(), words.end()) - target.ids.begin());
        const float tie = 0.2f * meaning::Probability(option.costs[kDirectSmoothed]) / static_cast<float>(width * words.length);
        for (int j = at; j < std::min(at + words.length, target.Length()); ++j) {
          for (int i = begin; i < begin + width; ++i) direct(j, i) += tie, inverse(i, j) += tie;
        }
      }
    }
  }
}

// A word whose usual translations are missing has probably been translated by one that nothing else explains, and not
// by the article that the table has often seen beside it. Nor does that new word belong to a translated neighbour.
void FavourChanges(const Changes& changes, const meaning::Words& target_words, const Side& target, Matrix& direct, Matrix& inverse) {
  if (changes.lost.none() || changes.gained.none()) return;
  const float share = kChangeProbability / static_cast<float>(changes.lost.count() + changes.gained.count());
  for (int i = 0; i < inverse.rows; ++i) {
    for (int j = 0; j < target.Length(); ++j) {
      if (changes.lost[i] && changes.gained[j]) {
        direct(j, i) += share, inverse(i, j) += share;
      } else if (changes.lost[i] ? !target_words.IsContent(target.ids[j]) : changes.kept[i] && changes.gained[j]) {
        direct(j, i) *= kBesideChange, inverse(i, j) *= kBesideChange;
      }
    }
  }
}

// A link whose words both have another would tie two translations into one phrase, and neither could be used alone.
void DropBridges(std::vector<Link>& links) {
  int of_source[kLongest] = {}, of_target[kLongest] = {};
  for (const Link link : links) ++of_source[link.source], ++of_target[link.target];
  for (size_t at = links.size(); at-- > 0;) {
    const Link link = links[at];
    if (of_source[link.source] < 2 || of_target[link.target] < 2) continue;
    --of_source[link.source], --of_target[link.target];
    links.erase(links.begin() + static_cast<std::ptrdiff_t>(at));
  }
}

float JumpWeight(int jump) {
  return jump == 1 ? 1 : jump == 0 ? 0.3f : 0.25f / static_cast<float>(std::abs(jump - 1) * std::abs(jump - 1)) + 0.008f;
}

// Replaces each emission probability with the posterior of that link. A word may also come from no word, and the
// state is then the last linked position.
void Posteriors(Matrix& emissions, const std::vector<float>& from_nothing) {
  const int length = emissions.rows, states = emissions.columns;
  Matrix jumps(states + 1, states), linked(length, states), reached(length + 1, states + 1);
  for (int from = 0; from <= states; ++from) {  // row 0 is the place before the sentence
    float total = 0;
    for (int to = 0; to < states; ++to) total += jumps(from, to) = JumpWeight(to + 1 - from);
    for (int to = 0; to < states; ++to) jumps(from, to) *= (1 - kNullShare) / total;
  }
  std::vector<float> scales(length);
  reached(0, 0) = 1;
  for (int word = 0; word < length; ++word) {
    float total = 0;
    for (int from = 0; from <= states; ++from) {
      for (int to = 0; to < states; ++to) linked(word, to) += reached(word, from) * jumps(from, to);
    }
    for (int at = 0; at <= states; ++at) {
      if (at) linked(word, at - 1) *= emissions(word, at - 1);
      total += reached(word + 1, at) = reached(word, at) * kNullShare * from_nothing[word] + (at ? linked(word, at - 1) : 0);
    }
    scales[word] = 1 / total;
    for (int at = 0; at <= states; ++at) reached(word + 1, at) *= scales[word];
  }
  std::vector<float> ahead(states + 1, 1), behind(states + 1), onward(states);
  for (int word = length - 1; word >= 0; --word) {
    for (int to = 0; to < states; ++to) {
      onward[to] = emissions(word, to) * ahead[to + 1];
      emissions(word, to) = linked(word, to) * scales[word] * ahead[to + 1];
    }
    for (int from = 0; from <= states; ++from) {
      float total = kNullShare * from_nothing[word] * ahead[from];
      for (int to = 0; to < states; ++to) total += jumps(from, to) * onward[to];
      behind[from] = total * scales[word];
    }
    ahead.swap(behind);
  }
}

std::vector<float> FromNothing(const meaning::Words& words, const Side& side) {
  std::vector<float> probabilities;
  for (const uint32_t id : side.ids) probabilities.push_back(words.IsContent(id) || IsVerbatim(words, id) ? 3e-4f : 0.02f);
  return probabilities;
}

// If one content word on each side is left over, each translates the other, however far apart they are. A target word
// also counts as left over if it only hangs on a word that the table translates by another of its links.
void LinkLeftovers(meaning::Dictionary& dictionary, const Side& source, const Side& target, std::vector<Link>& links) {
  const Linked linked({source.ids, target.ids, {links.data(), links.size()}});
  const auto is_content = [](const meaning::Words& words, const Side& side, int at) {
    return side.ids[at] ? words.IsContent(side.ids[at]) : side.spellings[at].size() > 2 && static_cast<uint8_t>(side.spellings[at][0]) >= 'a';
  };
  std::vector<uint16_t> sources, targets;
  for (uint16_t i = 0; i < source.Length(); ++i) {
    if (!linked.source[i] && is_content(dictionary.source, source, i)) sources.push_back(i);
  }
  if (sources.size() != 1) return;
  const auto is_known = [&](Link link) { return dictionary.Look(source.ids[link.source]).Find(target.ids[link.target]) != nullptr; };
  for (uint16_t j = 0; j < target.Length(); ++j) {
    const auto holds_it = [&](Link link) {
      const auto is_better = [&](Link other) { return other.source == link.source && is_known(other); };
      return link.target == j && (source.ids[sources[0]] || is_known(link) || std::none_of(links.begin(), links.end(), is_better));
    };
    if (is_content(dictionary.target, target, j) && std::none_of(links.begin(), links.end(), holds_it)) targets.push_back(j);
  }
  if (targets.size() != 1) return;
  links.erase(std::remove_if(links.begin(), links.end(), [&](Link link) { return link.target == targets[0]; }), links.end());
  links.push_back({sources[0], targets[0]});
}

// An unlinked negation or number has been translated all the same: "not locked" by "offen", or "3" by "drei". Left
// so, that translation would pass for its neighbour's alone, and come back in lines that lack the word.
void LinkWhatMatters(const meaning::Dictionary& dictionary, const Side& source, const Side& target, std::vector<Link>& links) {
  Linked linked({source.ids, target.ids, {links.data(), links.size()}});
  const auto is_word = [&](int j) { return target.spellings[j].size() > 1; };
  const auto add = [&](int i, int j) {
    links.push_back({static_cast<uint16_t>(i), static_cast<uint16_t>(j)});
    linked.source[i] = linked.target[j] = true;
  };
  const auto translations = [&](int i) {
    std::vector<int> found;
    for (const Link link : links) {
      if (link.source == i) found.push_back(link.target);
    }
    return found;
  };
  for (int i = 0; i < source.Length(); ++i) {
    const bool is_negation = dictionary.source.Is(source.ids[i], meaning::kNegationWord);
    if (linked.source[i] || !(is_negation || source.spellings[i].find_first_of("0123456789") == 0)) continue;
    for (int j = 0; is_negation && j < target.Length() && !linked.source[i]; ++j) {
      if (!linked.target[j] && dictionary.target.Is(target.ids[j], meaning::kNegationWord)) add(i, j);
    }
    // Otherwise it goes with the next content word, or else with the one before.
    for (const int step : {1, -1}) {
      for (int other = i + step; other >= 0 && other < source.Length() && !linked.source[i]; other += step) {
        if (source.ids[other] && !dictionary.source.IsContent(source.ids[other])) continue;
        for (const int j : translations(other)) {
          const int beside = j - step;
          add(i, !is_negation && beside >= 0 && beside < target.Length() && is_word(beside) ? beside : j);
          if (!is_negation) break;
        }
      }
    }
  }
}

}  // namespace

std::vector<float> AlignStart(meaning::Dictionary& dictionary, const Side& source, const Side& target) {
  const int sources = source.Length(), targets = target.Length();
  if (!sources || !targets || sources > kLongest || targets > kLongest) return {};
  Matrix direct(targets, sources), inverse(sources, targets);
  Translations(dictionary, source, target, direct, inverse);
  std::vector<float> result;
  const auto append_direct = [&] {
    for (int i = 0; i < sources; ++i) {
      for (int j = 0; j < targets; ++j) result.push_back(direct(j, i));
    }
  };
  append_direct();
  Posteriors(direct, FromNothing(dictionary.target, target));
  append_direct();
  Posteriors(inverse, std::vector<float>(sources, 0.05f));
  result.insert(result.end(), inverse.values.begin(), inverse.values.end());
  return result;
}

std::vector<Link> Align(meaning::Dictionary& dictionary, const Side& source, const Side& target) {
  const int sources = source.Length(), targets = target.Length();
  if (!sources || !targets || sources > kLongest || targets > kLongest) return {};
  Matrix direct(targets, sources), inverse(sources, targets);
  Translations(dictionary, source, target, direct, inverse);
  FavourChanges(Changes(dictionary, source, target), dictionary.target, target, direct, inverse);
  Posteriors(direct, FromNothing(dictionary.target, target));
  Posteriors(inverse, FromNothing(dictionary.source, source));

  std::vector<std::pair<float, Link>> ranked;
  for (uint16_t i = 0; i < sources; ++i) {
    for (uint16_t j = 0; j < targets; ++j) {
      if (const float sum = direct(j, i) + inverse(i, j); sum > 0.5f) ranked.push_back({sum, {i, j}});
    }
  }
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
  // A link that only one direction wants must touch another, or join two words that have none (grow-diag-final-and).
  std::vector<Link> links;
  Positions has_source, has_target;
  for (int pass = 0; pass < 3; ++pass) {
    for (const auto& [sum, link] : ranked) {
      const auto touches = [link = link](Link other) { return std::abs(other.source - link.source) <= 1 && std::abs(other.target - link.target) <= 1; };
      const int free = !has_source[link.source] + !has_target[link.target];
      if (!free || !(pass == 0 ? sum > 1.2f : (pass == 2 && free == 2) || std::any_of(links.begin(), links.end(), touches))) continue;
      links.push_back(link);
      has_source[link.source] = has_target[link.target] = true;
    }
  }
  LinkLeftovers(dictionary, source, target, links);
  DropBridges(links);
  LinkWhatMatters(dictionary, source, target, links);
  std::sort(links.begin(), links.end(), [](Link a, Link b) { return std::pair(a.source, a.target) < std::pair(b.source, b.target); });
  return links;
}

}  // namespace topicbtg::recall
