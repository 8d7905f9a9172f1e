#include "phrases/moses_lines.hh"

#include <charconv>
#include <cmath>
#include <cstdio>
#include <stdexcept>

namespace topicbtg {
namespace {

constexpr size_t kBlockBytes = 1 << 20;
constexpr std::string_view kSeparator = "||| ";

void Require(bool sound) {
  if (!sound) throw std::out_of_range("the phrase table points outside itself");
}

std::string_view Spelling(const WordList& words, size_t number) {
  Require(number < words.size());
  return words[number];
}

// How often one side of a pair occurred, from the pair's count and its share of that side's.
void AppendTotal(int count, uint16_t cost, std::string& out) {
  const double total = count * std::exp(cost / double{kCostsPerNat});
  char digits[128];
  if (total < 1e15) {
    out.append(digits, std::to_chars(digits, digits + sizeof digits, std::llrint(total)).ptr);
  } else {
    out.append(digits, std::snprintf(digits, sizeof digits, "%.0f", total));
  }
}

}  // namespace

MosesLines::MosesLines(TableView table, const WordList& source, const WordList& target, const WordList& probabilities)
    : table_(table), source_(source), target_(target), probabilities_(probabilities) {
  Queue(1, source.size(), nullptr);
}

const std::string& MosesLines::Next() {
  block_.clear();
  while (!steps_.empty() && block_.size() < kBlockBytes) {
    const Step step = steps_.back();
    steps_.pop_back();
    phrase_.resize(step.phrase_bytes);
    phrase_ += step.word;
    if (step.is_own) {
      ListOptions(table_.nodes[step.node]);
    } else {
      Queue(table_.nodes[step.node].children, table_.nodes[step.node + 1].children, &step);
    }
  }
  return block_;
}

// The separator sorts among the words that may follow, so a phrase's own entries may come after longer phrases'.
void MosesLines::Queue(uint64_t first_child, uint64_t last_child, const Step* parent) {
  Require(first_child <= last_child && last_child < table_.node_count && (!parent || parent->node < first_child));
  const size_t known = steps_.size();
  if (parent) steps_.push_back({kSeparator, parent->node, phrase_.size(), true});
  for (uint64_t child = first_child; child < last_child; ++child) {
    steps_.push_back({Spelling(source_, table_.nodes[child].word), child, phrase_.size(), false});
  }
  std::sort(steps_.begin() + known, steps_.end(),
            [](const Step& a, const Step& b) { return std::pair(a.word, a.node) > std::pair(b.word, b.node); });
}

void MosesLines::ListOptions(const TrieNode& node) {
  Require(node.options + node.option_count <= table_.option_count);
  if (entries_.size() < node.option_count) entries_.resize(node.option_count);
  for (int i = 0; i < node.option_count; ++i) {
    const Option& option = table_.options[node.options + i];
    Require(option.target + option.length <= table_.target_words);
    std::string& entry = entries_[i];
    entry.clear();
    for (int at = 0; at < option.length; ++at) entry += Spelling(target_, table_.target_text[option.target + at]);
    entry += kSeparator;
    for (const PhraseCost cost : {kInverse, kInverseLexical, kDirect, kDirectLexical}) {
      entry += Spelling(probabilities_, option.costs[cost]);
    }
    entry += "||| ||| ";
    for (const PhraseCost cost : {kInverse, kDirect}) {
      AppendTotal(option.count, option.costs[cost], entry);
      entry += ' ';
    }
    entry += std::to_string(option.count);
    entry += '\n';
  }
  std::sort(entries_.begin(), entries_.begin() + node.option_count);
  for (int i = 0; i < node.option_count; ++i) block_.append(phrase_).append(entries_[i]);
}

}  // namespace topicbtg
