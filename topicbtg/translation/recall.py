"""Brings corrections, memories and the training text to bear on a document, as part of adding its options.

An exact match takes the place of the decoder. Otherwise the index offers phrases, repairs of close matches and
favoured word pairs, which the decoder weighs against the phrase table's.
"""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.markup.review import CORRECTION, MEMORY, TRAINING, Origin, Review
from topicbtg.data.markup.segment import Segment
from topicbtg.data.terms.translation_memory import TranslationMemory, with_marks
from topicbtg.decoder._recall import Surprise
from topicbtg.learning.index import RecallIndex
from topicbtg.learning.training_memory import TrainingMemory
from topicbtg.model_folder import ModelFolder
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.line_notes import LineNotes
from topicbtg.translation.reader import Reader
from topicbtg.translation.recalled_options import freedoms_of, term_stand_ins, with_recalled
from topicbtg.translation.source_document import SourceDocument
from topicbtg.translation.stored_checks import is_trustworthy

if TYPE_CHECKING:
    from topicbtg.data.terms.glossary import Glossary
    from topicbtg.learning.store import CorrectionStore, Snapshot, State
    from topicbtg.translation.lessons import Analyser

CLOSE_MATCH = 0.5
"""From this similarity up, a translation names its closest match."""
_WHOLE_LINE = 0.75


