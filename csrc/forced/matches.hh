// Finds the table's phrase pairs that occur in one sentence pair, scored without that sentence pair's own counts.
#pragma once

#include <vector>

#include "forced/derive.hh"
#include "phrases/spans.hh"

namespace topicbtg {

struct Match {
  int begin, end, target_begin, target_end;
  int64_t source, translation;
  float score;
  // The pair was extracted from no other sentence, so its probabilities are a fixed penalty for each word.
  bool singleton;
};

class Matcher {
 public:
  Matcher(const AlignedCorpus& corpus, const UnprunedTable& table, const ForcedSettings& settings)
      : corpus_(corpus), table_(table), settings_(settings) {}

  const std::vector<Match>& Find(int64_t sentence);

 private:
  struct TargetPhrase {
    uint64_t hash;
    int begin, end;
  };

  void CountOwnPairs(int64_t sentence);
  void MatchSource(int begin, int end, int64_t source);
  void MatchCommonSource(int begin, int end, int64_t source);
  void Add(int begin, int end, int64_t source, const TargetPhrase& target, int64_t translation);

  const AlignedCorpus& corpus_;
  const UnprunedTable& table_;
  const ForcedSettings& settings_;
  Blocks blocks_;
  SpanHashes source_hashes_, target_hashes_;
  std::vector<uint64_t> own_pairs_, own_sources_, own_targets_;
  std::vector<TargetPhrase> targets_;
  std::vector<int64_t> guesses_;
  std::vector<Match> matches_;
};

}  // namespace topicbtg
