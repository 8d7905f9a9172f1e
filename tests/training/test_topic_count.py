"""The number of topics: the one that `train` chooses, and the twin that has only one."""

from types import SimpleNamespace

import pytest

import topicbtg
from support.corpora import QUICK
from topicbtg import Translator
from topicbtg.model_folder import ModelFolder
from topicbtg.training.topics import suitable_topic_count


@pytest.mark.parametrize(
    ("documents", "window", "topics"),
    [(1, None, 1), (2, None, 2), (22, None, 5), (120, None, 30), (8000, None, 30), (300, 20, 6)],
)
def test_the_default_follows_the_documents(documents, window, topics):
    text = SimpleNamespace(report={"documents": documents, "pairs": 1000}, settings={"window": window})
    assert suitable_topic_count(text) == topics


def test_train_uses_and_records_its_choice(toy, tmp_path):
    settings = {name: value for name, value in QUICK.items() if name != "topics.topics"}
    topicbtg.train(tmp_path, source_lang="fr", target_lang="en", **toy, settings=settings, system="topics")
    folder = ModelFolder.open(tmp_path)
    count = len(Translator.load(tmp_path, system="topics").topics(["Le chat"]))
    assert count == folder.settings["topics.topics"] == suitable_topic_count(folder.part("text")) < 30


def test_with_one_topic_the_rest_of_the_document_changes_nothing(toy, toy_model, tmp_path):
    settings = QUICK | {"topics.topics": 1, "context.min_tokens": 1}
    topicbtg.train(tmp_path, source_lang="fr", target_lang="en", **toy, settings=settings, threads=1)
    lines = toy["source"].read_text(encoding="utf-8").splitlines()

    def scores(model, system):
        translator = Translator.load(model, system=system, recall=False)
        return {translator.translate([lines[0], *others])[0].score for others in ([], lines[1:9], lines[-9:])}

    for system in ("topics", "full"):
        assert len(scores(tmp_path, system)) == 1 < len(scores(toy_model, system))
    # The decoder would never read these weights, so training must not lean on them.
    assert not ModelFolder.open(tmp_path).part("topic-reordering").array("words_in_topics").size
