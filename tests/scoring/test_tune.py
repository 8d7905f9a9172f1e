import json
import math
import re

import pytest

import topicbtg
from support.commands import SAVED_AS, disk_full_at, lines_of, resave, toy_documents
from support.corpora import QUICK, write_lines, write_parallel
from topicbtg.scoring.encoded_set import EncodedSet


@pytest.fixture(scope="module")
def dev(tmp_path_factory):
    files = write_parallel(tmp_path_factory.mktemp("dev"), "dev", toy_documents(2, 5, seed=3))
    return {"source": files["source"], "reference": files["target"], "docs": files["docs"]}


@pytest.fixture
def tune(cli, dev, old_model):
    usual = {"model": old_model, "rounds": 2, "nbest": 10, "threads": 1}
    return lambda **options: cli("tune", **usual | dev | options)


def bleu(model, source, references, docs=None):
    """As `evaluate` scores what `translate` writes."""
    lines = lines_of(source)
    ids = lines_of(docs) if docs else [""] * len(lines)
    translator = topicbtg.Translator.load(model)
    documents = [
        [line for line, id_ in zip(lines, ids, strict=True) if id_ == each] for each in dict.fromkeys(ids)
    ]
    output = write_lines(model.with_name("output"), [best.text for best, *_ in translator.stream(documents)])
    scored = topicbtg.evaluate([output], references, lowercase=True, metrics=["bleu"], samples=10)
    return scored.systems[0].scores["bleu"].score


def spoil_weights(model):
    weights = topicbtg.Translator.load(model).weights | {"lm": -1.0, "reordering": -1.0}
    (model / "weights").mkdir(exist_ok=True)
    return write_lines(model / "weights" / "full.txt", [f"{name} {value}" for name, value in weights.items()])


def states(cli, model):
    systems = json.loads(cli("info", model=model, json=True).ok().out)["systems"]
    return {name: system["state"] for name, system in systems.items()}


@pytest.mark.parametrize(("optimizer", "runs"), [("mert", 1), ("mert", 2), ("mira", 1)])
def test_tuning_mends_bad_weights_and_reports_the_real_score(old_model, dev, optimizer, runs):
    spoil_weights(old_model)
    files = dev["source"], [dev["reference"]], dev["docs"]
    before = bleu(old_model, *files)
    tuned = topicbtg.tune(
        old_model,
        source=dev["source"],
        references=dev["reference"],
        docs=dev["docs"],
        optimizer=optimizer,
        runs=runs,
        rounds=4,
        resume=True,
    )
    assert tuned.start_bleu == pytest.approx(before)
    assert tuned.bleu == pytest.approx(bleu(old_model, *files))
    assert tuned.bleu > before + 10
    assert topicbtg.Translator.load(old_model).weights == tuned.weights


@pytest.mark.parametrize("optimizer", ["mert", "mira"])
@pytest.mark.parametrize(
    "pairs",
    [
        pytest.param(
            [("", ""), *toy_documents(1, 3)[0], ("Le roi.", ""), (" ", "A king.")], id="blank lines"
        ),
        pytest.param([("Le chat voit la clé rouge.", "The cat sees the key red.")], id="one line"),
        pytest.param([("chat", "cat")], id="one word"),
        pytest.param([("zyx", "qwv")] * 3, id="no feature varies"),
    ],
)
def test_a_poor_set_never_makes_the_weights_worse_on_it(tune, old_model, tmp_path, pairs, optimizer):
    files = write_parallel(tmp_path, "poor", [pairs])
    before = bleu(old_model, files["source"], [files["target"]])
    result = tune(source=files["source"], reference=files["target"], docs=None, optimizer=optimizer)
    assert "Without --docs" in result.notices
    assert bleu(old_model, files["source"], [files["target"]]) >= before
    weights = topicbtg.Translator.load(old_model).weights.values()
    assert all(map(math.isfinite, weights))
    assert any(weights)


