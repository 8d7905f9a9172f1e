"""Plots BLEU against CPU time, on one thread, for topicbtg at several beams and for other decoders ("peers")."""

import json
import subprocess
import tempfile
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import typer
from timing import Job, run_in_turn, translate_command

OURS = "topicbtg"


def main(
    model: Annotated[Path, typer.Option()],
    source: Annotated[Path, typer.Option(help="Raw text.")],
    docs: Annotated[Path, typer.Option()],
    reference: Annotated[list[Path], typer.Option()],
    beam: Annotated[list[int], typer.Option()],
    system: str = "full",
    peer: Annotated[
        list[str] | None, typer.Option(help="'NAME SETTING=COMMAND'. It translates standard input.")
    ] = None,
    peer_source: Annotated[Path | None, typer.Option(help="The same text as the peers need it.")] = None,
    peer_filter: Annotated[str, typer.Option(help="Detokenises a peer's output, and is not timed.")] = "cat",
    repeats: int = 3,
    plot: Path | None = None,
    json_output: Path | None = None,
) -> None:
    jobs = {
        f"{OURS} {size}": Job(
            translate_command(model, "--system", system, "--beam", size, "--threads", 1), source
        )
        for size in beam
    }
    jobs |= {
        name: Job(command, peer_source or source)
        for name, command in (each.split("=", 1) for each in peer or [])
    }
    with tempfile.TemporaryDirectory() as folder:
        # Measure loading as the time that a program takes to translate one line.
        loading = {}
        for name, job in jobs.items():
            line = Path(folder, job.source.name)
            line.write_bytes(job.source.read_bytes().splitlines(keepends=True)[0])
            loading[f"{name.split()[0]} loading"] = Job(job.command, line)
        for size in beam:
            command = translate_command(
                model, "--system", system, "--beam", size, "--threads", 1, "--docs", docs
            )
            jobs[f"{OURS} {size}"] = Job(command, source)
        results = run_in_turn(jobs | loading, repeats)

    from topicbtg.cli.tables import format_table
    from topicbtg.data.files.lines import read_lines
    from topicbtg.tuning.metrics import ReferenceBleu

    bleu = ReferenceBleu([list(read_lines(path)) for path in reference], lowercase=True)
    rows = []
    for name in jobs:
        (program, _, setting), (cost, output) = name.partition(" "), results[name]
        if program != OURS:
            output = subprocess.run(
                peer_filter, shell=True, input=output, stdout=subprocess.PIPE, check=True
            ).stdout
        rows.append(
            {"program": program, "setting": setting, "bleu": bleu.score(output.decode().split("\n")[:-1])}
            | asdict(cost)
            | {"loading_cpu_seconds": results[f"{program} loading"][0].cpu_seconds}
            | {
                "model_score": mean_score(model, system, int(setting), source, docs)
                if program == OURS
                else None
            }
        )
    cells = [
        [f"{value:.2f}" if isinstance(value, float) else value or "-" for value in row.values()]
        for row in rows
    ]
    print(format_table([list(rows[0]), *cells]))
    if json_output:
        json_output.write_text(json.dumps(rows, indent=1), encoding="utf-8")
    if plot:
        draw(rows, plot)


def mean_score(model: Path, system: str, beam: int, source: Path, docs: Path) -> float:
    """Return the mean model score of the best translations. A higher one means fewer search errors."""
    from topicbtg import Translator
    from topicbtg.data.files.documents import read_documents

    translator = Translator.load(model, system=system, beam=beam)
    lines = translator.stream(read_documents(source, docs, "utf-8"), features=False, threads=None)
    return fmean(candidates[0].score for candidates in lines)


def draw(rows: list[dict[str, Any]], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="CPU seconds, start to exit", ylabel="BLEU, lower-cased")
    for program in dict.fromkeys(row["program"] for row in rows):
        own = [row for row in rows if row["program"] == program]
        axes.plot([row["cpu_seconds"] for row in own], [row["bleu"] for row in own], "o-", label=program)
        for row in own:
            point = row["cpu_seconds"], row["bleu"]
            axes.annotate(row["setting"], point, xytext=(5, -11), textcoords="offset points", fontsize=8)
    axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter=StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.3)
    axes.legend(title="labels: beam or pop limit", title_fontsize=8)
    figure.savefig(path, dpi=130)


if __name__ == "__main__":
    typer.run(main)
