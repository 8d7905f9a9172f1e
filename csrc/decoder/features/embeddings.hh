// The two cosines between a phrase pair's embeddings under the document's topics, summed over phrases.
#pragma once

#include <memory>

#include "decoder/feature.hh"
#include "tbrae/scorer.hh"

namespace topicbtg {

class Embeddings : public Feature<Embeddings> {
 public:
  struct Memo {
    uint32_t target_half;  // where it ends in halves_, or 0
    uint32_t document;     // the one that the cosines are for
    float cosines[2];
  };

  Embeddings(const Resources& model, const Weights& weights)
      : slots_{weights.Find("source_cosine"), weights.Find("target_cosine")} {
    if (!slots_[0] && !slots_[1]) return;
    const Array<int32_t> shape = model.Get<int32_t>("embeddings.shape");
    scorer_ = std::make_shared<TbraeScorer>(shape[0], shape[1], shape[2], shape[3],
                                            model.Get<float>("embeddings.source_words").data,
                                            model.Get<float>("embeddings.target_words").data,
                                            model.Get<float>("embeddings.packed_weights").data);
    source_half_.resize(scorer_->width());
    source_.resize(2 * scorer_->width());
    context_.resize(2 * scorer_->width());
  }

  void BeginDocument(const Resources& document) {
    if (!scorer_) return;
    const Array<float> topics = document.Get<float>("topics");
    if (scorer_->topics() && topics.size != static_cast<size_t>(scorer_->topics())) {
      throw std::invalid_argument("the embeddings have other topics");
    }
    // A document arrives in several batches, and its cosines hold for all of them.
    std::vector<float> context(context_.size());
    scorer_->Context(topics.data, context.data());
    if (!document_ || context != context_) ++document_;
    context_ = std::move(context);
  }

  void BeginSentence(Sentence sentence) {
    if (!scorer_) return;
    words_.resize(sentence.length);
    for (int i = 0; i < sentence.length; ++i) words_[i] = sentence.tokens[i].word;
    source_span_ = {0, 0};
  }

  void Forget() { halves_.clear(); }
  size_t CacheBytes() const { return halves_.size() * sizeof(float); }

  void PrefetchLeaf(const Phrase& phrase, const Memo& memo) const {
    if (!scorer_ || memo.document == document_) return;
    if (!memo.target_half) return scorer_->PrefetchTarget(phrase.words, phrase.length);
    Prefetch(&halves_[memo.target_half - scorer_->width()], scorer_->width() * sizeof(float));
  }

  template <class Sum>
  void ScoreLeaf(const Phrase& phrase, int begin, int end, Memo& memo, State&, Sum& sum) {
    if (!scorer_ || !phrase.option) return;
    if (phrase.is_unlisted && std::max(phrase.length, end - begin) > kLongestEmbedded) return;
    if (memo.document != document_) Remember(phrase, begin, end, memo);
    sum.Add(slots_[0], memo.cosines[0]);
    sum.Add(slots_[1], memo.cosines[1]);
  }

 private:
  static constexpr int kLongestEmbedded = 7;  // training has seen no longer phrase, such as a whole repaired line

  void Remember(const Phrase& phrase, int begin, int end, Memo& memo) {
    const int width = scorer_->width();
    if (!memo.target_half) {
      halves_.resize(halves_.size() + width);
      memo.target_half = static_cast<uint32_t>(halves_.size());
      scorer_->TargetHalf(phrase.words, phrase.length, &halves_[memo.target_half - width]);
    }
    if (source_span_ != std::pair(begin, end)) {
      source_span_ = {begin, end};
      scorer_->SourceHalf(&words_[begin], end - begin, source_half_.data());
      scorer_->Source(source_half_.data(), context_.data(), source_.data());
    }
    scorer_->Cosines(source_.data(), &halves_[memo.target_half - width], context_.data(), memo.cosines);
    memo.document = document_;
  }

  Slot slots_[2];
  std::shared_ptr<const TbraeScorer> scorer_;
  uint32_t document_ = 0;
  std::pair<int, int> source_span_;
  std::vector<uint32_t> words_;
  std::vector<float> context_, source_half_, source_, halves_;
};

}  // namespace topicbtg
