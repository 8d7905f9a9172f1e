#include "context/network.hh"

#include <cmath>
#include <cstring>

namespace topicbtg::context {
namespace {

// The heads' vectors are short, so four lanes, which every processor has, are enough.
using Lanes = float __attribute__((vector_size(16)));
constexpr int kLanes = 4;

Lanes Load(const float* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

// Word vectors are mapped from a file and not checked, and a NaN must not reach the decoder's heaps.
float FiniteSum(Lanes lanes, float more) {
  const float sum = (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]) + more;
  return std::isfinite(sum) ? sum : 0;
}

}  // namespace

Network::Network(const Resources& model)
    : encoder_(model, neural::kLine),
      output_(encoder_.Layer(model, "context.output", sizeof(Position) / sizeof(float), 3 * encoder_.width())),
      target_words_(model, "target", kChoiceWidth),
      distances_(model.Get<float>("context.distances")),
      swap_(model.Get<float>("context.swap")) {
  RequireFit(distances_.size == kWindow * kPairWidth && swap_.size == kPairWidth + 1);
}

void Network::Read(Reading& reading) const {
  encoder_.Read({reading.words.data(), reading.words.size()}, reading.encoding);
  encoder_.kernels().multiply(output_, reading.encoding.states, reading.outputs);
}

float Network::SwapOdds(const Reading& reading, int earlier, int later) const {
  const float *a = reading[earlier].as_earlier, *b = reading[later].as_later;
  const float* distance = &distances_[(later - earlier - 1) * kPairWidth];
  Lanes sum{};
  for (int i = 0; i < kPairWidth; i += kLanes) {
    const Lanes hidden = Load(a + i) + Load(b + i) + Load(distance + i);
    sum += (hidden > 0 ? hidden : 0) * Load(&swap_[i]);
  }
  return FiniteSum(sum, swap_[kPairWidth]);
}

Query Network::SpanQuery(const Reading& reading, int begin, int end) {
  Query query{};
  for (int at = begin; at < end; ++at) {
    for (int i = 0; i < kChoiceWidth; ++i) query.values[i] += reading[at].as_member[i];
  }
  const Position &first = reading[begin], &last = reading[end - 1];
  const float share = 1 / static_cast<float>(end - begin);
  for (int i = 0; i < kChoiceWidth; ++i) query.values[i] = query.values[i] * share + first.as_first[i] + last.as_last[i];
  return query;
}

float Network::Residual(const Query& query, const uint32_t* words, int length, bool spares_unknown) const {
  Lanes sums[4] = {};  // separate sums, so that no addition waits for the one before
  for (int at = 0; at < length; ++at) {
    if (spares_unknown && !target_words_.RowOf(words[at])) continue;
    const float* key = target_words_[words[at]];
    for (int i = 0; i < kChoiceWidth; i += kLanes) sums[i / kLanes % 4] += Load(query.values + i) * Load(key + i);
  }
  return FiniteSum((sums[0] + sums[1]) + (sums[2] + sums[3]), 0);
}

}  // namespace topicbtg::context
