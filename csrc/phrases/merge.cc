#include "phrases/merge.hh"

namespace topicbtg {
namespace {

// Sorts the first target phrase's sightings by source phrase, and returns their end.
Sighting* SortTarget(Sighting* first, Sighting* last) {
  last = KeyEnd(first, last);
  std::sort(first, last, [](const Sighting& a, const Sighting& b) { return a.source_hash < b.source_hash; });
  return last;
}

void AddTo(PairTotals& totals, const Tally<int64_t>& pair) {
  ++totals.distinct;
  totals.occurrences += pair.count;
  if (pair.count <= 4) ++totals.with_count[pair.count - 1];
  for (int side = 0; side < 2; ++side) {
    totals.orientations[side][kMonotone] += pair.monotone[side];
    totals.orientations[side][kSwapped] += pair.swapped[side];
    totals.orientations[side][kDiscontinuous] += pair.count - pair.monotone[side] - pair.swapped[side];
  }
}

void KeyByFirstWords(std::vector<PairCount>& pairs, const uint32_t* text) {
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (i + kLookahead < pairs.size()) __builtin_prefetch(text + pairs[i + kLookahead].tally.source.start);
    const Place source = pairs[i].tally.source;
    pairs[i].key = uint64_t{text[source.start]} << 32 | (source.length > 1 ? text[source.start + 1] : 0);
  }
}

}  // namespace

Sighting* CombineSightings(Sighting* first, Sighting* last) {
  Sighting* out = first;
  while (first != last) {
    const Sighting* const end = SortTarget(first, last);
    for (*out++ = *first++; first != end; ++first) {
      if (first->source_hash == out[-1].source_hash && out[-1].tally.count + first->tally.count <= UINT8_MAX) {
        out[-1].tally.Add(first->tally);
      } else {
        *out++ = *first;
      }
    }
  }
  return out;
}

void SumSightings(Sighting* first, Sighting* last, const uint32_t* source_text, std::vector<PairCount>& out,
                  PairTotals& totals) {
  out.reserve(last - first);
  while (first != last) {
    const Sighting* const end = SortTarget(first, last);
    const size_t first_pair = out.size();
    Place target = first->tally.target;
    int64_t target_count = 0;
    while (first != end) {
      const uint64_t source_hash = first->source_hash;
      Tally<int64_t> sum = first->tally.As<int64_t>();
      for (++first; first != end && first->source_hash == source_hash; ++first) sum.Add(first->tally);
      AddTo(totals, sum);
      target.KeepEarliest(sum.target);
      target_count += sum.count;
      out.push_back({source_hash, sum.As<float>(), 0, 0});
    }
    for (size_t i = first_pair; i < out.size(); ++i) {
      out[i].tally.target = target;
      out[i].target_count = static_cast<float>(target_count);
      out[i].target_partners = static_cast<float>(out.size() - first_pair);
    }
  }
  if (source_text) KeyByFirstWords(out, source_text);
}

}  // namespace topicbtg
