// Features written in Python. Each document brings their values for every phrase pair that it could use.
#pragma once

#include <functional>

#include "decoder/feature.hh"

namespace topicbtg {

class GivenValues : public Feature<GivenValues> {
 public:
  GivenValues(const Resources& model, const Weights& weights) : table_(model.Get<Option>("phrases.options")) {
    while (const Slot slot = weights.Find("given." + std::to_string(slots_.size()))) slots_.push_back(slot);
  }

  void BeginDocument(const Resources& document) {
    if (slots_.empty()) return;
    options_ = document.Get<int64_t>("given.options");
    values_ = document.Get<float>("given.values");
    of_extras_ = document.Get<float>("extra.given");
    if (values_.size != options_.size * slots_.size()) throw std::invalid_argument("the given values do not fit");
  }

  // This early, the values have a say in which options are kept. So the option cache must not outlive the document.
  template <class Sum>
  void ScorePhrase(const Phrase& phrase, Memo&, State&, Sum& sum) {
    if (phrase.is_unlisted) {
      for (size_t i = 0; i < slots_.size(); ++i) sum.Add(slots_[i], of_extras_.Or(phrase.extra * slots_.size() + i, 0));
      return;
    }
    const std::less<const Option*> is_before;
    if (slots_.empty() || is_before(phrase.option, table_.data) || !is_before(phrase.option, table_.data + table_.size)) return;
    const int64_t option = phrase.option - table_.data;
    const size_t row = std::lower_bound(options_.data, options_.data + options_.size, option) - options_.data;
    if (row == options_.size || options_[row] != option) return;
    for (size_t i = 0; i < slots_.size(); ++i) sum.Add(slots_[i], values_[row * slots_.size() + i]);
  }

 private:
  Array<Option> table_;
  std::vector<Slot> slots_;
  Array<int64_t> options_;  // in rising order
  Array<float> values_;     // [options, slots]
  Array<float> of_extras_;  // [extra options, slots]
};

}  // namespace topicbtg
