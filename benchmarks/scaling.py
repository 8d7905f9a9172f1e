"""How translating scales with threads, the length of a line and the number of documents."""

import re
import tempfile
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated

import typer
from timing import Job, run_in_turn, translate_command


def main(
    model: Annotated[Path, typer.Option()],
    source: Annotated[Path, typer.Option(help="Raw text.")],
    docs: Annotated[Path, typer.Option()],
    tokenized: Annotated[Path, typer.Option(help="The same text after `topicbtg tokenize`.")],
    system: str = "full",
    repeats: int = 3,
) -> None:
    def command(threads: int, *options: object) -> str:
        return translate_command(model, "--system", system, "--threads", threads, *options)

    with tempfile.TemporaryDirectory() as folder:

        def write(name: str, lines: list[str]) -> Path:
            Path(folder, name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
            return Path(folder, name)

        lines, ids = (path.read_text(encoding="utf-8").split("\n")[:-1] for path in (source, docs))
        words = re.findall(r"(?<!\S)\w+(?!\S)", tokenized.read_text(encoding="utf-8"))
        tenfold_ids = write("ids", [f"{copy} {name}" for copy in range(10) for name in ids])
        jobs = {"one line": Job(command(1), write("line", lines[:1]))}
        for threads in (1, 2):
            jobs[f"documents {threads}"] = Job(command(threads, "--docs", docs), source)
            jobs[f"one document {threads}"] = Job(command(threads), source)
        jobs["tenfold"] = Job(command(2, "--docs", tenfold_ids), write("tenfold", lines * 10))
        # Use the same 30,000 words for every length, so that loading and caches cost the same each time.
        for length in (100, 1000, 10_000):
            stream = cycle(words)
            text = [" ".join(islice(stream, length)) for _ in range(30_000 // length)]
            jobs[f"lines of {length}"] = Job(command(1, "--pretokenized"), write(f"long{length}", text))
        jobs["one word"] = Job(command(1, "--pretokenized"), write("word", words[:1]))
        cost = {name: result[0] for name, result in run_in_turn(jobs, repeats).items()}

    loading = cost["one line"].wall_seconds
    print(f"Start to first line: {cost['one line'].first_line_seconds:.2f} s for one line,", end=" ")
    print(f"{cost['documents 1'].first_line_seconds:.2f} s for the whole file")
    for name in ("documents", "one document"):
        one, two = cost[f"{name} 1"].wall_seconds, cost[f"{name} 2"].wall_seconds
        print(
            f"Two threads, {name}: {one / two:.2f} times one; {(one - loading) / (two - loading):.2f} after loading"
        )
    once, tenfold = cost["documents 2"], cost["tenfold"]
    print(
        f"Ten times the documents: {tenfold.peak_megabytes / once.peak_megabytes:.2f} times the memory,",
        end=" ",
    )
    print(f"first line after {tenfold.first_line_seconds:.2f} s")
    for length in (1000, 10_000):
        longer, shorter = (
            cost[f"lines of {n}"].cpu_seconds - cost["one word"].cpu_seconds for n in (length, length // 10)
        )
        print(
            f"A line of {length:,} words with no punctuation: {10 * longer / shorter:.1f} times one a tenth as long"
        )


if __name__ == "__main__":
    typer.run(main)
