// Writes n-grams in the ARPA text format, from which KenLM builds its binary one.
#pragma once

#include <string>

#include "kneser_ney/estimate.hh"

namespace topicbtg {

// Each word's spelling is followed by one byte that is not part of it.
struct Spellings {
  const char* text;
  const int64_t* starts;  // with an end marker
};

// Sorts entries that are already grouped by their last word, and merges those of one n-gram. Returns how many remain.
size_t JoinEntries(Entry* entries, size_t size);

// Appends a line for each entry of `length` words, and returns their number.
int64_t FormatEntries(const Entry* entries, size_t size, int length, Spellings spellings, std::string& out);

}  // namespace topicbtg
