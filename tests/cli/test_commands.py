"""`demo`, `evaluate`, `tokenize` and the help."""

import json
import re
import sys

import pytest

import topicbtg
from support.commands import lines_of
from support.corpora import QUICK, write_lines
from topicbtg.cli.main import app
from topicbtg.cli.terminal import TerminalReporter

COMMANDS = [command.name or command.callback.__name__ for command in app.registered_commands]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_whose_example_uses_real_options(cli, command):
    assert command in cli("--help").ok().out
    shown = cli(command, "--help").ok().out
    example, options = re.split("Arguments:|Options:", shown.partition("Example: topicbtg")[2], maxsplit=1)
    example = re.sub(r"(?<=-)\n\s+", "", example)
    assert set(re.findall(r"--[a-z-]+", example)) <= set(re.findall(r"--[a-z-]+", options))


@pytest.mark.parametrize("arguments", [["translat"], ["translate"], ["translate", "--model=m", "--beam=x"]])
def test_wrong_usage_exits_2(cli, arguments):
    result = cli(*arguments)
    assert (result.status, result.out) == (2, "")
    assert result.err.count("Error:") == 1


def test_the_demo_runs_on_the_sample_and_falls_back_to_it_without_apt(cli, tmp_path, monkeypatch):
    shown = cli("demo", sample=True, dir=tmp_path, threads=1).ok().out
    assert "model-written" in shown
    folder = tmp_path / "sample"
    assert any(line in shown for line in lines_of(folder / "test.en"))
    for system in ("baseline", "topics"):
        output = folder / f"test.{system}.en"
        scored = cli("evaluate", output, reference=folder / "test.en", lowercase=True, json=True)
        bleu = json.loads(scored.ok().out)["systems"][0]["bleu"]
        assert bleu > 30
        assert re.search(rf"^{system} +{bleu:.2f} ", shown, re.MULTILINE)
        again = cli(
            "translate", folder / "test.zh", docs=folder / "test.docs", model=folder / "model", system=system
        )
        assert again.lines == lines_of(output)
        assert (folder / "model" / "weights" / f"{system}.txt").is_file()

    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    fallback = cli("demo", dir=tmp_path, threads=1)
    assert "the bundled sample is used" in fallback.notices
    assert fallback.out == shown


def test_the_demo_refuses_a_file_for_its_folder(cli, tmp_path):
    file = write_lines(tmp_path / "file", ["mine"])
    cli("demo", sample=True, dir=file).assert_refused(file)


def test_evaluate_prints_a_table_or_json(cli, toy, tmp_path):
    reference = toy["target"]
    worse = write_lines(tmp_path / "worse", [line.replace("the", "a") for line in lines_of(reference)])
    systems = reference, worse, reference
    scored = json.loads(cli("evaluate", *systems, reference=reference, docs=toy["docs"], json=True).ok().out)
    first, second, third = scored["systems"]
    assert "tok:13a" in scored["signature"]
    assert (first["bleu"], first["p"], third["p"]) == (pytest.approx(100), None, 1)
    assert second["ci"][0] <= second["bleu"] <= second["ci"][1] < 100
    assert second["p"] < 0.05
    table = cli("evaluate", *systems, reference=reference, docs=toy["docs"]).ok().out
    for shown in ("BLEU", "chrF", "TER", f"{second['bleu']:.2f}", "6 documents", scored["signature"]):
        assert shown in table


def test_evaluate_refuses_different_line_counts(cli, toy, tmp_path):
    short = write_lines(tmp_path / "short", "ab")
    cli("evaluate", short, reference=toy["target"]).assert_refused("has 2 lines", "has 48 lines")


def test_tokenize_prints_one_line_of_folded_tokens_for_each_line(cli):
    assert cli("tokenize", lang="en", stdin="Hello, World!\r\n\nBye").lines == ["hello , world !", "", "bye"]
    assert cli("tokenize", "-", lang="en", stdin="Bye").lines == ["bye"]


def test_a_terminal_gets_a_bar_for_each_stage(toy, model, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    reporter = TerminalReporter()
    topicbtg.train(model, source_lang="fr", target_lang="en", **toy, settings=QUICK, reporter=reporter)
    out, errors = capsys.readouterr()
    assert out == ""
    assert "%" in errors
    assert errors.rindex("\x1b[?25h") > errors.rindex("\x1b[?25l")  # The cursor is back.
