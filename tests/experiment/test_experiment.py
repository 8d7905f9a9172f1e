"""`experiment` on a toy corpus."""

import csv
import json
import shutil
from statistics import fmean

import pytest
from lxml import html

import topicbtg
from support.commands import lines_of, toy_documents
from support.corpora import QUICK, write_parallel
from support.workspaces import workspace
from topicbtg.cli.main import run
from topicbtg.decoder.systems import SYSTEMS
from topicbtg.experiment.catalogue import Row
from topicbtg.experiment.paper_parts import PaperParts
from topicbtg.experiment.paper_settings import PaperSettings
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
    result = cli("experiment", model=old_model, dir=tmp_path, system="dt", **texts | no_ids | QUICKLY)
    for notice in ("has no document ids", "documents number only 6"):
        assert notice in result.notices


def test_a_control_is_the_model_that_one_topic_trains(experiment, train, old_model, tmp_path):
    experiment(table=["control", "full-control"], runs=1).ok()
    tables = report_of(tmp_path / "results")["tables"]
    assert [row["system"] for row in tables["full-control"]["rows"]] == ["baseline", "full", "full-control"]
    assert "full" in tables["full-control"]["rows"][-1]["scores"]["test"]["against"]
    with_controls = ModelFolder.open(old_model).parts
    assert len(topicbtg.Translator.load(old_model).topics(["chat"])) == QUICK["topics.topics"]
    assert "Tuning" not in experiment(table=["control", "full-control"], runs=1).ok().err

    train(["topics.topics=1"]).ok()
    twin = ModelFolder.open(old_model).parts
    for name in SYSTEMS["full"].given(twin).parts:
        assert twin[name].files == with_controls.get(f"control-{name}", with_controls[name]).files


def test_the_search_keeps_the_value_with_the_best_held_out_accuracy(finished, cli, tmp_path):
    elsewhere = {"model": shutil.copytree(finished["model"], tmp_path / "model"), "dir": tmp_path}
    cli("experiment", **finished | elsewhere, system="baseline", grid="tbrae.l2_weight=0.001,0.1").ok()
    trials = report_of(tmp_path)["search"]
    assert [trial["value"] for trial in trials] == [1e-5, 0.001, 0.1]
    assert [trial["accuracy"] for trial in trials if trial["chosen"]] == [max(t["accuracy"] for t in trials)]


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("table", "fourth"),
        ("system", "best"),
        ("metric", "meteor"),
        ("set", "lm.order=3"),
        ("test", "news"),
        ("resample", "words"),
    ],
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


@pytest.fixture
def experiment(cli, old_model, texts, tmp_path):
    return lambda **options: cli(
        "experiment", **{"model": old_model, "dir": tmp_path / "results"} | texts | QUICKLY | options
    )


def test_a_reordering_setting_reaches_every_row_and_is_printed(experiment, old_model, tmp_path):
    before = ModelFolder.open(old_model).parts
    changes = [*QUICKLY["set"], "reordering.variance=0.001"]
    result = experiment(system=["baseline", "dt", "brae", "topics"], set=changes, runs=1).ok()
    assert "reordering.variance=0.001" in " ".join(result.out.split())
    assert "variance=0.001" in (tmp_path / "results" / "report.tex").read_text()
    assert (
        "weights or settings of baseline (untuned), brae (untuned), topics (untuned) are not"
        in result.notices
    )

    folder = ModelFolder.open(old_model)
    assert before.items() <= folder.parts.items()
    parts = PaperParts(folder, "cpu", 1, workspace(tmp_path), topicbtg.Reporter())
    paper = PaperSettings.for_model(folder, dict(change.split("=") for change in changes))
    for name in ("baseline", "dt", "brae", "topics", "full"):
        view = parts.find(Row(name), paper)
        assert view.part(SYSTEMS[name].reordering).settings["variance"] == 0.001


def test_an_untuned_baseline_is_tuned_with_its_rivals_or_gets_a_notice(
    experiment, cli, old_model, texts, tmp_path
):
    assert (
        "baseline (untuned) are not those of this report, unlike those of dt"
        in experiment(system="dt").notices
    )
    assert "not those of this report" not in experiment(system=["baseline", "dt", "full"]).notices
    source, _, docs = texts["test"].removeprefix("test=").split(",")
    for row in report_of(tmp_path / "results")["tables"]["full"]["rows"]:
        options = {"model": old_model, "docs": docs.removeprefix("docs="), "system": row["system"], "beam": 5}
        output = tmp_path / "results" / row["scores"]["test"]["outputs"][0]
        assert cli("translate", source, **options).lines == lines_of(output)
        assert (old_model / "weights" / f"{row['system']}.txt").exists()
    assert row["system"] == "full"
    tuned, start = topicbtg.Translator.load(old_model).weights, SYSTEMS["full"].default_weights
    assert tuned["repairs"] / tuned["lm"] == pytest.approx(start["repairs"] / start["lm"], rel=1e-3)


def test_shared_lines_are_counted_and_flagged(experiment, toy, texts, tmp_path):
    tests = [f"seen={toy['source']},{toy['target']}", f"again={texts['source']},{texts['reference']}"]
    result = experiment(system="baseline", test=tests, runs=1).ok()
    overlaps = {name: each["overlap"] for name, each in report_of(tmp_path / "results")["sets"].items()}
    assert overlaps["seen"]["in_training"] == overlaps["seen"]["references_in_training"] == 48
    assert (overlaps["again"]["in_tuning"], overlaps["tuning"]["in_tuning"]) == (9, None)
    assert "the set seen has 48 (100.0%) in the training text" in result.notices
    for shown in (result.out, (tmp_path / "results" / "report.tex").read_text()):
        assert "many lines of the set again overlap" in " ".join(shown.split())


def test_report_only_uses_the_stored_options_and_never_loses_a_report(experiment, cli, old_model, tmp_path):
    experiment(system=["baseline", "dt"], set="reordering.variance=0.5", seed=7, metric="chrf").ok()
    folder = tmp_path / "results"
    before = report_of(folder)
    cli("experiment", model=old_model, dir=tmp_path / "typo", report_only=True).assert_refused("no report")
    cli("experiment", model=old_model, dir=folder, report_only=True).ok()
    assert report_of(folder)["tables"] == before["tables"] != {}
    cli("experiment", model=old_model, dir=folder, report_only=True, rounds=9).assert_refused(
        "no finished row"
    )
    assert report_of(folder)["options"] == before["options"]


def test_other_metrics_are_evaluates_in_every_form_of_the_report(experiment, cli, texts, tmp_path):
    result, folder = (
        experiment(system=["baseline", "topics"], metric=["ter", "chrF"]).ok(),
        tmp_path / "results",
    )
    assert "Both papers: TER" in result.out
    outputs = report_of(folder)["tables"]["both"]["rows"][1]["scores"]["test"]["outputs"]
    scored = topicbtg.evaluate(
        [folder / name for name in outputs], texts["test"].split(",")[1], lowercase=True, samples=1
    )
    rows = csv.DictReader((folder / "report.csv").read_text().splitlines())
    rows = {row["metric"]: row for row in rows if (row["table"], row["system"]) == ("Both papers", "topics")}
    latex = (folder / "report.tex").read_text()
    for metric, signature in scored.signatures.items():
        row, mean = rows[metric], fmean(system.scores[metric].score for system in scored.systems)
        assert float(row["ci_low"]) <= float(row["score"]) == pytest.approx(mean)
        assert row["signature"] == signature and 0 <= float(row["p"]) <= 1
        assert f"{mean:.2f}" in latex and signature in latex.replace(r"\textbar{}", "|")
