"""The server under many clients, against `topicbtg translate` on the same documents. Linux only."""

import http.client
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, cycle, islice
from pathlib import Path
from secrets import token_hex
from typing import Annotated

import typer
from timing import Job, run, translate_command

from topicbtg.data.files.documents import read_documents

_KEY = token_hex()


@dataclass(frozen=True)
class Server:
    port: int
    pid: int

    def connect(self) -> closing[http.client.HTTPConnection]:
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120))

    def megabytes(self) -> float:
        """Return the server's anonymous memory. Mapped model files are left out, since touching pages is no leak."""
        return int(re.findall(r"RssAnon:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) / 1000


@dataclass(frozen=True)
class Exchange:
    document: int
    seconds: float
    status: int | str
    body: bytes


def main(
    model: Annotated[Path, typer.Option()],
    source: Annotated[Path, typer.Option(help="Raw text, one sentence a line.")],
    docs: Annotated[Path, typer.Option()],
    system: str = "full",
    threads: int = 2,
    clients: int = 32,
    seconds: float = 60,
    sentences: Annotated[int, typer.Option(min=2, help="How many to time, one at a time.")] = 1000,
) -> None:
    options = "--system", system, "--threads", str(threads)
    documents = list(read_documents(source, docs, "utf-8"))
    bodies = [_body(lines) for lines in documents]
    with _serving(model, *options, "--max-queue", str(clients)) as server:
        lines = islice(cycle(chain.from_iterable(documents)), sentences)
        alone = _client(server, enumerate(_body([line]) for line in lines), float("inf"))
        queue, started = cycle(enumerate(bodies)), time.perf_counter()
        with ThreadPoolExecutor(clients) as pool:
            running = [pool.submit(_client, server, queue, started + seconds) for _ in range(clients)]
            memory = []
            for _ in range(4):
                time.sleep(seconds / 4)
                memory.append(server.megabytes())
            exchanges = [exchange for client in running for exchange in client.result()]
        server_seconds = time.perf_counter() - started

    errors = Counter(each.status for each in alone + exchanges if each.status != 200)
    print(f"{clients} clients for {server_seconds:.0f} s: {len(exchanges):,} documents,", end=" ")
    print(f"{errors.total()} errors", *(f"({count} of {status})" for status, count in errors.items()))
    print("Memory after each quarter of the time:", ", ".join(f"{each:.0f}" for each in memory), "MB")

    answered = [each for each in exchanges if each.status == 200]
    cli_seconds, expected = _translate_by_command(
        model, options, [documents[each.document] for each in answered]
    )
    texts = [line["text"] for each in answered for line in json.loads(each.body)["translations"]]
    differing = sum(first != second for first, second in zip(texts, expected, strict=True))
    words = sum(len(text.split()) for text in texts)
    print(
        f"Target words a second: {words / server_seconds:,.0f} served, {words / cli_seconds:,.0f} by", end=" "
    )
    print(f"the command after loading; ratio {cli_seconds / server_seconds:.2f}; {differing} lines differ")

    percentiles = statistics.quantiles((1000 * each.seconds for each in alone), n=100, method="inclusive")
    print(
        f"One sentence, one client: median {percentiles[49]:.1f} ms, 99th percentile {percentiles[98]:.1f} ms"
    )
    if errors or differing:
        sys.exit(1)


@contextmanager
def _serving(model: Path, *options: str) -> Iterator[Server]:
    command = [sys.executable, "-m", "topicbtg", "serve", "--model", str(model), "--port", "0", *options]
    with subprocess.Popen([*command, "--api-key", _KEY], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        with ThreadPoolExecutor(1) as relay:
            try:
                for line in process.stderr:
                    if found := re.search(r"http://127\.0\.0\.1:(\d+)", line):
                        break
                    sys.stderr.write(line)
                else:
                    sys.exit("The server did not start.")
                # A full pipe would stop the server.
                relay.submit(sys.stderr.writelines, process.stderr)
                yield Server(int(found[1]), process.pid)
            finally:
                process.terminate()


def _body(lines: Sequence[str]) -> bytes:
    return json.dumps({"lines": lines}, ensure_ascii=False).encode()


def _client(server: Server, queue: Iterator[tuple[int, bytes]], deadline: float) -> list[Exchange]:
    """Send requests from `queue`, one at a time, until it ends or the deadline passes.

    The clients share the server's cores, so responses are parsed only after the clock has stopped.
    """
    exchanges = []
    headers = {"Authorization": f"Bearer {_KEY}", "Content-Type": "application/json"}
    with server.connect() as connection:
        for number, body in queue:
            if (started := time.perf_counter()) > deadline:
                break
            try:
                connection.request("POST", "/api/translate", body, headers)
                response = connection.getresponse()
                outcome: tuple[int | str, bytes] = response.status, response.read()
            except (OSError, http.client.HTTPException) as error:
                connection.close()
                outcome = type(error).__name__, b""
            exchanges.append(Exchange(number, time.perf_counter() - started, *outcome))
    return exchanges


def _translate_by_command(
    model: Path, options: Sequence[str], documents: list[list[str]]
) -> tuple[float, list[str]]:
    """Run `topicbtg translate` on the documents, and return its seconds and its lines.

    The time to load the model is subtracted, because the server also loaded it before the clock started.
    """
    with tempfile.TemporaryDirectory() as folder:
        text, ids, first = (Path(folder, name) for name in ("text", "ids", "first"))
        text.write_text("".join(f"{line}\n" for lines in documents for line in lines), encoding="utf-8")
        ids.write_text("".join(f"{number}\n" * len(lines) for number, lines in enumerate(documents)))
        first.write_text(f"{documents[0][0]}\n", encoding="utf-8")
        loading, _ = run(Job(translate_command(model, *options), first))
        whole, output = run(Job(translate_command(model, *options, "--docs", ids), text))
    return whole.wall_seconds - loading.wall_seconds, output.decode().split("\n")[:-1]


if __name__ == "__main__":
    typer.run(main)
