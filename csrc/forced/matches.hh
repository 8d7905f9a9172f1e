// The table's pairs that match one sentence pair, scored as if that sentence had not been counted.
#pragma once

#include <vector>

#include "forced/derive.hh"

namespace topicbtg {

struct Match {
  int begin, end, target_begin, target_end;
  const PairCount* pair;
  float score;
  bool singleton;
};

class Matcher {
 public:
  Matcher(const AlignedCorpus& corpus, const UnprunedTable& table, const ForcedSettings& settings)
      : corpus_(corpus), table_(table), settings_(settings) {}

  const std::vector<Match>& Find(int64_t sentence);

 private:
  struct TargetPhrase {
    uint32_t ngram;
    int begin, end;
  };

  void CountOwnPairs(int64_t sentence);
  void Add(int begin, int end, const TargetPhrase& target, const PairCount& pair);

  const AlignedCorpus& corpus_;
  const UnprunedTable& table_;
  const ForcedSettings& settings_;
  Blocks blocks_;
  std::vector<uint64_t> own_pairs_;
  std::vector<uint32_t> own_sources_, own_targets_;
  std::vector<TargetPhrase> targets_;
  std::vector<Match> matches_;
};

}  // namespace topicbtg
