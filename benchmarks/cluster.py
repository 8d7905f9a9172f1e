"""Bulk translation by one and by two one-thread Dask workers on this machine, beside plain threads."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from timing import Job, run_in_turn, translate_command


def main(
    model: Annotated[Path, typer.Option()],
    source: Annotated[Path, typer.Option(help="Raw text; a minute's work or so.")],
    docs: Annotated[Path, typer.Option()],
    repeats: int = 3,
) -> None:
    jobs = {
        f"{count} {name}{'s' * (count > 1)}": Job(
            translate_command(model, "--docs", docs, "--threads", count, *options), source
        )
        for name, options in (("thread", ()), ("worker", ("--cluster", "local")))
        for count in (1, 2)
    }
    results = run_in_turn(jobs, repeats)
    if len({output for _, output in results.values()}) > 1:
        sys.exit("The translations differ.")

    print("| | Wall s | First line, s | Times one worker |\n|---|---|---|---|")
    for name, (cost, _) in results.items():
        gain = results["1 worker"][0].wall_seconds / cost.wall_seconds
        print(f"| {name} | {cost.wall_seconds:.1f} | {cost.first_line_seconds:.1f} | {gain:.2f} |")


if __name__ == "__main__":
    typer.run(main)
