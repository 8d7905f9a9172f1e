// What kind of word each id of a vocabulary is. topicbtg/translation/word_kinds.py fills in what needs lists.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "decoder/resources.hh"

namespace topicbtg::meaning {

// The low bits of a word's kind. Brackets of one shape share a value, as do all quotation marks.
enum Mark : uint8_t { kNoMark, kQuote, kApostrophe, kMarkBits = 15 };
enum Kind : uint8_t { kFunctionWord = 16, kNegationWord = 32, kCapitalised = 64 };

class Words {
 public:
  Words() = default;
  Words(const Resources& model, const std::string& side)
      : kinds_(model.Get<uint8_t>("meaning." + side + "_kinds")),
        text_(model.Get<char>("meaning." + side + "_text")),
        ends_(model.Get<int64_t>("meaning." + side + "_ends")) {}

  uint32_t size() const { return static_cast<uint32_t>(ends_.size); }
  bool Is(uint32_t word, Kind kind) const { return kinds_.Or(word, 0) & kind; }
  uint8_t MarkOf(uint32_t word) const { return kinds_.Or(word, 0) & kMarkBits; }

  std::string_view Spelling(uint32_t word) const {
    if (!word || word >= ends_.size) return {};
    return {text_.data + ends_[word - 1] + 1, static_cast<size_t>(ends_[word] - ends_[word - 1] - 1)};
  }

  // A word of letters that is neither a function word nor a negation. One that training never saw counts.
  bool IsContent(uint32_t word) const {
    if (word >= size()) return true;
    if (kinds_.Or(word, kFunctionWord) & (kFunctionWord | kNegationWord | kMarkBits)) return false;
    const std::string_view spelling = Spelling(word);
    return !spelling.empty() && (IsAsciiLetter(spelling[0]) || spelling[0] & 0x80);
  }

  bool HasDigit(uint32_t word) const { return Spelling(word).find_first_of("0123456789") != std::string_view::npos; }

  // Adds the word's digits to `digits`, without the separators that differ between languages. A word that starts
  // with a letter, such as "x86", is a name and adds none.
  void AddDigits(uint32_t word, std::string& digits) const {
    const std::string_view spelling = Spelling(word);
    if (spelling.empty() || IsAsciiLetter(spelling[0])) return;
    for (const char each : spelling) {
      if (each >= '0' && each <= '9') digits += each;
    }
  }

 private:
  static bool IsAsciiLetter(char each) { return (each | 32) >= 'a' && (each | 32) <= 'z'; }

  Array<uint8_t> kinds_;
  Array<char> text_;     // the words, each followed by a line feed
  Array<int64_t> ends_;  // where those line feeds are
};

}  // namespace topicbtg::meaning
