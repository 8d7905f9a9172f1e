"""What only a real process shows: pipes, signals, exit statuses and imports."""

import select
import signal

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
