"""Cuts a huge line into runs of sentences, so that its translation can stop when the client leaves."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from statistics import fmean
from typing import Any

from topicbtg import Translation, TranslationWarning, Translator
from topicbtg.data.markup.layout import is_wide
from topicbtg.data.markup.review import WarningKind
from topicbtg.server.settings import LONGEST_LINE
from topicbtg.server.workers import Client

# Up to 2,000 characters: to the last end of a sentence, or else to the last space, or else all of them.
_PIECE = re.compile(r".{1,2000}(?:\Z|[.!?]\s|[。！？](?![”」』）]))|.{1,2000}\s|.{1,2000}", re.DOTALL)


def stoppable_stream(
    translator: Translator, documents: Sequence[Sequence[str]], client: Client, **options: Any
) -> Iterator[list[Translation]]:
    """`Translator.stream`, for as long as the client waits."""
    if all(len(line) <= LONGEST_LINE for line in chain(*documents)):
        return client.while_waiting(translator.stream(documents, **options))
    return _in_pieces(translator, documents, client, options)


def _in_pieces(
    translator: Translator, documents: Sequence[Sequence[str]], client: Client, options: dict[str, Any]
) -> Iterator[list[Translation]]:
    cut = [
        [_PIECE.findall(line) if len(line) > LONGEST_LINE else [line] for line in each] for each in documents
    ]
    found = client.while_waiting(translator.stream([list(chain(*lines)) for lines in cut], **options))
    for pieces in chain(*cut):
        lists = list(islice(found, len(pieces)))
        if len(lists) == 1:
            yield lists[0]
        else:
            ranks = range(max(map(len, lists)))
            yield [_joined([each[min(rank, len(each) - 1)] for each in lists]) for rank in ranks]


def _joined(pieces: list[Translation]) -> Translation:
    texts = [piece.text for piece in pieces if piece.text]
    words: dict[WarningKind, dict[str, None]] = {}
    for warning in chain.from_iterable(piece.warnings for piece in pieces):
        words.setdefault(warning.kind, {}).update(dict.fromkeys(warning.words))
    return Translation(
        "".join(text if is_wide(text[-1]) else f"{text} " for text in texts).rstrip(),
        sum(piece.score for piece in pieces),
        {},  # Features come only with details, which no line of this length gets.
        confidence=fmean(piece.confidence or 0 for piece in pieces),
        warnings=[TranslationWarning(kind, tuple(each)) for kind, each in words.items()],
    )
