// The Chinese dictionary as a trie of its words' letters. The build writes the arrays (cmake/chinese_dictionary.py).
// They are constants of the program, so nothing is loaded, and only the pages in use are ever read from disk.
#pragma once

namespace topicbtg::dictionary {

// The words are made of these letters, each of which is a child of the root.
constexpr char32_t kFirstLetter = 0x4E00, kLastLetter = 0x9FFF;

// Each array has an item for each node. Node 0 is the root, and a node's children are neighbours, sorted by letter.
extern const char16_t kLetters[];
extern const char32_t kFirstChild[];  // its children end where those of the next node begin
extern const char32_t kCounts[];      // how often the word was seen, or 0 if the node only begins longer words

extern const double kTotal;  // the sum of all words' counts

}  // namespace topicbtg::dictionary
