// Feature weights by name, and the two sums that features report to.
#pragma once

#include <algorithm>
#include <limits>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace topicbtg {

// A value that the system does not use has no index and no weight.
struct Slot {
  int index = -1;
  float weight = 0;

  explicit operator bool() const { return index >= 0; }
};

struct Weights {
  std::vector<std::string> names;
  std::vector<float> values;

  Slot Find(const std::string& name) const {
    asked_.insert(name);
    const size_t index = std::find(names.begin(), names.end(), name) - names.begin();
    return index < names.size() ? Slot{static_cast<int>(index), values[index]} : Slot{};
  }

  // Call this once every feature has looked for its weights. A misspelt name would otherwise be ignored.
  void RequireAllFound() const {
    for (const std::string& name : names) {
      if (!asked_.count(name)) throw std::invalid_argument("no feature claims the weight " + name);
    }
  }

 private:
  mutable std::set<std::string> asked_;
};

// In search. An estimate guides pruning; whoever adds one takes it back before the sentence ends.
struct ScoreSum {
  float score;

  void Add(Slot slot, float value) { score += slot.weight * value; }
  void Estimate(float weighted) { score += weighted; }
  void Reject() { score = -std::numeric_limits<float>::infinity(); }  // for the End hook only
};

// On replay.
struct VectorSum {
  float* values;

  void Add(Slot slot, float value) {
    if (slot) values[slot.index] += value;
  }
  void Estimate(float) {}
  void Reject() {}
};

}  // namespace topicbtg
