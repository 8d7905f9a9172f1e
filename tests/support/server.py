"""Servers on loopback for the tests, and a small client."""

import json
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from urllib.parse import urlsplit

from support.commands import PATIENCE
from topicbtg.server.application import http_server
from topicbtg.server.listening import listen, url_of
from topicbtg.server.settings import Settings


@dataclass(frozen=True)
class Reply:
    status: int
    headers: HTTPMessage
    body: bytes

    def ok(self):
        assert self.status == 200, self.body
        return json.loads(self.body)

    def assert_refused(self, status, *mentions):
        assert self.status == status, self.body
        for mention in mentions:
            assert mention in json.loads(self.body)["error"]


@dataclass(frozen=True)
class Server:
    url: str

    def send(self, route, body=None, headers=None, method=None):
        """Returns the connection, to read the answer from or to abandon. A body that is not bytes goes as JSON."""
        if body is not None and not isinstance(body, bytes):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json", **(headers or {})}
        connection = HTTPConnection(urlsplit(self.url).netloc, timeout=PATIENCE)
        connection.request(method or ("GET" if body is None else "POST"), route, body, headers or {})
        return connection

    def ask(self, *request, **options):
        return reply_on(self.send(*request, **options))


def reply_on(connection):
    with closing(connection):
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())


@contextmanager
def serving(translator, threads=2, max_bytes=1_000_000, max_queue=64, api_key=None, learns=False, port=0):
    server = http_server(translator, Settings(threads, max_bytes, max_queue, api_key, learns))
    with listen("127.0.0.1", port, has_key=False) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield Server(url_of(listener))
        finally:
            server.should_exit = True
            thread.join()
