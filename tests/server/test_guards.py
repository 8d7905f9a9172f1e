"""The key, the limits and the queue."""

import threading
import time
from itertools import repeat

import pytest
from starlette.requests import ClientDisconnect

import topicbtg
from support.commands import PATIENCE
from support.server import reply_on, serving
from topicbtg.server import bodies, long_lines
from topicbtg.server.workers import Client

DOCUMENT = "/api/translate", {"lines": ["Le chat."]}
QUERY = {"q": "Le chat.", "source": "fr", "target": "en"}
KEY = {"Authorization": "Bearer sesame"}


def wait_for_load(server, working, waiting):
    deadline = time.monotonic() + PATIENCE
    while server.ask("/health").ok() != {"status": "ok", "working": working, "waiting": waiting}:
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def gate(translator, monkeypatch):
    """Until it is set, every translation waits."""
    gate, stream = threading.Event(), translator.stream
    monkeypatch.setattr(
        translator, "stream", lambda *given, **options: gate.wait(PATIENCE) and stream(*given, **options)
    )
    yield gate
    gate.set()


@pytest.mark.parametrize("header", [None, "Bearer wrong", "Bearer sésame", "Basic sesame", "Bearer"])
def test_a_missing_or_wrong_key_is_refused(keyed_server, header):
    headers = {"Authorization": header} if header else {}
    keyed_server.ask(*DOCUMENT, headers).assert_refused(401, "API key")
    keyed_server.ask("/api/model", None, headers).assert_refused(401, "API key")
    keyed_server.ask("/translate", QUERY, headers).assert_refused(403, "API key")


def test_the_key_admits_any_host_name_and_origin(keyed_server):
    headers = KEY | {"Host": "mt.example", "Origin": "https://app.example"}
    for request in (DOCUMENT, ("/api/model", None), ("/translate", QUERY)):
        reply = keyed_server.ask(*request, headers)
        assert (reply.status, reply.headers["access-control-allow-origin"]) == (200, "*")


@pytest.mark.parametrize("route", ["/", "/docs", "/openapi.json", "/health", "/languages"])
def test_what_needs_no_key(keyed_server, route):
    assert keyed_server.ask(route).status == 200


def test_a_monitor_may_ask_with_head(keyed_server):
    assert keyed_server.ask("/health", method="HEAD").status == 200


def test_without_a_key_other_sites_are_refused(server):
    server.ask(*DOCUMENT, {"Origin": "https://app.example"}).assert_refused(403, "app.example", "API key")
    server.ask(*DOCUMENT, {"Host": "mt.example"}).assert_refused(403, "mt.example", "API key")
    assert server.ask(*DOCUMENT, {"Host": "localhost:8000", "Origin": "http://localhost:8000"}).ok()


def test_a_request_past_the_size_limit_gets_413(translator):
    body = b'{"lines": ["Le chat."]}'.ljust(100)
    with serving(translator, max_bytes=100) as server:
        assert server.ask("/api/model").ok()["limits"]["bytes"] == 100
        assert server.ask("/api/translate", body).ok()
        for route in ("/api/translate", "/translate"):
            server.ask(route, body + b" ").assert_refused(413, "100 bytes")
            server.ask(route, body * 100_000).assert_refused(413, "100 bytes")
        chunked = b"64\r\n" + body + b"\r\n1\r\n \r\n0\r\n\r\n"
        server.ask("/api/translate", chunked, {"Transfer-Encoding": "chunked"}).assert_refused(413)
        server.ask("/translate?q=" + "a" * 100, b"").assert_refused(413)


def test_a_request_for_too_large_an_answer_gets_413(server):
    server.ask("/api/translate", {"lines": [""] * 10_001}).assert_refused(413, "10,001 lines", "10,000")
    server.ask("/translate", QUERY | {"q": ["\n"] * 5001}).assert_refused(413, "10,002 lines")
    server.ask("/api/translate", {"lines": ["a" * 50_001], "details": True}).assert_refused(413, "50,000")


def test_a_body_that_never_ends_gets_408(server, monkeypatch):
    monkeypatch.setattr(bodies, "UPLOAD_SECONDS", 0)
    server.ask("/api/translate", b"{", {"Content-Length": "2"}).assert_refused(408, "did not arrive")


def test_past_the_queue_comes_503_and_those_in_it_are_served(translator, gate):
    with serving(translator, threads=1, max_queue=2) as server:
        admitted = [server.send(*DOCUMENT) for _ in range(3)]
        wait_for_load(server, working=1, waiting=2)
        for reply in (server.ask(*DOCUMENT), server.ask("/translate", QUERY)):
            reply.assert_refused(503, "queue of 2")
            assert reply.headers["retry-after"] == "1"
        gate.set()
        assert [reply_on(connection).status for connection in admitted] == [200] * 3
        assert server.ask(*DOCUMENT).ok()


def test_a_client_that_leaves_gives_up_its_place_and_its_thread(translator, monkeypatch, capfd):
    lines = repeat(translator.translate(["Le chat."]))
    monkeypatch.setattr(translator, "stream", lambda *_, **__: (time.sleep(0.01) or line for line in lines))
    with serving(translator, threads=1) as server:
        working = server.send(*DOCUMENT)
        wait_for_load(server, working=1, waiting=0)
        waiting = server.send(*DOCUMENT)
        wait_for_load(server, working=1, waiting=1)
        waiting.close()
        wait_for_load(server, working=1, waiting=0)
        working.close()
        wait_for_load(server, working=0, waiting=0)
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.parametrize("sentence", ["Le chat voit la pomme rouge. ", "le chat ", "猫"])
def test_a_huge_line_is_translated_in_pieces_and_loses_nothing(translator, monkeypatch, sentence):
    monkeypatch.setattr(long_lines, "LONGEST_LINE", 3000)
    lines, client = ["Un roi.", sentence * (5000 // len(sentence)), "zorglub"], Client()
    found = list(long_lines.stoppable_stream(translator, [lines], client, nbest=2))
    whole = translator.translate(lines)
    assert [sorted(each[0].text.replace(" ", "")) for each in found] == [
        sorted(each.text.replace(" ", "")) for each in whole
    ]
    assert [bool(each[0].warnings) for each in found] == [bool(each.warnings) for each in whole]


def test_a_huge_line_stops_when_its_client_leaves(translator, monkeypatch):
    client, lengths = Client(), []

    def stream(documents, **_):
        for line in documents[0]:
            client.has_gone = bool(lengths)
            lengths.append(len(line))
            yield [topicbtg.Translation(line, 0, {})]

    monkeypatch.setattr(translator, "stream", stream)
    with pytest.raises(ClientDisconnect):
        next(long_lines.stoppable_stream(translator, [["Le chat. " * 100_000]], client))
    assert sum(lengths) < 5000


def test_a_damaged_model_gets_500_and_only_the_log_names_the_file(translator, monkeypatch, capfd):
    def damaged(*_, **__):
        raise topicbtg.ModelError("private/phrases.npy is damaged.")

    monkeypatch.setattr(translator, "stream", damaged)
    with serving(translator) as server:
        reply = server.ask(*DOCUMENT)
        wait_for_load(server, working=0, waiting=0)
    reply.assert_refused(500, "The model is damaged")
    assert b"private" not in reply.body
    assert "private/phrases.npy" in capfd.readouterr().err
