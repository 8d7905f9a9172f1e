"""`topicbtg serve` itself, and shell completion."""

import re
import signal
import socket
import sys

import pytest

from support.commands import PATIENCE, started
from support.corpora import write_lines
from support.server import Server


@pytest.fixture(autouse=True)
def no_key(monkeypatch):
    monkeypatch.delenv("TOPICBTG_API_KEY", raising=False)


def test_it_serves_on_loopback_with_its_options_and_ctrl_c_ends_it_quietly(toy_model, tmp_path, monkeypatch):
    monkeypatch.setenv("TOPICBTG_API_KEY", "sesame")
    glossary = write_lines(tmp_path / "terms.csv", ["chat,Felix"])
    # A test run in the background hands down an ignored SIGINT; a terminal does not.
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); import topicbtg.__main__"
    )
    with started(
        "serve", "--model", toy_model, "--port", 0, "--glossary", glossary, python=("-c", program)
    ) as process:
        announcement = next(line for line in process.stderr if not line.startswith(b"Note: ")).decode()
        server = Server(re.search(r"http://127\.0\.0\.1:\d+", announcement)[0])
        query = {"q": "Le chat voit la pomme rouge.", "source": "fr", "target": "en"}
        server.ask("/translate", query).assert_refused(403)
        assert "Felix" in server.ask("/translate", query | {"api_key": "sesame"}).ok()["translatedText"]
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
        assert (process.stdout.read(), process.stderr.read().strip()) == (b"", b"")


@pytest.mark.parametrize(
    ("options", "mention"),
    [
        ({"host": "0.0.0.0"}, "TOPICBTG_API_KEY"),
        ({"host": "::"}, "TOPICBTG_API_KEY"),
        ({"host": "0.0.0.0", "api_key": ""}, "API key"),
        ({"api_key": "two words"}, "API key"),
        ({"port": 65536}, "--port"),
        ({"max_bytes": 0}, "--max-bytes"),
        ({"max_queue": -1}, "--max-queue"),
    ],
)
def test_a_bad_option_is_refused_before_anything_listens(cli, toy_model, monkeypatch, options, mention):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It listened."))
    cli("serve", model=toy_model, **options).assert_refused(mention)


def test_a_port_in_use_is_refused(cli, toy_model):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        cli("serve", model=toy_model, port=port).assert_refused(port, "--port")


def test_without_the_extra_it_says_how_to_install_it(cli, toy_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    cli("serve", model=toy_model).assert_refused("fastapi", "[serve]")


def test_translate_imports_nothing_of_the_server(toy_model):
    with started("translate", "--model", toy_model, python=("-X", "importtime", "-m", "topicbtg")) as process:
        out, imports = process.communicate(b"Le chat.\n", timeout=PATIENCE)
    assert b"cat" in out
    assert not re.findall(rb"pydantic|fastapi|uvicorn|asyncio|topicbtg\.server", imports)


@pytest.mark.parametrize(
    ("typed", "offered"), [("ser", ["serve"]), ("serve --max-", ["--max-bytes", "--max-queue"])]
)
def test_the_shell_completes_commands_and_options(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_TOPICBTG_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"topicbtg {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli().lines == offered
