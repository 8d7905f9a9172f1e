// Every extracted pair, unpruned and with its raw counts, found by the hashes of its phrases.
#pragma once

#include <vector>

#include "phrases/pairs.hh"

namespace topicbtg {

// decoder/unpruned_table.py mirrors these two.
#pragma pack(push, 1)
struct SourcePhrase {
  int64_t first_pair;  // its pairs end where the next phrase's begin
  Place place;
  float count;
};

struct Translation {
  Place place;
  uint16_t lexical[2];
  float count, target_count;
};
#pragma pack(pop)

// A slice of the table. Source phrases are sorted by hash, and so are the translations of each.
struct TablePart {
  std::vector<uint64_t> source_hashes, target_hashes;
  std::vector<SourcePhrase> sources;
  std::vector<Translation> translations;
};

// Builds a slice from pairs sorted by source hash. The range must hold every pair of its source phrases.
void IndexPairs(PairCount* first, PairCount* last, const uint32_t* target_text, TablePart& out);

struct UnprunedTable {
  const int64_t* directory;  // for each value of a hash's top bits, the first source phrase with that value or more
  int directory_bits;        // at least 1
  const uint64_t *source_hashes, *target_hashes;
  const SourcePhrase* sources;  // with an end marker
  const Translation* translations;
  int longest;

  const int64_t* Bucket(uint64_t hash) const { return directory + (hash >> (64 - directory_bits)); }
  // The phrase's number, or -1.
  int64_t Find(uint64_t hash) const {
    const uint64_t* const last = source_hashes + Bucket(hash)[1];
    const uint64_t* const found = std::find(source_hashes + Bucket(hash)[0], last, hash);
    return found == last ? -1 : found - source_hashes;
  }
};

// Appends the numbers of a source phrase's commonest translations.
void CommonestTranslations(const UnprunedTable& table, const uint32_t* target_text, int64_t source, size_t limit,
                           std::vector<int64_t>& out);

}  // namespace topicbtg
