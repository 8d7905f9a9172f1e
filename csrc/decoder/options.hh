// Finds the translation options of a sentence's spans: the phrase table's, and the document's extra ones. The table's
// are scored once for each source phrase and kept until the cache is emptied.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "decoder/features/registry.hh"
#include "decoder/id_table.hh"
#include "decoder/meaning/judge.hh"

namespace topicbtg {

struct ScoredPhrase {
  Phrase phrase;
  float score;
  Features::State state;
  Features::Memo memo;
};

// An option that the document brings for one of its spans. decoder/document.py mirrors this.
#pragma pack(push, 1)
struct ExtraOption {
  uint32_t start;       // among the document's tokens
  uint32_t first_word;  // among its extra words
  uint16_t width;       // in source words
  uint8_t has_entry;    // whether `entry` holds costs, and not just the length
  Option entry;
};
#pragma pack(pop)

struct Range {
  uint32_t begin = 0, end = 0;

  uint32_t size() const { return end - begin; }
};

class Options {
 public:
  // A source phrase keeps at most `limit` options, within `threshold` of its best. With `keeps_meaning`, it loses
  // those that the judge finds fault with.
  Options(const Resources& model, int limit, float threshold, bool keeps_meaning);

  void BeginDocument(const Resources& document);
  // With `strict`, each option keeps its own negation, so that no derivation is rejected for losing one.
  // Throws std::out_of_range if the table is damaged.
  void Collect(Sentence sentence, bool strict, Features& features);
  // What the judge makes of a phrase of the last sentence, whether or not it had a say in the search.
  meaning::Verdict Review(const Phrase& phrase, int begin, int end);
  // Best first. Every single word has at least one.
  Range At(int begin, int end) const {
    return static_cast<uint32_t>(end - begin) <= by_begin_[begin].size() ? spans_[by_begin_[begin].begin + end - begin - 1] : Range{};
  }
  bool HasExtra(int begin, int end) const {
    const Range range = At(begin, end);
    return std::any_of(phrases_.begin() + range.begin, phrases_.begin() + range.end, [](const auto& each) { return each.phrase.extra >= 0; });
  }
  int Longest(int begin) const { return static_cast<int>(by_begin_[begin].size()); }
  ScoredPhrase& operator[](uint32_t index) { return phrases_[index]; }

  void Forget();
  size_t Bytes() const;

 private:
  static constexpr uint64_t kRoot = UINT64_MAX - 1, kAbsent = UINT64_MAX;

  struct Source {
    uint64_t node;
    Range phrases;
    uint64_t key = 0;  // a hash of the words and roles that lead here
  };

  Source Extend(const Source& shorter, const Token* tokens, int width, Features& features);
  uint64_t Child(uint64_t node, uint32_t word) const;
  Range Score(uint64_t node, const Token* tokens, int width, Features& features);
  void KeepFaithful(uint64_t node, const Token* tokens, int width);
  void SupplyNegation(bool has_another_way);
  const Option* Find(uint64_t node, const Phrase& phrase) const;
  Range Copy(const Token& token, Features& features);
  Range WithExtras(Source source, Range extras, const Token* tokens, int width, Features& features);

  Array<TrieNode> nodes_;
  Array<Option> options_;
  Array<uint32_t> target_text_, extra_words_;
  Array<ExtraOption> extras_;
  const Token* document_ = nullptr;
  int limit_;
  float threshold_;
  std::optional<meaning::Judge> judge_;
  bool keeps_meaning_, strict_ = false;
  Sentence sentence_{};

  IdTable source_ids_;
  std::vector<Source> sources_;
  std::vector<ScoredPhrase> phrases_, scratch_;
  std::vector<Phrase> allowed_, spare_;
  std::deque<std::vector<uint32_t>> negated_;  // the words of the options that SupplyNegation made
  std::vector<std::pair<float, uint32_t>> order_;
  std::vector<Range> by_begin_, spans_;
};

}  // namespace topicbtg
