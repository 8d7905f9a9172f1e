"""What only a real process shows: pipes, signals, exit statuses and imports."""

import select
import signal
import subprocess
import sys

import pytest

from support.commands import PATIENCE, lines_of, started
from support.corpora import write_lines

LINE = b"Le chat voit la pomme rouge.\n"
THREADS = pytest.mark.parametrize("threads", [1, 2])
# A test run in the background hands down an ignored SIGINT; a terminal does not.
_AS_IN_A_TERMINAL = (
    "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); import topicbtg.__main__"
)


def first_answer(process):
    """The translation of one line, while standard input stays open."""
    process.stdin.write(LINE)
    process.stdin.flush()
    assert select.select([process.stdout], [], [], PATIENCE)[0]
    return process.stdout.readline()


@THREADS
def test_output_appears_as_documents_finish_and_ctrl_c_ends_it_quietly(toy_model, tmp_path, threads):
    ids = write_lines(tmp_path / "ids", "abc")
    options = "--model", toy_model, "--docs", ids, "--threads", threads
    lists = "--nbest", 2, "--nbest-output", tmp_path / "nbest"
    with started("translate", *options, *lists, python=("-c", _AS_IN_A_TERMINAL)) as process:
        answer = first_answer(process)
        assert b"cat" in answer
        assert first_answer(process) == answer
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
        assert process.stderr.read().strip() == b""
    assert list(tmp_path.iterdir()) == [ids]


@THREADS
def test_output_piped_into_head_ends_quietly(toy_model, tmp_path, threads):
    ids = write_lines(tmp_path / "ids", "abc")
    options = "--model", toy_model, "--docs", ids, "--threads", threads
    with started("translate", *options, "--nbest", 2, "--nbest-output", tmp_path / "nbest") as process:
        assert first_answer(process)
        process.stdout.close()
        process.stdin.write(LINE)
        process.stdin.flush()
        assert process.wait(PATIENCE) == 141
        assert process.stderr.read() == b""
    assert list(tmp_path.iterdir()) == [ids]


def test_a_mistake_exits_2_with_one_line(toy_model, tmp_path):
    with started("translate", "--model", toy_model, tmp_path / "absent", "--threads", 2) as process:
        out, errors = process.communicate(timeout=PATIENCE)
    assert (process.returncode, out) == (2, b"")
    assert errors.decode() == f"topicbtg: {tmp_path / 'absent'}: no such file. Check the path.\n"


def test_translate_imports_no_training_library(sample, sample_model, tmp_path):
    arguments = "translate", "--model", sample_model, sample.test.source, "--output", tmp_path / "out"
    with started(*arguments, python=("-X", "importtime", "-m", "topicbtg")) as process:
        _, errors = process.communicate(timeout=PATIENCE)
    assert len(lines_of(tmp_path / "out")) == len(lines_of(sample.test.source))
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in errors.decode().splitlines()}
    assert "numpy" in imported
    assert not imported & {"torch", "scipy", "tomotopy", "sacrebleu", "sacremoses", "rich", "lxml", "dask"}
    assert b"topicbtg.translation.describe" not in errors


def test_output_is_utf8_in_any_locale(toy_model, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    with started("translate", "--model", toy_model, "--unknown", "copy") as process:
        out, _ = process.communicate("按钮\n".encode(), timeout=PATIENCE)
    assert out.decode() == "按钮\n"


def in_shell(command, model, folder):
    """Runs `topicbtg COMMAND --model MODEL` in `folder`, with the redirections that the command holds."""
    script = f'"$0" -m topicbtg {command} --model "$1"'
    return subprocess.run(
        ["sh", "-c", script, sys.executable, model],
        cwd=folder,
        input=LINE,
        capture_output=True,
        timeout=PATIENCE,
    )


@pytest.mark.parametrize(
    ("number", "threads"), [(signal.SIGTERM, 1), (signal.SIGTERM, 2), (signal.SIGHUP, 2)]
)
def test_a_signal_deletes_unfinished_files_and_keeps_the_old_ones(toy_model, tmp_path, number, threads):
    ids, old = write_lines(tmp_path / "ids", "abc"), write_lines(tmp_path / "out", ["old"])
    options = "--model", toy_model, "--docs", ids, "--threads", threads, "--output", old
    lists = "--nbest", 1, "--nbest-output", "/dev/stdout"
    python = "-c", "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL); import topicbtg.__main__"
    with started("translate", *options, *lists, python=python) as process:
        assert first_answer(process)
        assert list(tmp_path.glob(".*.partial"))
        process.send_signal(number)
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
        assert process.stderr.read().strip() == b""
    assert sorted(tmp_path.iterdir()) == [ids, old]
    assert lines_of(old) == ["old"]


def test_a_hangup_is_still_ignored_under_nohup(toy_model, tmp_path):
    python = "-c", "import signal; signal.signal(signal.SIGHUP, signal.SIG_IGN); import topicbtg.__main__"
    options = "--model", toy_model, "--docs", write_lines(tmp_path / "ids", "abc")
    with started("translate", *options, python=python) as process:
        answer = first_answer(process)
        process.send_signal(signal.SIGHUP)
        assert first_answer(process) == answer


@pytest.mark.parametrize(
    "outputs",
    [
        "--nbest-output /dev/stdout >> log",
        "--nbest-output log >> log",
        "--output /dev/stdout --nbest-output /dev/stderr >> log 2>&1",
        "--output /dev/fd/3 --nbest-output /dev/fd/3 3>> log",
    ],
)
def test_outputs_that_name_an_open_descriptor_lose_nothing(toy_model, tmp_path, outputs):
    log = write_lines(tmp_path / "log", ["earlier"])
    assert in_shell(f"translate --nbest 1 {outputs}", toy_model, tmp_path).returncode == 0
    earlier, listed, translation = lines_of(log)
    assert (earlier, translation) == ("earlier", "The cat sees the red apple.")
    assert listed.startswith("0 ||| ")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("translate <&-", "Standard input is closed"),
        ("translate --threads 2 --output out <&-", "Standard input is closed"),
        ("translate >&-", "Standard output is closed"),
        ("info >&-", "Standard output is closed"),
        ("translate --output /dev/stdout >&-", "not open for writing"),
        ("translate --output out --nbest 2 --nbest-output /dev/fd/3 3>&-", "not open for writing"),
    ],
)
def test_a_closed_stream_gives_one_message(toy_model, tmp_path, command, message):
    result = in_shell(command, toy_model, tmp_path)
    (line,) = result.stderr.decode().splitlines()
    assert (result.returncode, message in line) == (2, True)
    assert list(tmp_path.iterdir()) == []


def test_closed_streams_that_are_not_needed_do_no_harm(toy_model, tmp_path):
    (tmp_path / "in").write_bytes(LINE)
    assert in_shell("translate in --output out <&- >&- 2>&-", toy_model, tmp_path).returncode == 0
    assert lines_of(tmp_path / "out") == ["The cat sees the red apple."]
    refused = in_shell("translate absent 2>&-", toy_model, tmp_path)
    assert (refused.returncode, refused.stdout) == (2, b"")
