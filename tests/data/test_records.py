"""A record against the frozen dataclass that it stands in for."""

import pickle
from dataclasses import asdict, dataclass, field, replace
from itertools import product

from topicbtg.data.records import record


def define():
    class Span:
        start: int
        end: int = 0
        note: str = field(default="", compare=False, repr=False)

    return Span


@record
class Sent:
    words: tuple[str, ...]


def test_a_record_compares_hashes_and_prints_as_a_frozen_dataclass_does():
    ours, theirs = record(define()), dataclass(frozen=True)(define())
    values = list(product((0, 1), (0, 1), ("", "a")))
    for first, second in product(values, values):
        assert (ours(*first) == ours(*second)) == (theirs(*first) == theirs(*second))
    for each in values:
        for view in (hash, repr, asdict, lambda span: repr(replace(span, end=7))):
            assert view(ours(*each)) == view(theirs(*each))
    assert ours(1) != theirs(1)


def test_a_record_can_be_sent_to_a_worker():
    assert pickle.loads(pickle.dumps(Sent(("a",)))) == Sent(("a",))
