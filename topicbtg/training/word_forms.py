"""Learns from a finished phrase table how the forms of a word relate, and stores the rules beside the table."""

from pathlib import Path

from topicbtg.data.text.characters import is_unspaced
from topicbtg.data.text.vocabulary import Vocabulary, pack_words
from topicbtg.data.text.word_forms import SHORTEST_STEM, learn_form_rules
from topicbtg.models.phrases.table import PhraseTable
from topicbtg.models.store.disk_arrays import StoredArray
from topicbtg.models.store.part import save_arrays

_MOST_WORDS = 50_000
"""The commonest words show every ending, and bound the time."""


def write_form_rules(
    folder: Path, target_text: StoredArray, vocabularies: tuple[Vocabulary, Vocabulary]
) -> None:
    """`folder` holds the table's nodes and options."""
    table = PhraseTable(
        StoredArray(folder / "nodes.npy").map(), StoredArray(folder / "options.npy").map(), target_text.map()
    )
    (source, target), dictionary = vocabularies, {}
    for number, word in enumerate(source.words[:_MOST_WORDS]):
        if len(word) >= SHORTEST_STEM and word.isalpha() and not is_unspaced(word[0]):
            options = table.translations(number)
            # Both directions count, so that a frequent word such as "the" is nobody's translation.
            ids, _ = min(options, key=lambda each: sum(each[1]["costs"][:4].tolist()), default=([], None))
            words = [target.words[each] for each in ids]
            if words and is_unspaced(words[0][0]):
                # Japanese is cut into letters, and a word's first two hold its meaning.
                words = ["".join(words)[:2]]
            if 0 < len(words) <= 2 and all(map(str.isalpha, words)):
                dictionary[word] = " ".join(words)
    save_arrays(folder, {"form_rules": pack_words(learn_form_rules(dictionary, target.ids).lines())})
