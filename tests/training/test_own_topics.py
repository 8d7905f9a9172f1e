"""Training for one system, and with the user's own stop lists and topic shares."""

import numpy as np
import pytest

import topicbtg
from support.commands import contents, lines_of, toy_documents
from support.corpora import write_lines, write_parallel
from topicbtg.model_folder import ModelFolder
from topicbtg.translation.given_files import read_topic_shares

SHARES = [[0.25, 0.75, 0], [0.5, 0, 0.5]]


def test_baseline_is_built_alone_and_a_later_run_adds_the_rest(cli, train, toy, toy_model, model, tmp_path):
    def translated(folder):
        return cli("translate", toy["source"], model=folder, system="baseline").ok().lines

    progress = train(system="baseline").ok().err
    assert not any(stage in progress for stage in ("Topics", "BRAE", "Forced"))
    assert translated(model) == translated(toy_model)
    cli("translate", model=model, stdin="chat").assert_refused("baseline")
    dev = {"model": model, "source": toy["source"], "reference": toy["target"]}
    cli("experiment", **dev, dir=tmp_path / "results", system="dt").assert_refused("--system")
    cli("experiment", **dev, dir=tmp_path / "results", system="baseline", runs=1, rounds=1).ok()
    cli("explain", model=model, system="baseline", stdin="chat").ok()
    cli("info", model=model).ok()

    assert "Word alignment (unchanged)" in train().ok().err
    assert ModelFolder.open(model).parts.keys() == ModelFolder.open(toy_model).parts.keys()
    assert all(
        part.files == ModelFolder.open(toy_model).parts[name].files
        for name, part in ModelFolder.open(model).parts.items()
    )
    assert cli("translate", model=model, system="baseline", stdin="chat").notices == ""
    whole = contents(model)
    train(system="baseline").ok()
    assert contents(model) == whole
    train(system="dt").assert_refused("experiment")


def test_a_stop_list_replaces_the_bundled_one(train, model, toy_model, tmp_path):
    def topic_words(folder):
        return {word for words in topicbtg.Translator.load(folder).topic_words(100) for word in words}

    own = write_lines(tmp_path / "stop", ["# mine", "CHAT, Chien | animals", "", "pomme"])
    train(stop_words=own, target_stop_words=write_lines(tmp_path / "target", ["cat"])).ok()
    assert topic_words(toy_model) - topic_words(model) == {"chat", "chien", "pomme"}
    assert "la" in topic_words(model) - topic_words(toy_model)
    folder = ModelFolder.open(model)
    targets = {
        folder.vocabularies()[1].words[word] for word in folder.part("target-topics").array("content_words")
    }
    assert "the" in targets and "cat" not in targets


def test_training_keeps_the_given_shares_and_learns_their_words(cli, model, tmp_path):
    documents = toy_documents(7)
    documents[2] = [("", "Skipped.")]
    files = write_parallel(tmp_path, "train", documents)
    names = list(dict.fromkeys(lines_of(files["docs"])))
    rows = [f"{name} {'9 0 1' if number % 2 else '0 9 1'}" for number, name in enumerate(names)]
    settings = {"tbrae.min_steps": 3, "tbrae.max_steps": 3}
    shares = write_lines(tmp_path / "shares", reversed(rows))
    topicbtg.train(
        model, source_lang="fr", target_lang="en", **files, topic_shares=shares, settings=settings, threads=1
    )
    stored = ModelFolder.open(model).part("source-topics").array("distributions")
    assert stored.argmax(axis=1).tolist() == [1, 0, 0, 1, 0, 1] and stored.max(axis=1) == pytest.approx(0.9)
    translator = topicbtg.Translator.load(model)
    assert [np.argmax(translator.topics([text])) for text in ("voiture roue route", "pomme poire soupe")] == [
        0,
        1,
    ]


def test_translating_tuning_and_explain_use_the_given_shares(cli, sample, model_copy, tmp_path):
    names = list(dict.fromkeys(lines_of(sample.test.docs)))
    shares = write_lines(tmp_path / "shares", [f"{name},0,1,0,0" for name in names])
    files = {"docs": sample.test.docs, "topic_shares": shares, "system": "topics"}
    translator = topicbtg.Translator.load(model_copy, system="topics")
    output = [each.text for each in translator.translate(lines_of(sample.test.source), topics=[0, 1, 0, 0])]
    reference = write_lines(tmp_path / "reference", output)
    assert cli("translate", sample.test.source, model=model_copy, **files).ok().lines == output
    assert "1  100%" in cli("explain", sample.test.source, model=model_copy, lines="1", **files).ok().out
    options = {
        "source": sample.test.source,
        "references": reference,
        "rounds": 1,
        "nbest": 2,
        "threads": 1,
    } | files
    assert topicbtg.tune(model_copy, **options).start_bleu == pytest.approx(100)
    assert topicbtg.tune(model_copy, **options | {"topic_shares": None}).start_bleu < 99.9


@pytest.mark.parametrize("topics", [None, 3])
@pytest.mark.parametrize(
    "rows",
    [
        ["0.25 0.75 0", "", "5e-1\t0\t.5", ""],
        ["# counts", "1,3,0", "2, 0, 2"],
        ["Topics of 2024,,,", ",a,b,c", ",1,3,0", ",1,0,1"],
        ["0,25 0,75 0", "0,5 0 0,5"],
        ["id;a;b;c", "7;0,5;0;0,5", "9;1;1;1", "my doc;0,25;0,75;0", ";;;"],
        [",0,1,2", '"my doc",1,3,0', "7,1,0,1"],
        ["7\t0.5 0 0.5", "my doc\t0.25 0.75 0"],
    ],
)
def test_shares_are_read_as_users_save_them(tmp_path, rows, topics):
    path = write_lines(tmp_path / "shares", rows)
    assert read_topic_shares(path, 2, ["my doc", "7"], topics, "utf-8").tolist() == SHARES


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["1 1 1"], "for 1 documents, but the text has 2"),
        (["1 1 1", "1 1"], "line 2: there are 2 shares, but 3"),
        (["1 1 1", "1 -1 1"], "line 2: '-1'"),
        (["1 1 1", "1 nan 1"], "line 2: 'nan'"),
        (["1 1 1", "0 0 0"], "line 2: every share is 0"),
        (["a 1 1 1", "c 1 1 1"], "no line for the document 'b'"),
        (["a 1 1 1", "b 1 1 1", "a 1 1 1"], "'a' twice"),
        ([], "no topic shares"),
    ],
)
def test_bad_shares_are_named(tmp_path, rows, message):
    with pytest.raises(topicbtg.InputError, match=message):
        read_topic_shares(write_lines(tmp_path / "shares", rows), 2, ["a", "b"], 3, "utf-8")


def test_a_stop_list_at_translation_takes_words_out_of_the_topics(cli, toy, old_model, tmp_path):
    own = write_lines(tmp_path / "stop", ["Voiture roue"])
    usual, stopped = (topicbtg.Translator.load(old_model, stop_words=path) for path in (None, own))
    assert usual.topics(["voiture roue pomme"]) != usual.topics(["pomme"])
    assert stopped.topics(["voiture roue pomme"]) == stopped.topics(["pomme"])
    assert "topics are neutral" in cli("explain", model=old_model, stop_words=own, stdin="voiture").ok().out
    cli("tune", model=old_model, source=toy["source"], reference=toy["target"], rounds=1, stop_words=own).ok()
