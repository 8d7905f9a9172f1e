#include "lm/ngram_model.hh"

#include <cmath>
#include <stdexcept>
#include <type_traits>

#include "lm/compact_model.hh"
#include "lm/left.hh"
#include "lm/model.hh"

namespace topicbtg {
namespace {

using namespace lm::ngram;

Config QuietConfig() {
  Config config;
  config.messages = nullptr;
  config.show_progress = false;
  config.unknown_missing = lm::SILENT;
  config.positive_log_probability = lm::SILENT;
  return config;
}

// A user's binary file may give a word the probability 0. Its logarithm would turn the search's sums into NaN, so
// such a word gets the score that KenLM gives <unk> in a model that lacks it. given_arpa.py has the same numbers.
constexpr float kImpossible = -1000, kFloor = -100;

template <class Base>
struct Floored : Base {
  using Base::Base;

  lm::FullScoreReturn FullScore(const State& in, lm::WordIndex word, State& out) const {
    lm::FullScoreReturn score = Base::FullScore(in, word, out);
    if (!(score.prob > kImpossible)) score.prob = score.rest = kFloor;
    return score;
  }

  // This score is the difference between a word's new and old scores, either of which may be impossible.
  template <class... Arguments>
  lm::FullScoreReturn ExtendLeft(Arguments&&... arguments) const {
    lm::FullScoreReturn change = Base::ExtendLeft(arguments...);
    if (!(std::abs(change.prob) < -kImpossible)) {
      change.prob = change.rest = std::isnan(change.prob) ? 0 : std::copysign(kFloor, change.prob);
    }
    return change;
  }
};

template <class Model>
class Adapter final : public NgramModel {
 public:
  template <class... Settings>
  explicit Adapter(const std::string& path, const Settings&... settings) : model_(path.c_str(), settings...) {}

  uint32_t Index(const std::string& word) const override { return model_.GetVocabulary().Index(word); }
  uint32_t VocabularySize() const override { return model_.GetVocabulary().Bound(); }
  int Order() const override { return model_.Order(); }

  float Score(const uint32_t* words, int length, ChartState& out) const override {
    RuleScore<Model> rule(model_, out);
    for (int i = 0; i < length; ++i) rule.Terminal(words[i]);
    return rule.Finish();
  }

  float Join(const ChartState& left, const ChartState& right, ChartState& out) const override {
    RuleScore<Model> rule(model_, out);
    rule.BeginNonTerminal(left);
    rule.NonTerminal(right);
    return rule.Finish();
  }

  void PrefetchScore([[maybe_unused]] const uint32_t* words, [[maybe_unused]] int length) const override {
    if constexpr (std::is_same_v<Model, CompactModel>) model_.PrefetchScore(words, length);
  }

  void PrefetchJoin([[maybe_unused]] const Right& before, [[maybe_unused]] const Left& after) const override {
    if constexpr (std::is_same_v<Model, CompactModel>) model_.PrefetchJoin(before, after);
  }

  void BeginSentence(ChartState& out) const override {
    RuleScore<Model> rule(model_, out);
    rule.BeginSentence();
    rule.Finish();
  }

  float EndSentence(ChartState& out) const override {
    const uint32_t end = model_.GetVocabulary().EndSentence();
    return Score(&end, 1, out);
  }

 private:
  const Model model_;
};

}  // namespace

std::unique_ptr<NgramModel> NgramModel::Load(const std::string& path) {
  if (CompactModel::Recognizes(path.c_str())) return std::make_unique<Adapter<CompactModel>>(path);
  ModelType type;
  if (!RecognizeBinary(path.c_str(), type)) throw std::runtime_error("it is not a KenLM binary file");
  Config config = QuietConfig();
  // Pages are read as they are needed, and shared with every other process that maps the file.
  config.load_method = util::LAZY;
  switch (type) {
    case PROBING: return std::make_unique<Adapter<Floored<ProbingModel>>>(path, config);
    case REST_PROBING: return std::make_unique<Adapter<Floored<RestProbingModel>>>(path, config);
    case TRIE: return std::make_unique<Adapter<Floored<TrieModel>>>(path, config);
    case QUANT_TRIE: return std::make_unique<Adapter<Floored<QuantTrieModel>>>(path, config);
    case ARRAY_TRIE: return std::make_unique<Adapter<Floored<ArrayTrieModel>>>(path, config);
    case QUANT_ARRAY_TRIE: return std::make_unique<Adapter<Floored<QuantArrayTrieModel>>>(path, config);
  }
  throw std::runtime_error("its KenLM data structure is unknown");
}

bool IsBinaryModel(const std::string& path) {
  ModelType type;
  return RecognizeBinary(path.c_str(), type);
}

void BuildBinaryModel(const std::string& arpa_path, const std::string& binary_path) {
  Config config = QuietConfig();
  config.write_mmap = binary_path.c_str();
  // Writing through a mapping would turn a full disk into a bus error.
  config.write_method = Config::WRITE_AFTER;
  try {
    ProbingModel(arpa_path.c_str(), config);
  } catch (const util::ProbingSizeException&) {
    // Pruning removed many n-grams that longer ones end in, and the hash tables have no room to put them back.
    // A trie has, and is only somewhat slower to query.
    TrieModel(arpa_path.c_str(), config);
  }
}

}  // namespace topicbtg
