// Numbers words: a model's own by their ids, and new ones from where those end.
#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "common/random.hh"
#include "decoder/id_table.hh"
#include "decoder/meaning/words.hh"

namespace topicbtg::recall {

// Calls visit(piece) for each piece of the text between separators. An empty text has none.
template <class Visit>
void Split(std::string_view text, char separator, Visit visit) {
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    visit(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

class Spellings {
 public:
  explicit Spellings(const meaning::Words& known) : known_(known) {}

  uint32_t Id(std::string_view word) {
    // Hashing the vocabulary takes some milliseconds, which a model that has learnt nothing never pays.
    for (; hashed_ < known_.size(); ++hashed_) ids_.Insert(Hash(known_.Spelling(hashed_)), hashed_);
    const auto [id, is_new] = ids_.Insert(Hash(word), static_cast<uint32_t>(known_.size() + added.size()));
    if (is_new) added.emplace_back(word);
    return id;
  }

  std::string_view Spelling(uint32_t id) const {
    if (id < known_.size()) return known_.Spelling(id);
    return id - known_.size() < added.size() ? added[id - known_.size()] : std::string_view();
  }

  std::deque<std::string> added;

 private:
  static uint64_t Hash(std::string_view word) { return Mix(std::hash<std::string_view>()(word)); }

  const meaning::Words known_;
  uint32_t hashed_ = 1;
  IdTable ids_;
};

}  // namespace topicbtg::recall
