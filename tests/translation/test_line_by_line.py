"""`translate --line-by-line`, and what the command says to someone who types."""

import json
import os
import pty
import subprocess
import sys
import threading

import pytest

from support.commands import PATIENCE, lines_of
from support.corpora import write_lines
from topicbtg import Translator

COMMAND = [sys.executable, "-m", "topicbtg", "translate"]


@pytest.fixture
def lines(sample):
    text = lines_of(sample.test.source)
    return [*text[:3], "", *text[-3:]]


def records(cli, model, lines, **options):
    text = "".join(line + "\n" for line in lines)
    result = cli("translate", model=model, stdin=text, line_by_line=True, output_format="jsonl", **options)
    return list(map(json.loads, result.out.splitlines()))


@pytest.mark.parametrize("window", [None, 1])
def test_each_line_is_translated_as_the_last_of_the_text_so_far(cli, sample_model, lines, window):
    translator = Translator.load(sample_model)
    for number, record in enumerate(records(cli, sample_model, lines, window=window)):
        so_far = lines[max(number - window, 0) if window else 0 : number + 1]
        assert record["text"] == translator.translate(so_far)[-1].text
        assert record["topics"] == pytest.approx(translator.topics(so_far), abs=1e-3)
    assert number == len(lines) - 1


def test_a_new_document_starts_the_topics_afresh(cli, sample_model, lines, tmp_path):
    docs = write_lines(tmp_path / "docs", ["a", "", "a", "a", "b", "b", "b", ""])
    apart = records(cli, sample_model, lines[:4]) + records(cli, sample_model, lines[4:])
    assert records(cli, sample_model, lines, docs=docs) == apart != records(cli, sample_model, lines)


def test_a_program_gets_each_answer_before_it_sends_the_next_line(toy_model):
    arguments = [*COMMAND, "--model", toy_model, "--line-by-line"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        answers = []
        for line in (b"Le chat voit la pomme rouge.\n", b"\n", b"Un roi vend la roue noire.\r\n"):
            process.stdin.write(line)
            answers.append(process.stdout.readline())
        process.stdin.close()
        status = process.wait()
        watchdog.cancel()
    assert answers == [b"The cat sees the red apple.\n", b"\n", b"A king sells the black wheel.\n"]
    assert status == 0


@pytest.mark.parametrize("flags", [[], ["--line-by-line"]])
def test_a_terminal_is_told_how_to_end_the_input(cli, toy_model, flags):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"Le chat voit la pomme rouge.\n\x04")
    arguments = [*COMMAND, "--model", toy_model, *flags]
    done = subprocess.run(arguments, stdin=terminal, capture_output=True, timeout=PATIENCE, check=True)
    os.close(keyboard)
    os.close(terminal)
    assert b"Ctrl-D" in done.stderr and done.stdout == b"The cat sees the red apple.\n"
    assert cli("translate", *flags, model=toy_model, stdin="Le chat.").err == ""


def test_what_cannot_be_answered_line_by_line_is_refused(cli, toy_model, tmp_path):
    def translate(**options):
        return cli("translate", model=toy_model, stdin="Le chat.\nLe chien.\n", line_by_line=True, **options)

    translate(format="po").assert_refused("plain text")
    translate(cluster="local").assert_refused("--cluster")
    translate(topic_shares=tmp_path / "shares").assert_refused("--topic-shares")
    for ids, cause in (["a"], "line 2"), (["a", "a", "b"], "3 lines"):
        result = translate(docs=write_lines(tmp_path / "docs", ids))
        assert result.status == 2 and cause in result.err
