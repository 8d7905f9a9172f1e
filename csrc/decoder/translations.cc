#include "decoder/translations.hh"

#include <queue>

namespace topicbtg {

void Translations::Reset(uint32_t count, size_t feature_count, bool with_leaves, bool with_alternatives, bool with_verdicts) {
  count_ = count;
  feature_count_ = feature_count;
  with_leaves_ = with_leaves;
  with_alternatives_ = with_alternatives;
  with_verdicts_ = with_verdicts;
  alternatives.Reset(feature_count);
  line_length_ = 0;
  lines.Clear();
  sentences_.Clear();
}

void Translations::AddSentence(Chart& chart, uint32_t goal, uint32_t length) {
  kbest_.Reset(chart.forest, chart.options);
  if (feature_count_) replay_.Reset(chart, feature_count_);
  Candidates& out = sentences_;
  uint32_t opened = 0, group = static_cast<uint32_t>(alternatives.found.group_offsets.size() - 1);
  auto read = [&](uint32_t id) {
    if (feature_count_) replay_.Add(id, &out.features[out.features.size() - feature_count_]);
    const Join join = chart.forest[id].join;
    if (with_alternatives_) walked_.push_back(id);
    // The merge with the start marker joins no two phrases.
    opened += (join.rule <= kPrefix) - (join.rule == kStart);
    if (join.rule != kLeaf) return;
    const Phrase& phrase = chart.options[chart.forest[id].left].phrase;
    out.words.insert(out.words.end(), phrase.words, phrase.words + phrase.length);
    if (!with_leaves_) return;
    const meaning::Verdict verdict = with_verdicts_ ? chart.options.Review(phrase, join.begin, join.end) : meaning::Verdict{};
    out.leaves.push_back({line_length_ + join.begin, line_length_ + join.end, static_cast<uint32_t>(phrase.length),
                          opened, group++, phrase.option ? phrase.option->count : 0u, verdict.dropped, verdict.negation});
    opened = 0;
  };
  for (uint32_t rank = 0; rank < count_; ++rank) {
    const Derivation* derivation = kbest_.Get(goal, rank);
    if (!derivation) break;
    out.scores.push_back(derivation->score);
    out.features.resize(out.features.size() + feature_count_);
    walked_.clear();
    kbest_.Walk(goal, rank, read);
    if (with_alternatives_) alternatives.AddDerivation(chart, walked_);
    out.word_offsets.push_back(static_cast<int64_t>(out.words.size()));
    out.leaf_offsets.push_back(static_cast<int64_t>(out.leaves.size()));
  }
  line_length_ += length;
  out.group_offsets.push_back(static_cast<int64_t>(out.scores.size()));
}

void Translations::Extend(const std::vector<Path>& paths, size_t sentence, std::vector<Path>& longer) const {
  const int64_t first = sentences_.group_offsets[sentence], size = sentences_.group_offsets[sentence + 1] - first;
  const auto worse = [](const Path& a, const Path& b) { return a.score < b.score; };
  std::priority_queue<Path, std::vector<Path>, decltype(worse)> frontier(worse);
  const auto queue = [&](uint32_t previous, uint32_t candidate) {
    if (previous == paths.size() || candidate == size) return;
    frontier.push({paths[previous].score + sentences_.scores[first + candidate], previous, candidate});
  };
  for (queue(0, 0); !frontier.empty() && longer.size() < count_;) {
    const Path path = longer.emplace_back(frontier.top());
    frontier.pop();
    queue(path.previous, path.candidate + 1);
    if (path.candidate == 0) queue(path.previous + 1, 0);
  }
}

void Translations::EndLine() {
  const size_t count = sentences_.group_offsets.size() - 1;
  std::vector<std::vector<Path>> paths(count + 1);
  paths[0] = {Path{}};
  for (size_t sentence = 0; sentence < count; ++sentence) Extend(paths[sentence], sentence, paths[sentence + 1]);

  std::vector<int64_t> chosen(count);
  for (const Path& whole : paths[count]) {
    const Path* path = &whole;
    for (size_t sentence = count; sentence-- > 0; path = &paths[sentence][path->previous]) {
      chosen[sentence] = sentences_.group_offsets[sentence] + path->candidate;
    }
    lines.scores.push_back(static_cast<float>(whole.score));
    lines.features.resize(lines.features.size() + feature_count_);
    float* features = lines.features.data() + lines.features.size() - feature_count_;
    for (const int64_t candidate : chosen) {
      lines.words.insert(lines.words.end(), sentences_.words.begin() + sentences_.word_offsets[candidate],
                         sentences_.words.begin() + sentences_.word_offsets[candidate + 1]);
      lines.leaves.insert(lines.leaves.end(), sentences_.leaves.begin() + sentences_.leaf_offsets[candidate],
                          sentences_.leaves.begin() + sentences_.leaf_offsets[candidate + 1]);
      for (size_t i = 0; i < feature_count_; ++i) features[i] += sentences_.features[candidate * feature_count_ + i];
    }
    lines.word_offsets.push_back(static_cast<int64_t>(lines.words.size()));
    lines.leaf_offsets.push_back(static_cast<int64_t>(lines.leaves.size()));
  }
  lines.group_offsets.push_back(static_cast<int64_t>(lines.scores.size()));
  line_length_ = 0;
  sentences_.Clear();
}

}  // namespace topicbtg
