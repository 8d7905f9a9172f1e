"""The count of ambiguous words that get their reference's sense."""

import pytest

import topicbtg
from support.corpora import QUICK, write_lines, write_parallel
from topicbtg.experiment.senses import SenseCounter, share_right
from topicbtg.experiment.texts import NamedText
from topicbtg.model_folder import ModelFolder
from topicbtg.scoring.set_files import TextSet


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    """`avocat` has two senses. `chat` has only one, in two forms, and a rare fault of the alignment."""
    folder = tmp_path_factory.mktemp("senses")
    pairs = [("avocat", "lawyer"), ("avocat", "avocado"), ("chat", "kitten"), ("chat", "kittens")] * 20
    pairs += [("chat", "table")] * 3
    topicbtg.train(
        folder / "model",
        source_lang="fr",
        target_lang="en",
        **write_parallel(folder, "train", [pairs[:40], pairs[40:]]),
        alignments=write_lines(folder / "links", ["0-0"] * len(pairs)),
        system="topics",
        settings=QUICK,
        threads=1,
    )
    return SenseCounter(ModelFolder.open(folder / "model"))


@pytest.mark.parametrize(
    ("source", "references", "output", "right_and_judged"),
    [
        ("Un avocat.", ["A lawyer."], "The Lawyer!", [1, 1]),
        ("Un avocat.", ["A lawyer."], "An avocado.", [0, 1]),
        ("Un avocat.", ["A lawyer."], "A lawyer avocado.", [0, 1]),
        ("Un avocat.", ["A lawyer."], "", [0, 1]),
        ("Un avocat.", ["Counsel.", "A lawyer."], "A lawyer.", [1, 1]),
        ("Un avocat.", ["Counsel."], "A lawyer.", [0, 0]),
        ("Un avocat.", ["An avocado.", "A lawyer."], "A lawyer.", [0, 0]),
        ("Un chat inconnu.", ["A kitten."], "A table.", [0, 0]),
    ],
)
def test_a_line_is_counted(counter, tmp_path, source, references, output, right_and_judged):
    text = NamedText("test", TextSet([source], [[each] for each in references], [0]), False)
    (counts,) = counter.statistics(text, write_lines(tmp_path / "output", [output]))
    assert counts.tolist() == right_and_judged
    assert share_right(counts) == 100 * right_and_judged[0]
    assert counter.cases(text) == right_and_judged[1]
