"""Gives each translation its confidence and its warnings."""

from collections.abc import Mapping

from topicbtg.data.markup.review import CORRECTION, MEMORY, TRAINING, Review, TranslationWarning
from topicbtg.data.text.negations import negations_of
from topicbtg.decoder.document import Role
from topicbtg.translation import checks
from topicbtg.translation.confidence import LineCandidates, confidence, evidence
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.source_document import SourceDocument
from topicbtg.translation.trace import Trace

_STORED_CONFIDENCE = {CORRECTION: 1.0, MEMORY: 1.0, TRAINING: 0.87}
_DISPUTED_CONFIDENCE = 0.72
"""Of a line from the training text that the decoder would translate otherwise. Both figures are from `dev` sets."""
_WARNED_CONFIDENCE = 0.6
"""The confidence of a stored translation that has a warning."""


class Reviewer:
    """Reviews translations. Each method takes a document and the `number` of one of its lines."""

    def __init__(self, lexicon: Lexicon, coefficients: Mapping[str, float], drops_unknown: bool) -> None:
        self._lexicon, self._drops_unknown = lexicon, drops_unknown
        self._coefficients = list(coefficients.values())
        self._negations = [
            negations_of(tokenizer.language)
            for tokenizer in (lexicon.source_tokenizer, lexicon.target_tokenizer)
        ]

    def of_stored(self, document: SourceDocument, number: int, trace: Trace, is_disputed: bool) -> Review:
        line, notes = document.lines[number], document.notes_of(number)
        warnings = checks.warning("number", checks.changed_numbers(line, trace, ()))
        warnings += checks.warning("glossary", checks.missed_terms(trace.text, notes.terms))
        origin = line.stored.review.origin if line.stored and line.stored.review else MEMORY
        return Review(
            _WARNED_CONFIDENCE
            if warnings
            else (_DISPUTED_CONFIDENCE if is_disputed else _STORED_CONFIDENCE[origin]),
            tuple(warnings),
            origin,
            1.0,
        )

    def of_candidate(
        self, document: SourceDocument, number: int, trace: Trace, rivals: LineCandidates, index: int
    ) -> Review:
        if not document.lines[number].words:
            return Review(1.0)
        notes = document.notes_of(number)
        values, warnings = self.examine(document, number, trace, rivals, index)
        return Review(confidence(values, self._coefficients), tuple(warnings), notes.origin, notes.match)

    def examine(
        self, document: SourceDocument, number: int, trace: Trace, rivals: LineCandidates, index: int
    ) -> tuple[list[float], list[TranslationWarning]]:
        """The evidence for the confidence of the candidate at `index`, and its warnings."""
        line, notes = document.lines[number], document.notes_of(number)
        verdicts, known = rivals.found.verdicts_of(index), self._lexicon.target_vocabulary.ids
        copied = checks.unknown_words(line, verdicts)
        # A name that the target language writes in the same way has lost nothing by being copied.
        unknown = [at for at in copied if line.words[at].text.islower() or line.folded[at] not in known]
        dropped = checks.dropped_words(verdicts)
        if self._drops_unknown:
            dropped += [at for at in copied if line.folded[at] not in known]
        words = self._lexicon.target_words(document, rivals.found.words_of(index))
        source_negations, target_negations = self._negations
        negations = checks.changed_negations(line, verdicts, source_negations, target_negations, words)
        graver = [
            *checks.warning("dropped", checks.written(line, dropped)),
            *checks.warning("negation", negations),
            *checks.warning("number", checks.changed_numbers(line, trace, verdicts)),
            *checks.warning("glossary", checks.missed_terms(trace.text, notes.terms)),
        ]
        # A copied name is flagged, but it is usually right.
        first = document.encoded.token_range(range(number, number + 1)).start
        untranslated = sum(document.encoded.tokens["role"][first + at] != Role.NAME for at in unknown)
        values = evidence(line, rivals, index, trace.text, int(untranslated), len(graver), notes.match or 0.0)
        return values, [*checks.warning("unknown", checks.written(line, unknown)), *graver]