class Recall:
    """Threads may share one. Each document is recalled for under one state of the corrections."""

    def __init__(
        self,
        folder: ModelFolder,
        lexicon: Lexicon,
        reader: Reader,
        arrays: Mapping[str, NDArray[Any]],
        surprise: Surprise,
        memory: TranslationMemory | None = None,
        store: "CorrectionStore | None" = None,
        training: TrainingMemory | None = None,
    ) -> None:
        """`arrays` are the table's and the judge's."""
        self._folder, self._lexicon, self._reader = folder, lexicon, reader
        self._memory, self._store = memory, store
        self._training, self._surprise = training, surprise
        self._arrays = {**arrays, **(self._training.arrays if self._training else {})}
        self._lock = threading.RLock()
        self._state: State | None = None
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._index = self.new_index()
        self._forms: dict[str, str] = {}
        # For each learnt pair, oldest first: its translation as written, or its id among the corrections.
        self._learnt: list[str | int] = []
        if self._memory:
            self._add(*self._analysed_memory)

    def new_index(self) -> RecallIndex:
        return RecallIndex(self._arrays, self._lexicon.source_vocabulary, self._lexicon.target_vocabulary)

    @cached_property
    def analyser(self) -> "Analyser":
        from topicbtg.translation.lessons import Analyser

        return Analyser(self._folder, self._lexicon, self._reader, self.new_index())

    @cached_property
    def _analysed_memory(self) -> tuple[list[str], bytes, str]:
        assert self._memory
        pairs = [pair for pair in self._memory.pairs() if not self.analyser.objection(*pair)]
        return [target for _, target in pairs], *self._analysed(pairs)

    def _analysed(self, pairs: Iterable[tuple[str, str]]) -> tuple[bytes, str]:
        analyses = [self.analyser.analyse(source, target) for source, target in pairs]
        words = "\n".join(each.words for each in analyses)
        return words.encode(), " ".join(each.forms for each in analyses if each.forms)

    def _add(self, names: Sequence[str | int], words: bytes, forms: str) -> None:
        self._index.add(words)
        self._learnt += names
        listed = forms.split(" ")
        self._forms.update(zip(listed[::2], listed[1::2], strict=False))

    def rehearse(self, source: str, target: str) -> None:
        """Learns a pair in this object alone, as tuning does when it replays its set."""
        with self._lock:
            self._add([target], *self._analysed([(source, target)]))

    @contextmanager
    def session(self, glossary: "Glossary | None" = None) -> Iterator["Session"]:
        """One unchanging state of the corrections. Other threads wait until the block ends."""
        store = self._store
        with self._lock, store.reading() if store else nullcontext() as snapshot:
            self._catch_up(snapshot)
            yield Session(self, snapshot, glossary)

    def _catch_up(self, snapshot: "Snapshot | None") -> None:
        state, known = snapshot.state() if snapshot else None, self._state
        if state == known:
            return
        if known and not (
            snapshot
            and state
            and state.edition == known.edition
            and snapshot.pair(known.last_id) == known.last_pair
        ):
            self._start_afresh()
            known = self._state = None
        after = known.last_id if known else 0
        if snapshot and state and state.last_id:
            if (found := snapshot.analyses(after, self.analyser.rules)) is None:
                later = snapshot.corrections(after)
                found = (
                    [each.id for each in later],
                    *self._analysed((each.source, each.target) for each in later),
                )
            self._add(*found)
        self._state = state

    def users_translation(self, segment: Segment, snapshot: "Snapshot | None") -> Segment | None:
        """The translation of exactly this segment in the corrections, or else in the memory."""
        for target in snapshot.targets(segment.text, segment.context) if snapshot else ():
            if stored := with_marks(segment, target):
                return _from(CORRECTION, stored)
        stored = self._memory.find(segment) if self._memory else None
        return stored and _from(MEMORY, stored)

    def trained_translation(self, segment: Segment, glossary: "Glossary | None") -> Segment | None:
        """The best translation of exactly this segment in the training text that does not look wrong."""
        if not self._training:
            return None
        for pair, count in self._training.ranked(segment.text, segment.context):
            stored = with_marks(segment, self._training.target(pair))
            if not stored or (count == 1 and not self._index.is_sound_training_pair(pair)):
                continue
            line = self._reader.line(segment, glossary)
            if self._is_corrected(line.folded):
                return None
            if is_trustworthy(line, stored.text, count, self._lexicon):
                return _from(TRAINING, stored)
        return None

    def _is_corrected(self, words: list[str]) -> bool:
        """Whether these words were learnt, with or without their closing sign, which overrules the training text."""
        bare = words[:-1] if words and not words[-1][0].isalnum() else words
        return any(map(self._index.has_source, (words, bare)))

    def with_offers(self, document: SourceDocument, snapshot: "Snapshot | None") -> SourceDocument:
        """The document with what the index offers for the lines that have no stored translation."""
        if not (self._training or len(self._index)):
            return document
        words = [word for line in document.lines for word in line.folded]
        freedoms, terms = freedoms_of(document), term_stand_ins(document, self._lexicon.target_tokenizer)
        is_open = np.array([line.stored is None for line in document.lines], bool)
        encoded = document.encoded
        if (is_long := is_open & (np.diff(encoded.line_offsets) > 1)).any():
            # Matches are sought sentence by sentence, unless the whole line has a very close one.
            spans = _spans(encoded.sentence_offsets[encoded.line_offsets], is_long)
            closest = self._index.recall(words, freedoms, terms, spans, self._surprise).closest
            encoded = encoded.with_joined_sentences(np.array([each[2] >= _WHOLE_LINE for each in closest]))
        spans = _spans(encoded.sentence_offsets, is_open.repeat(np.diff(encoded.line_offsets)))
        recalled = self._index.recall(words, freedoms, terms, spans, self._surprise)
        document = replace(document, encoded=encoded)
        notes, forms = self._described_matches(document, recalled.closest, snapshot)
        vocabulary = self._lexicon.target_vocabulary
        return with_recalled(
            replace(document, notes=notes), recalled, self._index, vocabulary, self._forms, forms
        )

    def _described_matches(
        self, document: SourceDocument, closest: list[tuple[int, bool, float]], snapshot: "Snapshot | None"
    ) -> tuple[list[LineNotes], dict[int, dict[str, str]]]:
        """From each sentence's closest pair: each line's notes, and how the matches write their words."""
        encoded = document.encoded
        lengths = np.diff(encoded.sentence_offsets).tolist()
        notes, forms = [LineNotes()] * len(document.lines), {}
        for number, (first, last) in enumerate(pairwise(encoded.line_offsets.tolist())):
            close = [at for at in range(first, last) if closest[at][2] >= CLOSE_MATCH]
            if not close:
                continue
            line, own = document.lines[number], dict[str, str]()
            for at in sorted(close, key=lambda at: closest[at][2]):
                origin, target = self._origin_and_target(*closest[at][:2], snapshot)
                own |= self.analyser.match_forms(line, target)
            if own:
                forms[number] = own
            match = sum(closest[at][2] * lengths[at] for at in close) / len(line.words)
            if match >= CLOSE_MATCH:
                # Equal words can still differ in case or accelerator, and then the match is not exact.
                notes[number] = LineNotes(origin, min(round(match, 4), 0.99))
        return notes, forms

    def _origin_and_target(
        self, pair: int, is_learnt: bool, snapshot: "Snapshot | None"
    ) -> tuple[Origin, str]:
        if not is_learnt:
            assert self._training
            return TRAINING, self._training.target(pair)
        if isinstance(name := self._learnt[pair], str):
            return MEMORY, name
        assert snapshot
        return CORRECTION, (snapshot.pair(name) or ("", ""))[1]


@dataclass(frozen=True)
class Session:
    """What the pipeline asks of a `Recall` while it prepares one document."""

    _recall: Recall
    _snapshot: "Snapshot | None"
    _glossary: "Glossary | None"

    def find(self, segment: Segment) -> Segment | None:
        """The stored translation of exactly this segment. Its `review` says where it is from."""
        recall = self._recall
        return self.find_users(segment) or recall.trained_translation(segment, self._glossary)

    def find_users(self, segment: Segment) -> Segment | None:
        return self._recall.users_translation(segment, self._snapshot)

    def with_offers(self, document: SourceDocument) -> SourceDocument:
        return self._recall.with_offers(document, self._snapshot)


def _spans(offsets: NDArray[np.int64], is_wanted: NDArray[np.bool_]) -> NDArray[np.int64]:
    """[runs, 2]: where each run of tokens starts and ends. One that is not wanted is empty."""
    return np.stack([offsets[:-1], np.where(is_wanted, offsets[1:], offsets[:-1])], axis=1)


def _from(origin: Origin, stored: Segment) -> Segment:
    return replace(stored, review=Review(1.0, origin=origin, match=1.0))
