#include "forced/table.hh"

#include <numeric>

namespace topicbtg {

void IndexPairs(PairCount* first, PairCount* last, const uint32_t* target_text, TablePart& out) {
  out.target_hashes.reserve(last - first);
  out.translations.reserve(last - first);
  for (PairCount* end; first != last; first = end) {
    end = KeyEnd(first, last);
    out.source_hashes.push_back(uint64_t{first->key});
    Place source = first->tally.source;
    double count = 0;
    for (PairCount* pair = first; pair != end; ++pair) {
      if (last - pair > kLookahead) __builtin_prefetch(target_text + pair[kLookahead].tally.target.start);
      source.KeepEarliest(pair->tally.source);
      count += pair->tally.count;
      pair->key = pair->tally.target.Hash(target_text);
    }
    out.sources.push_back({static_cast<int64_t>(out.translations.size()), source, static_cast<float>(count)});
    std::sort(first, end, [](const PairCount& a, const PairCount& b) { return a.key < b.key; });
    for (const PairCount* pair = first; pair != end; ++pair) {
      const Tally<float>& tally = pair->tally;
      out.target_hashes.push_back(uint64_t{pair->key});
      out.translations.push_back({tally.target, {tally.lexical[0], tally.lexical[1]}, tally.count, pair->target_count});
    }
  }
}

void CommonestTranslations(const UnprunedTable& table, const uint32_t* target_text, int64_t source, size_t limit,
                           std::vector<int64_t>& out) {
  const size_t known = out.size(), all = table.sources[source + 1].first_pair - table.sources[source].first_pair;
  const size_t kept = std::min(all, limit);
  out.resize(known + all);
  std::iota(out.begin() + known, out.end(), int64_t{table.sources[source].first_pair});
  std::partial_sort(out.begin() + known, out.begin() + known + kept, out.end(), [&](int64_t i, int64_t j) {
    const Translation &a = table.translations[i], &b = table.translations[j];
    return a.count != b.count ? a.count > b.count : a.place.Plainer(b.place, target_text);
  });
  out.resize(known + kept);
}

}  // namespace topicbtg
