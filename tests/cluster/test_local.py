"""`--cluster local`, as a real process."""

import signal

import psutil
import pytest

from support.clusters import wait_until
from support.commands import PATIENCE, started
from support.corpora import write_lines
from topicbtg.training import memory

_AS_IN_A_TERMINAL = (
    "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); import topicbtg.__main__"
)
# Every Python process that starts with this on its path notes where it binds or connects a socket.
_NOTING_SOCKETS = """import sys
def note(event, arguments):
    if event in ("socket.bind", "socket.connect"):
        with open({path!r}, "a") as file:
            print(arguments[1][0], file=file)
sys.addaudithook(note)
"""


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """Where child processes put their temporary files."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    return tmp_path / "tmp"


def test_a_plain_script_runs_once_quietly_and_on_loopback(toy_model, tmp_path, temporary, monkeypatch):
    (tmp_path / "hook").mkdir()
    (tmp_path / "hook" / "sitecustomize.py").write_text(_NOTING_SOCKETS.format(path=str(tmp_path / "hosts")))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "hook"), prepend=":")
    script = [
        "import psutil, topicbtg",
        f"translator = topicbtg.Translator.load({str(toy_model)!r})",
        "for best, in translator.stream([['chat']], cluster='local', threads=2):",
        "    print(best.text, len(psutil.Process().children()))",
        "print(psutil.Process().children())",
    ]
    with started(python=[write_lines(tmp_path / "script.py", script)]) as process:
        assert process.communicate(timeout=PATIENCE) == (b"cat 3\n[]\n", b"")
    assert set((tmp_path / "hosts").read_text().splitlines()) == {"127.0.0.1"}
    assert not list(temporary.iterdir())


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_it_answers_an_open_pipe_and_leaves_nothing_behind(toy_model, tmp_path, temporary, ending, status):
    options = "--model", toy_model, "--docs", write_lines(tmp_path / "ids", "abc"), "--threads", 1
    with started("translate", *options, "--cluster", "local", python=("-c", _AS_IN_A_TERMINAL)) as process:
        process.stdin.write(b"chat\n")
        process.stdin.flush()
        assert process.stdout.readline() == b"cat\n"
        children = psutil.Process(process.pid).children()
        assert (len(children), len(list(temporary.iterdir()))) == (2, 1)
        process.send_signal(ending)
        assert process.wait(PATIENCE) == status
        assert process.stderr.read().strip() == b""
    wait_until(lambda: not any(map(is_running, children)))
    assert not list(temporary.iterdir())


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_its_processes_count_against_the_memory_limit(tmp_path):
    (tmp_path / "parts").mkdir()
    with memory.open_workspace(tmp_path, memory.LOWEST_LIMIT, 8) as threads:
        pass
    with memory.open_workspace(tmp_path, memory.LOWEST_LIMIT, 8, "local") as processes:
        assert list(processes.map(abs, [-1, -2])) == [1, 2]
    assert 1 == processes.slots == processes.threads < threads.slots
    assert 0 < processes.memory < threads.memory
