// Finds the translation options of a sentence's spans: the phrase table's, and the document's extra ones.
//
// Judging and scoring an option is slow, and the search uses few of them. So a source phrase's options are first only
// ranked by a quick guess. Each is scored when the search first asks for it, and kept until the cache is emptied.
#pragma once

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

// An option on offer for a span.
struct Choice {
  float score;
  uint32_t phrase;  // its index in Options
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
  // The span's options, best first; every single word has at least one. The list lasts until the next call.
  const std::vector<Choice>& All(int begin, int end, Features& features);
  // The same, but with only those of the table's that the guess ranks among the best `limit`, and within `threshold`.
  const std::vector<Choice>& Likely(int begin, int end, uint32_t limit, float threshold, Features& features);
  bool HasAny(int begin, int end) const { return SpanAt(begin, end).ranked.size() || HasExtra(begin, end); }
  bool HasExtra(int begin, int end) const { return SpanAt(begin, end).extras.size(); }
  int Longest(int begin) const { return static_cast<int>(by_begin_[begin].size()); }
  ScoredPhrase& operator[](uint32_t index) { return phrases_[index]; }

  void Forget();
  size_t Bytes() const;

 private:
  static constexpr uint64_t kRoot = UINT64_MAX - 1, kAbsent = UINT64_MAX;
  static constexpr uint32_t kUnscored = UINT32_MAX, kRejected = UINT32_MAX - 1;

  struct Ranked {
    float guess;
    uint32_t phrase;  // in phrases_, once it is scored
    const Option* option;
  };
  struct Source {
    uint64_t node;
    Range ranked;
    uint64_t key = 0;  // a hash of the words and roles that lead here
  };
  struct Span {
    uint64_t node = kAbsent;
    Range ranked, extras;  // in ranked_ and in phrases_
  };

  Span SpanAt(int begin, int end) const {
    return static_cast<uint32_t>(end - begin) <= by_begin_[begin].size() ? spans_[by_begin_[begin].begin + end - begin - 1] : Span{};
  }
  Source Extend(const Source& shorter, const Token* tokens, int width, Features& features);
  uint64_t Child(uint64_t node, uint32_t word) const;
  Range Rank(uint64_t node, Features& features);
  Phrase PhraseOf(const Option& option) const { return {&option, nullptr, &target_text_[option.target], option.length}; }
  void Choose(const Span& span, const Token* tokens, int width, uint32_t limit, float threshold, Features& features);
  void Score(Range ranked, uint64_t node, const Token* tokens, int width, Features& features);
  const std::vector<Choice>& Finish(const Span& span);
  uint32_t Keep(const Phrase& phrase, Features& features);
  Range KeepAll(const std::vector<Phrase>& phrases, Features& features);
  const uint32_t* Store(const uint32_t* words, int length);
  void KeepFaithful(uint64_t node, const Token* tokens, int width);
  void SupplyNegation(bool has_another_way);
  const Option* Find(uint64_t node, const Phrase& phrase) const;
  Range Copy(const Token& token, Features& features);
  Range Extras(uint64_t node, Range extras, const Token* tokens, int width, Features& features);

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
  std::vector<Ranked> ranked_;
  std::vector<ScoredPhrase> phrases_;
  std::vector<std::vector<uint32_t>> words_;  // in blocks that never move
  std::vector<Phrase> allowed_, spare_;
  std::vector<Choice> choices_;
  std::vector<Range> by_begin_;
  std::vector<Span> spans_;
};

}  // namespace topicbtg
