"""`full` with the target network, in every way that a model is used."""

import pickle
import random
import shutil

import pytest

import topicbtg
from support.commands import lines_of
from support.corpora import QUICK
from topicbtg import Translator
from topicbtg.decoder.systems import TARGET_WEIGHTS
from topicbtg.translation.request import Request
from topicbtg.translation.target_rescorer import TargetRescorer

WITH_TARGET = {
    "context.min_tokens": 1,
    "target.min_tokens": 1,
    "context.width": 16,
    "context.max_tokens": 20_000,
    "target.passes": 10,
}
LINES = [
    "Le chat vend la roue de Zorglub.",
    "",
    "Un roi vend la roue de Zorglub. La fille de Zorglub aime la pomme.",
    "Zorglub aime la roue de 42 kg.",
]


def retrain(model, toy, settings):
    topicbtg.train(model, source_lang="fr", target_lang="en", **toy, settings=QUICK | settings, threads=1)
    return model


@pytest.fixture(scope="module")
def target_model(toy, toy_model, tmp_path_factory):
    return retrain(shutil.copytree(toy_model, tmp_path_factory.mktemp("target") / "model"), toy, WITH_TARGET)


@pytest.fixture
def own_model(target_model, model):
    return shutil.copytree(target_model, model)


def lists(translator, nbest, **options):
    return [
        [(each.text, each.score, each.features) for each in line]
        for line in translator.stream([LINES], nbest=nbest, **options)
    ]


def test_the_features_explain_the_scores_and_order_the_list(target_model):
    translator = Translator.load(target_model)
    found = lists(translator, 20)
    assert all(len({features[name] for _, _, features in found[0]}) > 1 for name in TARGET_WEIGHTS)
    for line in found:
        scores = [score for _, score, _ in line]
        totals = [sum(value * translator.weights[name] for name, value in each[2].items()) for each in line]
        assert scores == sorted(scores, reverse=True)
        assert scores == pytest.approx(totals, abs=1e-3)


def test_a_longer_list_starts_with_the_shorter_one(target_model, monkeypatch):
    monkeypatch.setattr(TargetRescorer, "candidates", 4)
    # These weights prefer the worst candidates, so any that were let into the shortlist would win.
    translator = Translator.load(target_model, weights=dict.fromkeys(TARGET_WEIGHTS, -20.0))
    longest = lists(translator, 30)
    assert any(max(score for _, score, _ in line) > line[0][1] for line in longest)
    for nbest in (1, 3, 10):
        for line, whole in zip(lists(translator, nbest), longest, strict=True):
            assert line == whole[: len(line)]


def test_threads_batches_and_a_cluster_worker_give_the_same(target_model, monkeypatch):
    translator = Translator.load(target_model)
    expected, pipeline, request = lists(translator, 5), translator._pipeline, Request(5, features=True)
    monkeypatch.setattr("topicbtg.translation.source_document.BATCH_TOKENS", 1)
    assert lists(translator, 5, threads=2) == expected
    for batch in pipeline.batches(LINES, request):
        there, sent = pickle.loads(pickle.dumps((pipeline, batch)))
        assert there.translate(sent, request) == pipeline.translate(batch, request)


def test_weights_of_zero_keep_the_order_of_the_search(target_model, monkeypatch):
    silenced = Translator.load(target_model, weights=dict.fromkeys(TARGET_WEIGHTS, 0.0))
    monkeypatch.setattr("topicbtg.decoder.systems.System.given", lambda system, _: system)
    monkeypatch.setattr(
        "topicbtg.decoder.systems.System.starting_weights",
        lambda system, _: {name: silenced.weights[name] for name in system.default_weights},
    )
    plain = Translator.load(target_model)
    assert not plain.weights.keys() & TARGET_WEIGHTS.keys()
    for line, expected in zip(lists(silenced, 5), lists(plain, 5), strict=True):
        assert [each[:2] for each in line] == [each[:2] for each in expected]


def test_forcing_and_completion_score_as_the_search_does(target_model):
    translator, line = Translator.load(target_model), LINES[2]
    (listed,) = translator.stream([[line]], nbest=3)
    for each in listed:
        (diagnosis,) = translator.force([line], [each.text])
        assert diagnosis.forced.score == pytest.approx(each.score, abs=1e-3)
    completed = translator.complete(LINES[0], "Our cat ")
    assert completed.text.startswith("Our cat ")
    assert completed.features["target_forward"] != 0


def test_a_rescorer_of_the_caller_gets_only_the_best_few_of_the_network(target_model):
    seen = []

    def record(source, texts):
        seen.append(texts)
        return [0.0] * len(texts)

    Translator.load(target_model, rescorers={"own": record}, weights={"own": 1.0}).translate(LINES[2:3])
    (expected,) = Translator.load(target_model).stream([LINES[2:3]], nbest=20)
    assert seen == [[each.text for each in expected]]


def test_the_words_of_a_correction_are_excused(own_model, monkeypatch):
    def value():
        translator = Translator.load(own_model)
        (diagnosis,) = translator.force(["Le chat vend la roue rouge."], ["The apple sells the red wheel."])
        return diagnosis.forced.features["target_forward"]

    Translator.load(own_model).learn(["chat"], ["apple"])
    excused = value()
    monkeypatch.setattr("topicbtg.translation.target_rescorer._SIGNS_OF_TEACHING", ())
    assert excused > value() + 1


def test_weights_tuned_without_the_network_stay_and_tuning_fits_its_own(own_model, toy):
    def tune():
        return topicbtg.tune(own_model, source=toy["source"], references=toy["target"], rounds=1, threads=1)

    assert tune().weights.keys() >= TARGET_WEIGHTS.keys()
    retrain(own_model, toy, WITH_TARGET | {"target.passes": 0})
    without = tune().weights
    weights = Translator.load(retrain(own_model, toy, WITH_TARGET)).weights
    assert weights.keys() - without.keys() == TARGET_WEIGHTS.keys()
    assert weights.items() >= without.items()


def test_a_pack_keeps_the_network(target_model, cli, tmp_path):
    cli("pack", model=target_model, output=tmp_path / "pack").ok()
    assert Translator.load(tmp_path / "pack").weights.keys() >= TARGET_WEIGHTS.keys()


def test_a_damaged_file_gives_a_message_or_a_translation(own_model, toy):
    rng, messages = random.Random(1), 0
    for path in sorted((own_model / "parts").glob("context-*/*.npy")):
        whole = path.read_bytes()
        for filler in (rng.randbytes, lambda size: b"\xff" * size):
            path.unlink()  # A translator that awaits collection may still map the old file.
            path.write_bytes(whole[:128] + filler(len(whole) - 128))
            try:
                Translator.load(own_model, beam=10).translate(lines_of(toy["source"])[:1] + LINES)
            except topicbtg.TopicBtgError as error:
                assert str(path) in str(error)
                messages += 1
        path.unlink()
        path.write_bytes(whole)
    assert messages > 10