def test_every_reference_counts(tune, dev, old_model, tmp_path):
    useless = write_lines(tmp_path / "useless", ["nothing alike"] * len(lines_of(dev["source"])))
    result = tune(reference=[useless, dev["reference"]])
    score = bleu(old_model, dev["source"], [useless, dev["reference"]], dev["docs"])
    assert score > 50
    assert result.lines[0].endswith(f" to {score:.2f}")


def test_neither_threads_nor_the_way_files_are_saved_change_the_weights(tune, dev, old_model, tmp_path):
    def tuned(**options):
        path = spoil_weights(old_model)
        tune(resume=True, **options).ok()
        stored = path.read_bytes()
        path.unlink()
        return stored

    expected = tuned()
    assert tuned(threads=3) == expected
    for form in SAVED_AS:
        assert tuned(**{role: resave(path, form, tmp_path) for role, path in dev.items()}) == expected, form


def test_each_system_has_its_own_weights(cli, tune, old_model):
    tune(system="baseline").ok()
    found = states(cli, old_model)
    assert found.pop("baseline") == "tuned"
    assert set(found.values()) == {"default"}


def test_weights_from_before_a_rebuild_get_a_notice(cli, train, tune, old_model):
    def notices(system):
        return cli("translate", model=old_model, system=system, stdin="Le chat.").notices

    for system in ("baseline", "topics"):
        tune(system=system).ok()
    train().ok()
    assert notices("baseline") == notices("topics") == ""
    weights = topicbtg.Translator.load(old_model, system="topics").weights

    train(["tbrae.dimension=8"]).ok()
    assert notices("baseline") == ""
    assert "tuned before the model was rebuilt" in notices("topics")
    assert "rebuilt" in states(cli, old_model)["topics"]
    assert topicbtg.Translator.load(old_model, system="topics").weights == weights
    tune(system="topics").ok()
    assert notices("topics") == ""


def test_a_broken_weights_file_is_named_and_tuning_replaces_it(cli, tune, old_model):
    path = write_lines(spoil_weights(old_model), ["words 1", "lm high"])
    cli("translate", model=old_model).assert_refused(path, "line 2")
    tune().ok()
    assert cli("translate", model=old_model, stdin="Le chat.").lines


