"""`explain --reference` and `explain --forest`."""

import itertools
import json

import pytest
from sacrebleu.metrics import BLEU

import topicbtg
from support.commands import lines_of
from support.corpora import write_lines
from topicbtg.tuning.metrics import ReferenceBleu
from topicbtg.tuning.oracle import oracle_choices


@pytest.fixture
def diagnose(cli, tmp_path):
    def run(model, lines, *references, **options):
        paths = [write_lines(tmp_path / f"ref{number}", each) for number, each in enumerate(references)]
        source = write_lines(tmp_path / "source", lines)
        return json.loads(
            cli("explain", source, model=model, reference=paths, json=True, threads=1, **options).ok().out
        )

    return run


def test_each_kind_of_miss_is_named(diagnose, toy_model):
    source = "Le chat voit la pomme rouge."
    references = [
        "the cat sees  the red apple .",
        "The red apple sees the cat.",
        "The cat sees the pink apple.",
        "",
    ]
    found = diagnose(toy_model, [source] * 4, references, system="baseline")
    correct, model_error, missing = found["lines"]
    assert [line["verdict"] for line in found["lines"]] == ["correct", "model error", "missing phrase"]
    assert correct["forced"]["score"] == pytest.approx(correct["output"]["score"])
    assert model_error["forced"]["text"] == references[1]
    assert (missing["forced"], missing["missing_source"], missing["missing_target"]) == (
        None,
        ["rouge"],
        ["pink"],
    )
    assert found["shares"]["model error"] == pytest.approx(1 / 3)
    assert (
        diagnose(toy_model, [source], references[2:3], references[1:2], system="baseline")["counts"][
            "model error"
        ]
        == 1
    )


def test_what_a_wide_beam_finds_is_a_search_error_of_a_narrow_one(diagnose, sample, sample_model):
    lines = lines_of(sample.test.source)
    wide, narrow = (topicbtg.Translator.load(sample_model, beam=beam).translate(lines) for beam in (200, 1))
    found = diagnose(sample_model, lines, [each.text for each in wide], beam=1)
    for record, better, own in zip(found["lines"], wide, narrow, strict=True):
        assert record["output"]["text"] == own.text
        if better.text.lower() == own.text.lower():
            assert record["verdict"] == "correct"
        elif better.score > own.score + 0.01 and not better.warnings:
            assert record["verdict"] == "search error"
            assert record["forced"]["score"] >= better.score - 1e-3
    assert found["counts"]["search error"] and found["counts"]["correct"]


def test_the_summary_has_the_bleu_of_translate_and_a_higher_oracle(cli, sample, sample_model):
    files = {"model": sample_model, "docs": sample.test.docs}
    output = cli("translate", sample.test.source, **files).ok().lines
    found = json.loads(
        cli("explain", sample.test.source, **files, reference=sample.test.target, json=True).ok().out
    )
    assert found["bleu"] == BLEU(lowercase=True).corpus_score(output, [lines_of(sample.test.target)]).score
    assert found["oracle_bleu"] > found["bleu"] and sum(found["counts"].values()) == len(output)
    shown = cli("explain", sample.test.source, **files, reference=sample.test.target, summary=True).ok().out
    assert f"gets {found['oracle_bleu']:.2f}" in shown


def test_the_oracle_finds_the_best_choice_of_small_lists():
    references = [["a b c d e", "f g h i j", "k l m n"]]
    lists = [["x", "a b c d x", "a b x d e"], ["f g", "j i h g f", "f g h i j j"], ["k l m x", ""]]
    bleu = ReferenceBleu(references, True)
    chosen = [texts[at] for texts, at in zip(lists, oracle_choices(lists, bleu), strict=True)]
    assert bleu.score(chosen) == max(bleu.score(each) for each in itertools.product(*lists))


def test_a_reference_with_endless_derivations_is_given_up(diagnose, toy_model):
    assert (
        diagnose(toy_model, ["chat " * 499], ["cat " * 499 + "dog"], system="baseline")["counts"]["undecided"]
        == 1
    )


@pytest.mark.parametrize("system", ["baseline", "full"])
def test_the_best_path_through_a_forest_is_the_translation(cli, sample, sample_model, tmp_path, system):
    lines = lines_of(sample.test.source)
    lines = [*lines[:6], lines[6] + lines[7], ""]
    options = {"model": sample_model, "system": system, "lines": "1-8", "forest": tmp_path / "forest"}
    cli("explain", write_lines(tmp_path / "source", lines), **options).ok()
    translations = topicbtg.Translator.load(sample_model, system=system).translate(lines)
    choices = 0
    for written, translation in zip(lines_of(tmp_path / "forest"), translations, strict=True):
        forest, best = json.loads(written), []
        for node in forest["nodes"]:
            paths = []
            for edge in node["edges"]:
                own = sum(forest["weights"][name] * value for name, value in edge["features"].items())
                assert own == pytest.approx(edge["score"], abs=1e-4)
                below = [best[child] for child in edge["children"]]
                paths.append(
                    (
                        own + sum(score for score, _ in below),
                        edge["words"] + [w for _, words in below for w in words],
                    )
                )
            best.append(max(paths, key=lambda path: path[0]))
            choices += len(paths) > 1
        score, words = best[forest["root"]]
        assert score == pytest.approx(translation.score, abs=1e-3)
        assert forest["translation"] == translation.text
        if translation.text.isascii() and not translation.warnings:
            assert "".join(words) == "".join(translation.text.lower().split())
    assert choices


def test_python_forces_references_too(toy_model):
    translator = topicbtg.Translator.load(toy_model, system="baseline")
    references = [["No.", "The red apple sees the cat."], "", "Cat"]
    swapped, blank, unfounded = translator.force(["Le chat voit la pomme rouge.", "", ""], references)
    assert (swapped.verdict, blank.verdict, unfounded.verdict) == ("model error", "correct", "missing phrase")
    total = sum(translator.weights[name] * value for name, value in swapped.forced.features.items())
    assert total == pytest.approx(swapped.forced.score) and total < swapped.output.score
    assert [phrase.target for phrase in swapped.forced.details.phrases][-1].endswith(".")
    for bad in ("cat", [], [1], [[]]):
        with pytest.raises(topicbtg.InputError, match="reference"):
            translator.force(["chat"], bad)


def test_other_bracketings_only_add_derivations(sample, sample_model):
    lines = lines_of(sample.test.source)
    usual, lifted = (
        topicbtg.Translator.load(sample_model, system="baseline", all_bracketings=each)
        for each in (False, True)
    )
    references = [each.text for each in usual.translate(lines)]
    pairs = zip(usual.force(lines, references), lifted.force(lines, references), strict=True)
    gains = [more.forced.score - fewer.forced.score for fewer, more in pairs]
    assert min(gains) > -1e-3 and max(gains) > 0.01
