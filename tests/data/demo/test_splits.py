import random

import pytest

from topicbtg.data.demo.splits import DemoCorpus, Document, Pair, split_documents, write_corpus
from topicbtg.data.errors import InputError


def document(name, length, *more):
    return Document(name, [*(Pair(f"{name} 句 {n}", f"{name} line {n}") for n in range(length)), *more])


def lines(documents):
    return [side.lower() for document in documents for pair in document.pairs for side in pair]


@pytest.mark.parametrize("seed", range(10))
def test_no_line_is_in_two_sets_and_train_keeps_its_documents_whole(seed):
    rng = random.Random(seed)

    def likely_shared():
        return Pair(f"句 {rng.randrange(150)}", f"{rng.choice(['Line', 'LINE'])} {rng.randrange(150)}")

    documents = [
        document(f"d{n}", rng.randrange(12), *(likely_shared() for _ in range(3))) for n in range(50)
    ]
    sets = split_documents([documents], 30)

    train, dev, test = (set(lines(part)) for part in sets)
    assert not train & dev and not train & test and not dev & test
    assert sorted(d.name for part in sets for d in part) == sorted(d.name for d in documents)
    assert all(d in documents for d in sets.train)
    for part in (sets.dev, sets.test):
        assert 30 <= sum(len(d.pairs) for d in part) < 30 + 14


def test_the_order_of_the_input_does_not_matter():
    documents = [document(f"d{n}", 6) for n in range(30)]
    assert split_documents([documents], 12) == split_documents([documents[::-1]], 12)


def test_every_group_is_in_every_set():
    groups = [[document(f"{topic}{n}", 6) for n in range(size)] for topic, size in [("a", 90), ("b", 3)]]
    for part in split_documents(groups, 6):
        assert {d.name[0] for d in part} == {"a", "b"}


def test_very_short_and_very_long_documents_are_not_held_out():
    sets = split_documents([[document("short", 2), document("long", 500), document("fit", 10)]], 1000)
    assert [d.name for d in sets.train] == ["long", "short"]


def test_a_line_repeated_in_a_held_out_document_is_scored_once():
    repeated = Pair("语法", "Syntax")
    sets = split_documents([[document("d", 5, repeated, repeated)]], 1)
    assert sets.test == [document("d", 5, repeated)]


def test_a_folder_that_cannot_be_made_is_an_input_error(tmp_path):
    (tmp_path / "taken").touch()
    corpus = DemoCorpus.in_folder(tmp_path / "taken", "name", "Description.")
    with pytest.raises(InputError, match=r"Cannot write .*taken"):
        write_corpus(corpus, split_documents([[document("d", 1)]], 1))