def test_a_full_disk_keeps_the_old_weights(tune, old_model):
    path = spoil_weights(old_model)
    before = path.read_bytes()
    with disk_full_at(10):
        result = tune()
    result.assert_refused(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("role", ["source", "reference", "docs"])
def test_files_of_different_lengths_are_refused(tune, tmp_path, role):
    short = write_lines(tmp_path / "short", "abc")
    tune(**{role: short}).assert_refused(f"{short} has 3 lines", "has 10 lines")


def test_a_set_without_text_is_refused(tune, tmp_path):
    blank = write_lines(tmp_path / "blank", [""] * 10)
    tune(source=blank).assert_refused(blank, "no text")
    tune(reference=blank).assert_refused(blank, "no text")


@pytest.mark.parametrize(
    ("options", "mention"),
    [
        ({"optimizer": "sgd"}, "mira"),
        ({"runs": 0}, "--runs"),
        ({"rounds": 0}, "rounds"),
        ({"system": "x"}, "full"),
        ({"metric": "meteor"}, "chrf"),
        ({"tokenize": "moses"}, "13a"),
        ({"output": "weights.txt"}, "--nbest-input"),
        ({"model": None}, "--model"),
    ],
)
def test_bad_options_are_refused(tune, old_model, options, mention):
    tune(**options).assert_refused(mention)
    assert not list(old_model.glob("weights/*"))


def test_tuning_into_a_script_without_spaces_gains(tmp_path):
    def in_thai_letters(documents):
        letters = {ord("a") + number: 0x0E01 + number for number in range(26)} | {
            ord(" "): None,
            ord("."): None,
        }
        return [
            [(source, target.lower().translate(letters)) for source, target in pairs] for pairs in documents
        ]

    model, files = tmp_path / "model", write_parallel(tmp_path, "train", in_thai_letters(toy_documents()))
    topicbtg.train(model, source_lang="fr", target_lang="th", **files, settings=QUICK, threads=1)
    dev = write_parallel(tmp_path, "dev", in_thai_letters(toy_documents(2, 5, seed=3)))
    spoil_weights(model)
    tuned = topicbtg.tune(
        model, source=dev["source"], references=dev["target"], resume=True, rounds=3, threads=1
    )
    assert tuned.bleu > tuned.start_bleu + 10


@pytest.mark.parametrize("optimizer", ["mert", "mira"])
@pytest.mark.parametrize(("metric", "tokenize"), [("chrf", None), ("ter", None), ("bleu", "char")])
def test_another_metric_improves_and_is_what_evaluate_gives(
    cli, old_model, dev, tmp_path, metric, tokenize, optimizer
):
    spoil_weights(old_model)
    files = {"references": dev["reference"], "tokenize": tokenize}
    options = {"source": dev["source"], "docs": dev["docs"], "resume": True, "rounds": 3, "threads": 1}
    tuned = topicbtg.tune(old_model, metric=metric, optimizer=optimizer, **files, **options)
    cli("translate", dev["source"], model=old_model, docs=dev["docs"], output=tmp_path / "out").ok()
    scored = topicbtg.evaluate(tmp_path / "out", **files, lowercase=True, samples=1)
    assert tuned.score == pytest.approx(scored.systems[0].scores[metric].score)
    assert (tuned.bleu, tuned.signature) == (
        pytest.approx(scored.systems[0].bleu.score),
        scored.signatures[metric],
    )
    assert (tuned.score - tuned.start_score) * (-1 if metric == "ter" else 1) > 5


def test_each_round_has_a_line(tune, old_model):
    spoil_weights(old_model)
    result = tune(resume=True).ok()
    rounds = re.findall(
        r"Round (\d): BLEU ([\d.]+), pool of ([\d,]+) candidates, weights moved [\d.]+%", result.err
    )
    assert [number for number, _, _ in rounds] == ["1", "2"]
    assert int(rounds[0][2]) < int(rounds[1][2])
    assert result.lines[0].endswith(max((bleu for _, bleu, _ in rounds), key=float))


@pytest.mark.parametrize("optimizer", ["mert", "mira"])
def test_an_interrupted_run_goes_on_and_ends_as_an_unbroken_one(old_model, dev, monkeypatch, optimizer):
    decodings, decode = [], EncodedSet.decode

    def tune(stop_at=None, **options):
        def counted(*arguments):
            if len(decodings) == stop_at:
                raise KeyboardInterrupt
            decodings.append(arguments)
            return decode(*arguments)

        decodings.clear()
        monkeypatch.setattr(EncodedSet, "decode", counted)
        usual = {"source": dev["source"], "references": dev["reference"], "rounds": 3, "runs": 2, "nbest": 5}
        return topicbtg.tune(
            old_model, optimizer=optimizer, resume=True, threads=1, **usual | options
        ).weights

    def interrupt():
        path = spoil_weights(old_model)
        before = path.read_bytes()
        with pytest.raises(KeyboardInterrupt):
            tune(stop_at=4)
        assert path.read_bytes() == before

    spoil_weights(old_model)
    unbroken, in_all = tune(), len(decodings)
    (old_model / "weights" / "full.txt").unlink()
    interrupt()
    damaged = next(old_model.glob("weights/.full.rounds/*/*"))
    damaged.write_bytes(damaged.read_bytes()[:500])
    assert tune() == unbroken
    assert len(decodings) == in_all - 2
    assert not list(old_model.glob("weights/.full.rounds"))

    (old_model / "weights" / "full.txt").unlink()
    interrupt()
    with pytest.raises(KeyboardInterrupt):
        tune(stop_at=1, beam=49)
    assert not list(old_model.glob("weights/.full.rounds/*/*"))
