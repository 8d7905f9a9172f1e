// Scores the candidates of a line under the target network. They differ in few words, so each distinct situation is
// computed once. A candidate's values never depend on the other candidates. One thread uses one Rescorer.
#pragma once

#include "decoder/candidates.hh"
#include "decoder/id_table.hh"
#include "target/network.hh"

namespace topicbtg::target {

class Rescorer {
 public:
  Rescorer(const Network& network, Array<float> topics) : network_(network), pair_(network.lexicon()) {
    network.SetTopics(topics, reading_);
  }

  void StartLine(const SourceLine& line);
  // Marks a phrase pair of this line as taught by the user, whose word counts for more than the network's.
  void Trust(uint32_t begin, uint32_t end, Array<uint32_t> words);
  // Throws std::invalid_argument unless the leaves lie within the line and account for the words.
  void AddCandidate(Array<uint32_t> words, Array<Leaf> leaves);
  // Writes each candidate's log probability under each head.
  void Finish(float* values);

 private:
  struct Use {
    uint32_t situation : 31, is_excused : 1;
    int32_t unit;
  };
  struct HeadEvents {
    IdTable numbers;
    std::vector<Situation> distinct;
    std::vector<Use> uses;
    std::vector<size_t> ends;  // of each candidate's uses
  };

  void LinkWithin(const Leaf& leaf, Array<uint32_t> words, int first);
  void AddEvents(Head head);

  const Network& network_;
  LinkedPair pair_;
  SourceLine line_;
  Reading reading_;
  std::vector<uint64_t> trusted_;
  std::vector<uint8_t> is_excused_;  // for each word of the current candidate
  std::vector<uint64_t> covered_;    // a bit for each source position
  HeadEvents heads_[kHeads];
  std::vector<std::pair<int32_t, float>> last_scores_;  // for each situation: the last unit scored in it, and its score
};

}  // namespace topicbtg::target
