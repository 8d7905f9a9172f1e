"""Reads the training pairs as they are written, before tokenising: takes accelerators out, and learns the habits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise

from topicbtg.data.files.line_blocks import LineBlocks, lines_of
from topicbtg.data.markup.accelerators import paired_accelerators
from topicbtg.data.markup.words import located_tokens
from topicbtg.data.text.habits import HabitCounts, Habits, usual_quote
from topicbtg.data.text.numbers import notation_of
from topicbtg.data.text.stop_words import stop_list
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.training.raw_text import RawText

_SAMPLED_CHARACTERS = 2_000_000
_LONGEST_SAMPLED = 1000
_ACCELERATOR_SHARE = 0.002
"""Of the pairs. A text with fewer accelerators is no software's, and its `_` and `&` are left as they are."""
_CAPITALS = re.compile(r"[A-Z](?<![\w%$-][A-Z])[A-Z]++(?![\w-])")
_WORD = re.compile(r"[^\W\d_]{2,}")


def accelerator_habits(raw: RawText) -> dict[str, str]:
    """Which markers the text uses and how its target side writes them. Empty for a text without accelerators."""
    markers: Counter[str] = Counter()
    styles: Counter[str] = Counter()
    for source, target in zip(raw.source.sample, raw.target.sample, strict=True):
        own, other = paired_accelerators(source, target)
        if own and other:
            markers[own.marker] += 1
            styles["inside" if other.tail else "spaced" if target[other.start] == " " else "appended"] += 1
    fewest = max(2, _ACCELERATOR_SHARE * len(raw.source.sample))
    used = "".join(sorted(marker for marker, count in markers.items() if count >= fewest))
    return {"accelerator markers": used, "accelerator style": styles.most_common(1)[0][0]} if used else {}


def without_accelerators(raw: RawText) -> RawText:
    def lines(side: int) -> Iterator[str]:
        for pair in _pairs(raw):
            accelerator = paired_accelerators(*pair)[side]
            yield accelerator.removed_from(pair[side]) if accelerator else pair[side]

    return replace(
        raw, source=LineBlocks(raw.source.name, lines(0)), target=LineBlocks(raw.target.name, lines(1))
    )


def learn_habits(raw: RawText, tokenizers: tuple[Tokenizer, Tokenizer]) -> Habits:
    """Signs are frequent, so evenly spaced pairs show them. Keywords are rare, so every pair is read for those."""
    counts, capitals = HabitCounts(), _CapitalCounts(stop_list(tokenizers[0].language) or frozenset())
    spacing = raw.target.characters // _SAMPLED_CHARACTERS + 1
    pairs = enumerate(_pairs(raw))
    for start, end in pairwise([0, *raw.document_starts.tolist()[1:], raw.source.lines]):
        sampled = []
        for number, (source, target) in islice(pairs, end - start):
            if not (source and target) or max(len(source), len(target)) > _LONGEST_SAMPLED:
                continue
            capitals.add(source, target)
            if number % spacing == 0:
                words = located_tokens(target, tokenizers[1])
                gaps = [target[left.end : right.start] for left, right in pairwise(words)]
                counts.add(tokenizers[0].tokenize(source), [word.text for word in words], gaps)
                sampled.append(source)
        counts.end_document(usual_quote(sampled))
    notation = notation_of(tokenizers[0].tag)
    magnitudes = " ".join(sorted({name.split()[-1] for name in notation.powers})) if notation else ""
    notations = {
        f"notation {tokenizer.tag}": found.as_json()
        for tokenizer in tokenizers
        if (found := notation_of(tokenizer.tag))
    }
    return Habits(counts.habits() | capitals.habits() | {"magnitudes": magnitudes} | notations)


class _CapitalCounts:
    """What translators make of each source word in capitals: `INSERT` is copied, and `FILE` becomes `DATEI`."""

    def __init__(self, function_words: frozenset[str]) -> None:
        self._function_words = function_words
        self._outcomes: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, source: str, target: str) -> None:
        words = set(_CAPITALS.findall(source))
        for word in words:
            # NOT is copied in NOT NULL, which says nothing of "Do NOT delete".
            if len(words) > 1 and word.lower() in self._function_words:
                continue
            if word in target:
                self._outcomes[word]["copied"] += 1
            else:
                stays = any(each.isupper() and each not in source for each in _WORD.findall(target))
                self._outcomes[word]["capitals" if stays else "translated"] += 1

    def habits(self) -> dict[str, str]:
        answers = {}
        for word, counts in self._outcomes.items():
            # One odd line cannot make a name translatable.
            if counts.total() - counts["copied"] > max(counts["copied"], 1):
                answers[f"capitals {word}"] = max("translated", "capitals", key=counts.__getitem__)
            elif counts["copied"]:
                answers[f"capitals {word}"] = "copied"
        return answers


def _pairs(raw: RawText) -> Iterator[tuple[str, str]]:
    sources, targets = (chain.from_iterable(map(lines_of, side)) for side in (raw.source, raw.target))
    return zip(sources, targets, strict=True)
