// The language model of a pack: a KenLM probing model's n-grams in six bytes each, in place of twelve or sixteen.
// models/lm/compact.py writes the file and describes its layout.
//
// The class has the members that KenLM's RuleScore asks of a model, with the meanings that lm/model.hh gives them.
// Only the header is checked. Any other bytes give finite scores, and no look-up leaves its table.
#pragma once

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>

#include "common/prefetch.hh"
#include "lm/return.hh"
#include "lm/search_hashed.hh"
#include "lm/state.hh"
#include "lm/vocab.hh"
#include "util/file.hh"
#include "util/mmap.hh"

namespace topicbtg {

class CompactModel {
  using State = lm::ngram::State;

 public:
  class Vocabulary {
   public:
    uint32_t Index(const std::string& word) const {
      const uint64_t hash = lm::ngram::detail::HashForVocab(word);
      const size_t at = std::lower_bound(hashes_, hashes_ + spellings_, hash) - hashes_;
      return at < spellings_ && hashes_[at] == hash && ids_[at] < bound_ ? ids_[at] : 0;
    }
    uint32_t Bound() const { return bound_; }
    uint32_t EndSentence() const { return Index("</s>"); }

   private:
    friend CompactModel;
    const uint64_t* hashes_;
    const uint32_t* ids_;
    uint32_t spellings_, bound_;
  };

  static bool Recognizes(const char* path) {
    const util::scoped_fd file(util::OpenReadOrThrow(path));
    char start[sizeof kMagic] = {};
    util::ReadOrEOF(file.get(), start, sizeof start);
    return !std::memcmp(start, kMagic, sizeof kMagic);
  }

  explicit CompactModel(const char* path) {
    const util::scoped_fd file(util::OpenReadOrThrow(path));
    const uint64_t size = util::SizeOrThrow(file.get());
    Require(size >= sizeof(Header));
    util::MapRead(util::LAZY, file.get(), 0, size, memory_);
    const Header& header = *static_cast<const Header*>(memory_.get());
    Require(2 <= header.order && header.order <= KENLM_MAX_ORDER && header.slots[0] > 0);
    order_ = static_cast<unsigned char>(header.order);
    uint64_t expected = sizeof(Header) + uint64_t{12} * header.spellings;
    for (int i = 0; i < order_; ++i) expected += sizeof(Entry) * (uint64_t{header.slots[i]} + kMostProbes);
    Require(size == expected);

    vocabulary_.spellings_ = header.spellings;
    vocabulary_.bound_ = header.slots[0];
    vocabulary_.hashes_ = reinterpret_cast<const uint64_t*>(&header + 1);
    vocabulary_.ids_ = reinterpret_cast<const uint32_t*>(vocabulary_.hashes_ + header.spellings);
    const Entry* entries = reinterpret_cast<const Entry*>(vocabulary_.ids_ + header.spellings);
    for (int i = 0; i < order_; entries += uint64_t{header.slots[i++]} + kMostProbes) tables_[i] = {entries, header.slots[i]};
    begin_.length = 1;
    begin_.words[0] = vocabulary_.Index("<s>");
    begin_.backoff[0] = Unigram(begin_.words[0]).Backoff();
  }

  const Vocabulary& GetVocabulary() const { return vocabulary_; }
  unsigned char Order() const { return order_; }
  const State& BeginSentenceState() const { return begin_; }
  float UnRest(const uint64_t*, const uint64_t*, unsigned char) const { return 0; }

  lm::FullScoreReturn FullScore(const State& in, uint32_t word, State& out) const {
    const Entry& unigram = Unigram(word);
    lm::FullScoreReturn found = Describe(unigram, word, 1);
    out.backoff[0] = unigram.Backoff();
    out.length = unigram.IsContext();
    Lengthen(found, in.words, in.length, in.backoff, out.backoff + 1, out.length);
    out.words[0] = word;
    if (out.length) std::copy_n(in.words, out.length - 1, out.words + 1);
    return found;
  }

  // What the score of the n-gram `key` changes by, once more of its history is known.
  lm::FullScoreReturn ExtendLeft(const uint32_t* history, const uint32_t* history_end, const float* backoffs, uint64_t key,
                                 unsigned char length, float* new_backoffs, unsigned char& context_length) const {
    const Entry* known = length == 1 ? &Unigram(key) : Find(key, length);
    lm::FullScoreReturn found = Describe(known ? *known : Unigram(0), key, length);
    const float before = found.prob;
    found.independent_left = false;
    context_length = length;
    Lengthen(found, history, static_cast<int>(history_end - history), backoffs, new_backoffs, context_length);
    context_length -= length;
    found.prob -= before;
    found.rest -= before;
    return found;
  }

