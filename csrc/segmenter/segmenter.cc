#include "segmenter/segmenter.hh"

#include <cmath>

#include "segmenter/dictionary.hh"

namespace topicbtg {
namespace {

using namespace dictionary;

// The node's child for this letter, or 0.
size_t Child(size_t node, uint32_t letter) {
  if (!node) return letter >= kFirstLetter && letter <= kLastLetter ? 1 + letter - kFirstLetter : 0;
  size_t first = kFirstChild[node], count = kFirstChild[node + 1] - first;
  // A binary search that compiles without branches, which the processor would guess wrongly half of the time.
  for (; count > 1; count -= count / 2) first += kLetters[first + count / 2] <= letter ? count / 2 : 0;
  return count && kLetters[first] == letter ? first : 0;
}

// rjieba does not count these as Han, and starts its sums afresh beside one. Their rounding decides ties.
bool StandsApart(uint32_t letter) {
  return letter == 0x3007 || (letter >= 0x2EBF0 && letter < 0x2F800) || letter >= 0x30000;
}

// The best way to cut the rest of the text from some position on.
struct Route {
  double log_probability = 0;
  size_t word_end = 0;
};

}  // namespace

std::vector<size_t> WordEnds(const uint32_t* letters, size_t size) {
  const double log_total = std::log(kTotal);
  std::vector<Route> routes(size + 1);
  for (size_t start = size; start-- > 0;) {
    Route& best = routes[start];
    for (size_t end = start, node = 0; end < size && (node = Child(node, letters[end++]));) {
      if (!kCounts[node]) continue;
      const double score = std::log(static_cast<double>(kCounts[node])) - log_total + routes[end].log_probability;
      if (!best.word_end || score >= best.log_probability) best = {score, end};
    }
    // A letter that begins no word is a word that was seen once.
    if (!best.word_end) best = {StandsApart(letters[start]) ? 0 : routes[start + 1].log_probability - log_total, start + 1};
  }
  std::vector<size_t> ends;
  for (size_t at = 0; at < size; at = routes[at].word_end) ends.push_back(routes[at].word_end);
  return ends;
}

}  // namespace topicbtg
