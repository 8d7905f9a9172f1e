// Lists a phrase table as the lines of Moses's text format, in the order of `LC_ALL=C sort`, a block at a time.
#pragma once

#include <string>
#include <vector>

#include "phrases/table.hh"
#include "text/word_list.hh"

namespace topicbtg {

struct TableView {
  const TrieNode* nodes;
  const Option* options;
  const uint32_t* target_text;
  size_t node_count, option_count, target_words;
};

class MosesLines {
 public:
  // Each spelling ends in a space. `probabilities` has the text of each cost.
  MosesLines(TableView table, const WordList& source, const WordList& target, const WordList& probabilities);

  // Some whole lines, or none at the end. Throws std::out_of_range if the table is damaged.
  const std::string& Next();

 private:
  // Either a node's own entries, or all those of the phrases that start with its words.
  struct Step {
    std::string_view word;  // what the step's lines go on with, after `phrase_bytes` of `phrase_`
    uint64_t node;
    size_t phrase_bytes;
    bool is_own;
  };

  void Queue(uint64_t first_child, uint64_t last_child, const Step* parent);
  void ListOptions(const TrieNode& node);

  const TableView table_;
  const WordList &source_, &target_, &probabilities_;
  std::vector<Step> steps_;  // the next one last
  std::vector<std::string> entries_;
  std::string phrase_, block_;
};

}  // namespace topicbtg