  void PrefetchScore(const uint32_t* words, int length) const {
    for (int last = 1; last < length; ++last) {
      uint64_t key = words[last];
      for (int size = 2; size <= std::min<int>(last + 1, order_); ++size) {
        key = lm::ngram::detail::CombineWordHash(key, words[last + 1 - size]);
        PrefetchHome(key, size);
      }
    }
  }

  // Only the bigram and the trigrams across the boundary, since few joins get further.
  void PrefetchJoin(const State& before, const lm::ngram::Left& after) const {
    using lm::ngram::detail::CombineWordHash;
    if (!before.length || !after.length) return;
    const uint64_t bigram = CombineWordHash(after.pointers[0], before.words[0]);
    PrefetchHome(bigram, 2);
    if (before.length > 1) PrefetchHome(CombineWordHash(bigram, before.words[1]), 3);
    if (after.length > 1) PrefetchHome(CombineWordHash(after.pointers[1], before.words[0]), 3);
  }

 private:
  static constexpr char kMagic[16] = "topicbtg lm 1\n";
  static constexpr int kMostProbes = 96;

  struct Header {
    char magic[sizeof kMagic];
    uint32_t order, spellings, slots[6];
  };

  // From the lowest bit: a 24-bit fingerprint, which is 0 in an empty slot; whether no longer n-gram ends in this one;
  // an 11-bit probability; and a 12-bit back-off weight, which is 0 if no longer n-gram starts with this one.
  struct Entry {
    uint16_t parts[3];

    uint32_t Fingerprint() const { return parts[0] | (parts[1] & 0xFFu) << 16; }
    bool IsLongest() const { return parts[1] & 0x100; }
    float Probability() const { return static_cast<float>(parts[1] >> 9 | (parts[2] & 0xF) << 7) / -128; }
    bool IsContext() const { return parts[2] >> 4; }
    float Backoff() const { return IsContext() ? static_cast<float>((parts[2] >> 4) - 2048) / 256 : 0; }
  };

  struct Table {
    const Entry* entries;
    uint64_t slots;
  };

  static void Require(bool sound) {
    if (!sound) throw std::runtime_error("its header does not fit its size");
  }

  static lm::FullScoreReturn Describe(const Entry& entry, uint64_t key, unsigned char length) {
    lm::FullScoreReturn found;
    found.prob = found.rest = entry.Probability();
    found.ngram_length = length;
    found.independent_left = entry.IsLongest();
    found.extend_left = key;
    return found;
  }

  const Entry& Unigram(uint64_t word) const { return tables_[0].entries[word < tables_[0].slots ? word : 0]; }

  // Where the search for an n-gram starts.
  const Entry* Home(uint64_t key, int length) const {
    const Table& table = tables_[length - 1];
    return table.entries + ((key >> 32) * table.slots >> 32);
  }

  // A search that finds nothing reads several entries, which often cross into the next cache line.
  void PrefetchHome(uint64_t key, int length) const {
    const Entry* home = Home(key, length);
    Prefetch(home);
    Prefetch(home + 4);
  }

  const Entry* Find(uint64_t key, int length) const {
    const uint32_t fingerprint = std::max<uint32_t>(key >> 8 & 0xFFFFFF, 1);
    const Entry* entry = Home(key, length);
    for (const Entry* last = entry + kMostProbes; entry != last && entry->Fingerprint(); ++entry) {
      if (entry->Fingerprint() == fingerprint) return entry;
    }
    return nullptr;
  }

  // Grows `found` leftwards through the history, nearest word first, and backs off over the words that are left.
  // `context_length` becomes the length of the longest match that a following word could use.
  void Lengthen(lm::FullScoreReturn& found, const uint32_t* history, int words, const float* backoffs, float* new_backoffs,
                unsigned char& context_length) const {
    int used = 0;
    for (; used < words && !found.independent_left && found.ngram_length < order_; ++used) {
      const uint64_t key = lm::ngram::detail::CombineWordHash(found.extend_left, history[used]);
      const Entry* longer = Find(key, found.ngram_length + 1);
      if (!longer) {
        found.independent_left = true;
        break;
      }
      found = Describe(*longer, key, found.ngram_length + 1);
      if (found.ngram_length == order_) {
        found.independent_left = true;
      } else {
        new_backoffs[used] = longer->Backoff();
        if (longer->IsContext()) context_length = found.ngram_length;
      }
    }
    for (; used < words; ++used) found.prob += backoffs[used];
  }

  util::scoped_memory memory_;
  Vocabulary vocabulary_;
  Table tables_[KENLM_MAX_ORDER];
  unsigned char order_;
  State begin_{};
};

}  // namespace topicbtg
