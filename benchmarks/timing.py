"""Measures a whole process, from start to exit. As a script, it compares commands that take turns.

Keep the caller's memory small until its measurements are done: a child's reported peak is never below its parent's.
"""

import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Annotated

import typer


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    first_line_seconds: float
    peak_megabytes: float


@dataclass(frozen=True)
class Job:
    command: str
    """A shell command that reads `source` on standard input."""
    source: Path = Path(os.devnull)


def translate_command(model: Path, *options: object) -> str:
    return shlex.join(
        [sys.executable, "-m", "topicbtg", "translate", "--model", str(model), *map(str, options)]
    )


def run(job: Job) -> tuple[Cost, bytes]:
    """Run a job once, and return its cost and its standard output."""
    with job.source.open("rb") as source:
        started = time.perf_counter()
        process = subprocess.Popen(job.command, shell=True, stdin=source, stdout=subprocess.PIPE)
    assert process.stdout
    output = process.stdout.readline()
    first_line = time.perf_counter() - started
    output += process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"This command failed: {job.command}")
    bytes_a_unit = 1 if sys.platform == "darwin" else 1024
    return Cost(
        usage.ru_utime + usage.ru_stime, wall, first_line, usage.ru_maxrss * bytes_a_unit / 1e6
    ), output


def run_in_turn(jobs: Mapping[str, Job], repeats: int, warm_up: bool = True) -> dict[str, tuple[Cost, bytes]]:
    """Return each job's median cost over `repeats` runs, and its output.

    The jobs take turns, so a slow spell on the machine affects them all. `warm_up` adds a turn to fill the file cache.
    """
    turns = [{name: run(job) for name, job in jobs.items()} for _ in range(repeats + warm_up)][warm_up:]
    return {
        name: (
            Cost(
                *(
                    statistics.median(getattr(turn[name][0], field.name) for turn in turns)
                    for field in fields(Cost)
                )
            ),
            turns[-1][name][1],
        )
        for name in jobs
    }


def main(
    commands: Annotated[list[str], typer.Argument(help="NAME=COMMAND")],
    repeats: int = 3,
    warm_up: bool = True,
) -> None:
    jobs = {name: Job(command) for name, command in (each.split("=", 1) for each in commands)}
    for name, (cost, _) in run_in_turn(jobs, repeats, warm_up).items():
        print(
            f"{name}:", ", ".join(f"{field} {value:.2f}" for field, value in asdict(cost).items()), flush=True
        )


if __name__ == "__main__":
    typer.run(main)
