"""`experiment` on a toy corpus."""

import json
import shutil
from statistics import fmean

import pytest
from lxml import html

import topicbtg
from support.commands import lines_of, toy_documents
from support.corpora import QUICK, write_parallel
from topicbtg.cli.main import run
from topicbtg.model_folder import ModelFolder
from topicbtg.translation.loaded_system import available_systems

MARKUP = "<script>"
QUICKLY = {"set": ["tbrae.min_steps=3", "tbrae.max_steps=3"], "runs": 2, "rounds": 1, "beam": 5, "threads": 1}


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    """The options that name a tuning set and a test set, whose references the model cannot quite reach."""
    folder = tmp_path_factory.mktemp("texts")

    def write(name, documents, seed):
        pairs = toy_documents(documents, 3, seed)
        return write_parallel(folder, name, [[(s, t.replace("red", "pink")) for s, t in d] for d in pairs])

    dev, test = write("dev", 3, 2), write("test", 10, 3)
    return {
        "source": dev["source"],
        "reference": dev["target"],
        "docs": dev["docs"],
        "test": f"test={test['source']},{test['target']},docs={test['docs']}",
    }


@pytest.fixture(scope="module")
def finished(texts, tmp_path_factory):
    """The options of a run of every table, after it has ended."""
    folder = tmp_path_factory.mktemp("experiment")
    documents = [[*pairs, *[(f"{MARKUP} clé", f"{MARKUP} key")] * 2] for pairs in toy_documents(24, 4)]
    files = write_parallel(folder, "train", documents)
    topicbtg.train(folder / "model", source_lang="fr", target_lang="en", **files, settings=QUICK, threads=1)
    options = {"model": folder / "model", "dir": folder / "results", "dimension": [25]} | texts | QUICKLY
    words = [
        f"--{name}={value}"
        for name, values in options.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    assert run(["experiment", *words]) == 0
    return options


def report_of(folder):
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


def test_every_table_has_its_rows(finished):
    tables = report_of(finished["dir"])["tables"]
    assert {name: [row["system"] for row in table["rows"]] for name, table in tables.items()} == {
        "reordering": ["baseline", "dt", "wt", "dt+wt"],
        "topic-count": ["baseline", "dt K=10", "dt K=30", "dt K=50"],
        "embeddings": ["baseline", "brae", "tbrae-cont", "tbrae-ss", "tbrae-ts", "tbrae"],
        "dimension": ["baseline", "tbrae n=25"],
        "gap": ["brae", "tbrae-cont", "tbrae"],
        "both": ["baseline", "topics"],
        "control": ["baseline", "topics", "control"],
    }


def test_a_score_is_the_mean_of_what_evaluate_gives_its_runs(finished, cli):
    reference = finished["test"].split(",")[1]
    for row in report_of(finished["dir"])["tables"]["control"]["rows"]:
        score = row["scores"]["test"]
        outputs = [finished["dir"] / name for name in score["outputs"]]
        scored = cli("evaluate", *outputs, reference=reference, lowercase=True, json=True).ok()
        each = [system["bleu"] for system in json.loads(scored.out)["systems"]]
        assert len(each) == 2
        assert 0 < score["bleu"] == pytest.approx(fmean(each), abs=0.01)


def test_a_papers_system_then_translates_as_it_did_in_the_table(finished, cli):
    source, _, docs = finished["test"].removeprefix("test=").split(",")
    row = report_of(finished["dir"])["tables"]["embeddings"]["rows"][-1]
    translated = cli(
        "translate", source, model=finished["model"], docs=docs.removeprefix("docs="), system="tbrae", beam=5
    )
    assert translated.lines == lines_of(finished["dir"] / row["scores"]["test"]["outputs"][0])


def test_the_page_needs_no_other_file_and_keeps_text_as_text(finished):
    page = html.parse(finished["dir"] / "report.html").getroot()
    assert page.xpath("//svg")
    assert not page.xpath("//script | //*[@src] | //*[@href][not(starts-with(@href, '#'))]")
    assert MARKUP in page.text_content()


def test_a_rerun_does_only_what_is_missing(finished, cli, tmp_path):
    copies = {name: shutil.copytree(finished[name], tmp_path / name) for name in ("model", "dir")}
    before = report_of(copies["dir"])["tables"]
    lost = next(copies["dir"].glob("runs/wt-*/seed-2/tuning.json"))
    lost.write_bytes(lost.read_bytes()[:20])
    progress = cli("experiment", **finished | copies).ok().err
    assert [line.split(":")[0] for line in progress.splitlines() if line.startswith("Tuning")] == [
        "Tuning wt, run 2 of 2"
    ]
    assert report_of(copies["dir"])["tables"] == before


def test_few_documents_and_sets_without_ids_get_notices(cli, old_model, texts, tmp_path):
    no_ids = {"docs": None, "test": texts["test"].partition(",docs=")[0]}
    result = cli(
        "experiment", model=old_model, dir=tmp_path, system=["dt", "control"], **texts | no_ids | QUICKLY
    )
    for notice in ("has no document ids", "documents number only 6", "the control is not run"):
        assert notice in result.notices


def test_the_search_keeps_the_value_with_the_best_held_out_accuracy(finished, cli, tmp_path):
    elsewhere = {"model": shutil.copytree(finished["model"], tmp_path / "model"), "dir": tmp_path}
    cli("experiment", **finished | elsewhere, system="baseline", grid="tbrae.l2_weight=0.001,0.1").ok()
    trials = report_of(tmp_path)["search"]
    assert [trial["value"] for trial in trials] == [1e-5, 0.001, 0.1]
    assert [trial["accuracy"] for trial in trials if trial["chosen"]] == [max(t["accuracy"] for t in trials)]


@pytest.mark.parametrize(
    ("option", "value"),
    [("table", "fourth"), ("system", "full"), ("set", "lm.order=3"), ("test", "news"), ("resample", "words")],
)
def test_a_bad_option_is_refused_before_any_work(cli, old_model, texts, tmp_path, option, value):
    result = cli("experiment", model=old_model, dir=tmp_path / "results", **texts | {option: value})
    result.assert_refused(value.partition("=")[0])
    assert not (tmp_path / "results").exists()


def test_the_papers_systems_last_until_training_changes_the_model(cli, train, texts, old_model, tmp_path):
    def has_dt():
        return "dt" in available_systems(ModelFolder.open(old_model))

    cli("experiment", model=old_model, dir=tmp_path / "results", system="dt", **texts | QUICKLY).ok()
    train().ok()
    assert has_dt()
    assert topicbtg.Translator.load(old_model, system="dt").translate(["chat"])[0].text == "Cat"
    train(["phrases.options=2"]).ok()
    assert not has_dt()
