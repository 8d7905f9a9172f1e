"""Features written in Python that score whole candidates, after the search."""

import reprlib
import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import InputError
from topicbtg.decoder.search import Candidates
from topicbtg.translation.choice import Rescorer
from topicbtg.translation.phrase_features import checked_number
from topicbtg.translation.source_document import Batch
from topicbtg.translation.writer import Writer

CandidateScorer = Callable[[str, list[str]], Iterable[float]]
"""Takes a line's source text and its candidates' texts, and returns a number for each candidate."""


class PythonRescorer:
    """A `Rescorer` that writes each line's candidates out as text and passes them to the caller's functions."""

    candidates = 20
    """Few, because a pretrained model takes far longer over one candidate than the search does over the line."""

    def __init__(
        self,
        functions: Mapping[str, CandidateScorer],
        taken_names: Collection[str],
        writer: Writer,
        remember: bool = False,
    ) -> None:
        """With `remember`, a candidate is scored only once. Tuning meets the same ones round after round."""
        if not isinstance(functions, Mapping):
            raise InputError("Give rescorers by name, such as {'fluency': function}.")
        for name, function in functions.items():
            if name in taken_names:
                raise InputError(f"There is a feature {name!r} already. Give the rescorer another name.")
            if not callable(function):
                raise InputError(
                    f"The rescorer {name!r} is {function!r}; give a function of a source and its candidates."
                )
        self._functions, self.features, self._writer = dict(functions), tuple(functions), writer
        self._remembered: dict[str, dict[str, tuple[float, ...]]] | None = {} if remember else None
        # The tokenisers of pretrained models are seldom safe to share between threads.
        self._one_at_a_time = threading.RLock()

    def values(self, batch: Batch, found: Candidates) -> NDArray[np.float32]:
        """[candidates, features]. A blank line has nothing to choose from, and keeps zeros."""
        document = batch.document
        values = np.zeros((len(found.scores), len(self.features)), np.float32)
        for number, (first, last) in zip(batch.lines, pairwise(found.line_offsets.tolist()), strict=True):
            line = document.lines[number]
            if line.words:
                texts = [self._writer.trace(document, number, found, at).text for at in range(first, last)]
                values[first:last] = self._line_values(line.written.text, texts)
        return values

    def _line_values(self, source: str, texts: list[str]) -> list[tuple[float, ...]]:
        with self._one_at_a_time:
            known = {} if self._remembered is None else self._remembered.setdefault(source, {})
            if new := [text for text in dict.fromkeys(texts) if text not in known]:
                columns = [self._call(name, source, new) for name in self.features]
                known.update(zip(new, zip(*columns, strict=True), strict=True))
            return [known[text] for text in texts]

    def _call(self, name: str, source: str, texts: list[str]) -> list[float]:
        returned = self._functions[name](source, list(texts))
        # An array of no dimensions claims to be iterable, and a set or a dict has lost the candidates' order.
        is_list = isinstance(returned, Iterable) and getattr(returned, "ndim", 1) > 0
        if not is_list or isinstance(returned, str | bytes | set | frozenset | Mapping):
            raise InputError(
                f"The rescorer {name!r} returned {reprlib.repr(returned)}; return a list with a number for each "
                "candidate."
            )
        numbers = list(returned)
        if len(numbers) != len(texts):
            raise InputError(
                f"The rescorer {name!r} returned {len(numbers)} values for the {len(texts)} candidates of "
                f"{reprlib.repr(source)}. Return one for each."
            )
        return [checked_number(number, "value", name) for number in numbers]


def require_no_python_rescorer(rescorers: Sequence[Rescorer]) -> None:
    """Refuses to use a cluster with a rescorer that its workers could not call."""
    if any(isinstance(rescorer, PythonRescorer) for rescorer in rescorers):
        raise InputError(
            "Rescorers run in your own process, and a cluster's workers cannot call them. Use threads in place of "
            "the cluster."
        )
