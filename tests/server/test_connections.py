"""A client that stalls loses its connection; one that waits for us does not."""

import json
import select
import socket
import time
from contextlib import suppress
from dataclasses import replace
from threading import Event
from urllib.parse import urlsplit

import pytest

from support.commands import PATIENCE
from support.server import serving
from topicbtg.server import bodies, connections

LIMIT = 0.3
HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n"
POST = b"POST /api/translate HTTP/1.1\r\nHost: localhost\r\n"


@pytest.fixture(autouse=True)
def short_limits(monkeypatch):
    for name in ("HEADER_SECONDS", "UPLOAD_SECONDS", "UNREAD_SECONDS"):
        monkeypatch.setattr(connections, name, LIMIT)
    monkeypatch.setattr(connections, "_CHECK_SECONDS", LIMIT / 10)


def connect(server):
    address = urlsplit(server.url)
    return socket.create_connection((address.hostname, address.port), PATIENCE)


def received_until_closed(client, drip=b""):
    received, deadline = b"", time.monotonic() + PATIENCE
    with suppress(ConnectionError):
        while time.monotonic() < deadline:
            if not select.select([client], [], [], LIMIT / 5)[0]:
                client.sendall(drip)
            elif more := client.recv(1 << 20):
                received += more
            else:
                break
    assert time.monotonic() < deadline, "the connection stayed open"
    return received


@pytest.mark.parametrize(
    ("sent", "drip"),
    [
        (b"", b""),
        (HEALTH, b""),
        (HEALTH + b"X-Slow: ", b"a"),
        (HEALTH + b"\r\n" + HEALTH + b"X-Slow: ", b"a"),
        (HEALTH + b"Content-Length: 99999\r\n\r\n", b"a"),
        (POST + b"Transfer-Encoding: chunked\r\n\r\n", b"1\r\n \r\n"),
    ],
)
def test_a_request_that_never_ends_loses_its_connection(server, sent, drip):
    with connect(server) as client:
        client.sendall(sent)
        received_until_closed(client, drip)
    assert server.ask("/health").ok()


def test_a_late_body_is_told_why_before_its_connection_closes(server, monkeypatch):
    monkeypatch.setattr(bodies, "UPLOAD_SECONDS", 0)
    monkeypatch.setattr(connections, "UPLOAD_SECONDS", 2 * PATIENCE)
    with connect(server) as client:
        client.sendall(POST + b"Content-Length: 9\r\n\r\n{")
        received = received_until_closed(client)
    assert received.startswith(b"HTTP/1.1 408")
    assert b"connection: close" in received.lower()


def test_a_slow_translation_keeps_its_connection(translator, monkeypatch):
    stream = translator.stream
    monkeypatch.setattr(translator, "stream", lambda *a, **k: time.sleep(4 * LIMIT) or stream(*a, **k))
    with serving(translator) as server:
        assert server.ask("/api/translate", {"lines": ["Le chat."]}).ok()["translations"]


def test_an_answer_that_nobody_reads_is_given_up(translator, monkeypatch):
    size, lost, lose = 50_000_000, Event(), connections.TimedConnection.connection_lost
    huge = replace(translator.translate(["Le chat."])[0], text="a" * size)
    monkeypatch.setattr(translator, "stream", lambda *_, **__: [[huge]])
    monkeypatch.setattr(connections.TimedConnection, "connection_lost", lambda *a: lose(*a) or lost.set())
    body = json.dumps({"lines": ["a"]}).encode()
    with serving(translator) as server, connect(server) as client:
        client.sendall(POST + b"Content-Length: %d\r\n\r\n" % len(body) + body)
        assert lost.wait(PATIENCE)
        assert len(received_until_closed(client)) < size
