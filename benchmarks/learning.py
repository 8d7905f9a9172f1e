"""Measures learning from corrections, and completion. No command changes the model or its own corrections.

python benchmarks/learning.py replay de=catalogues/de/test ru=catalogues/ru/test --plot learning.svg
python benchmarks/learning.py halves de=catalogues/de/test --retrained de-with-half
python benchmarks/learning.py completion zh=test.zh,test.en,test.docs
python benchmarks/learning.py speed de=catalogues/de/test catalogues/de/train
python benchmarks/learning.py bands de=catalogues/de/test catalogues/de/train
"""

import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from difflib import SequenceMatcher
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated

import numpy as np
import polib
import typer
from sacrebleu import corpus_bleu, corpus_chrf
from sets import HELP, documents_of, read_test_set

from topicbtg import InputError, Translator
from topicbtg.scoring.set_files import TextSet

app = typer.Typer(pretty_exceptions_enable=False)
Case = Annotated[str, typer.Argument(help=f"MODEL=SET. {HELP}")]


@contextmanager
def untaught(case: str) -> Iterator[tuple[Translator, TextSet, Path]]:
    """The case's translator, with a file of corrections that is empty."""
    model, given = case.split("=", 1)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "corrections.sqlite")
        yield Translator.load(model, corrections=path), read_test_set(given), path


def scores(outputs: Sequence[str], references: Sequence[str], language: str) -> str:
    bleu = corpus_bleu(
        outputs, [references], lowercase=True, tokenize="char" if language in ("ja", "zh") else "13a"
    )
    return f"chrF {corpus_chrf(outputs, [references]).score:.2f}, BLEU {bleu.score:.2f}"


def translate(
    translator: Translator, text: TextSet, wanted: Callable[[int], bool] = lambda _: True
) -> list[str]:
    documents = [[text.source[line] for line in lines if wanted(line)] for lines in documents_of(text)]
    return [best.text for (best,) in translator.stream(documents, features=False, review=False)]


def teach(translator: Translator, source: str, target: str) -> None:
    try:
        translator.learn([source], [target])
    except InputError:
        print(f"Refused: {source!r}, {target!r}", file=sys.stderr)


@app.command()
def replay(
    cases: Annotated[list[str], typer.Argument(help=f"MODEL=SET. {HELP}")],
    plot: Annotated[Path | None, typer.Option(help="Draw the learning curves here.")] = None,
) -> None:
    """Translates each line and then learns its reference, as a post-editor would."""
    curves = {}
    for case in cases:
        with untaught(case) as (translator, text, _):
            plain, references, learnt, translating, learning = (
                translate(translator, text),
                text.references[0],
                [],
                [],
                [],
            )
            for lines in documents_of(text):
                topics = translator.topics(text.source[lines.start : lines.stop])
                for line in lines:
                    started = time.perf_counter()
                    learnt.append(translator.translate([text.source[line]], topics=topics)[0].text)
                    translating.append((between := time.perf_counter()) - started)
                    teach(translator, text.source[line], references[line])
                    learning.append(time.perf_counter() - between)
        name, language = (
            f"{translator.source_language}-{translator.target_language}",
            translator.target_language,
        )
        print(f"{name} without corrections: {scores(plain, references, language)}")
        print(f"{name} with corrections: {scores(learnt, references, language)}")
        print(f"Learning a pair takes {_ratio(learning, translating)} times a line's translation")
        ends = np.linspace(0, len(plain), 13)[1:].astype(int).tolist()
        gains = [
            corpus_chrf(learnt[:end], [references[:end]]).score
            - corpus_chrf(plain[:end], [references[:end]]).score
            for end in (ends if plot else ())
        ]
        curves[name] = [0, *ends], [0, *gains]
    if plot:
        draw(curves, plot)


def draw(curves: dict[str, tuple[list[int], list[float]]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((6.4, 3.2), layout="constrained")
    axes = figure.subplots()
    for name, (lines, gains) in curves.items():
        axes.plot(lines, gains, label=name)
    axes.set(xlabel="Lines translated and corrected", ylabel="chrF gained on those lines", xlim=0)
    axes.axhline(0, color="grey", linewidth=0.5, zorder=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, ncols=len(curves), loc="lower center", bbox_to_anchor=(0.5, 1))
    figure.savefig(path, dpi=110)


@app.command()
def halves(
    case: Case,
    write: Annotated[
        Path | None, typer.Option(help="Write the learnt half here as TMX, to train on.")
    ] = None,
    retrained: Annotated[Path | None, typer.Option(help="A model that was trained with that half.")] = None,
) -> None:
    """Learns a random half of the lines, and translates the other."""
    with untaught(case) as (translator, text, path):
        count, references, language = len(text.source), text.references[0], translator.target_language
        half = set(random.Random(1).sample(range(count), count // 2))
        rest = [reference for line, reference in enumerate(references) if line not in half]

        def report(name: str, system: Translator) -> None:
            print(f"{name}: {scores(translate(system, text, lambda line: line not in half), rest, language)}")

        report("Before", translator)
        for line in sorted(half):
            teach(translator, text.source[line], references[line])
        report("Learnt", translator)
        if write:
            arguments = ["--model", case.split("=")[0], "--corrections", str(path), "--export", str(write)]
            subprocess.run([sys.executable, "-m", "topicbtg", "learn", *arguments], check=True)
        if retrained:
            report("Retrained", Translator.load(retrained))


@app.command()
def bands(
    case: Case, memory: Annotated[str, typer.Argument(help="The catalogues that were trained on.")]
) -> None:
    """Compares us with gettext's msgmerge, by how close the match is that it finds in the training text."""
    with untaught(case) as (translator, text, path):
        trained, old, new = read_test_set(memory), path.with_name("old.po"), path.with_name("new.pot")
        _write_catalogue(old, dict(zip(trained.source, trained.references[0], strict=True)))
        _write_catalogue(new, dict.fromkeys(text.source, ""))
        merged = subprocess.run(
            ["msgmerge", "--quiet", "--previous", old, new], capture_output=True, check=True
        )
        outputs = translate(translator, text)
    found = {entry.msgid: entry for entry in polib.pofile(merged.stdout.decode()) if not entry.obsolete}
    rows = defaultdict(list)
    for source, ours, reference in zip(text.source, outputs, text.references[0], strict=True):
        if (entry := found[source]).msgstr:
            closeness = 100 * SequenceMatcher(None, source, entry.previous_msgid or source, False).ratio()
            rows[max(band for band in (0, 70, 85, 95, 100) if band <= closeness)].append(
                (entry.msgstr, ours, reference)
            )
    for band, lines in sorted(rows.items()):
        *both, references = zip(*lines, strict=True)
        theirs, own = (corpus_chrf(each, [references]).score for each in both)
        print(f"From {band}%, {len(lines):,} lines: msgmerge {theirs:.1f}, topicbtg {own:.1f}")


def _write_catalogue(path: Path, messages: dict[str, str]) -> None:
    catalogue = polib.POFile()
    catalogue.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    catalogue.extend(polib.POEntry(msgid=source, msgstr=target) for source, target in messages.items())
    catalogue.save(str(path))


@app.command()
def completion(case: Case) -> None:
    """Completes the first half of each reference, against splicing it to the plain translation's second half."""
    with untaught(case) as (translator, text, _):
        references, completed, spliced, translating, completing = text.references[0], [], [], [], []
        prefixes = [" ".join(words[: len(words) // 2]) for words in map(str.split, references)]
        for lines in documents_of(text):
            document = text.source[lines.start : lines.stop]
            for line, plain in zip(lines, translator.translate(document), strict=True):
                words = plain.text.split()
                spliced.append(" ".join([prefixes[line], *words[len(words) // 2 :]]).strip())
                completed.append(
                    translator.complete(text.source[line], prefixes[line], document=document).text
                )
        for source, prefix in islice(zip(text.source, prefixes, strict=True), 0, None, 5):
            started = time.process_time()
            translator.translate([source])
            translating.append((between := time.process_time()) - started)
            translator.complete(source, prefix)
            completing.append(time.process_time() - between)
    for name, outputs in (("Spliced", spliced), ("Completed", completed)):
        rests = (
            [line[len(prefix) :] for line, prefix in zip(each, prefixes, strict=True)]
            for each in (outputs, references)
        )
        language = translator.target_language
        print(f"{name}: {scores(outputs, references, language)}")
        print(f"{name}, after the prefix: {scores(next(rests), next(rests), language)}")
    print(f"Completing takes {_ratio(completing, translating)} times a line's translation")


@app.command()
def speed(
    case: Case,
    taught: Annotated[
        str, typer.Argument(help="A set to learn from. It is repeated, numbered, up to --pairs.")
    ],
    pairs: int = 100_000,
) -> None:
    """Compares the CPU time of the whole command with and without many corrections, for a set and for one line."""
    with untaught(case) as (translator, text, path):
        lessons = read_test_set(taught)
        numbered = (
            (f"{source} {lap}" if lap else source, f"{target} {lap}" if lap else target, "")
            for number, (source, target) in enumerate(
                cycle(zip(lessons.source, lessons.references[0], strict=True))
            )
            for lap in [number // len(lessons.source)]
        )
        translator._teacher.learn_checked(islice(numbered, pairs))
        for name, lines in (("The set", text.source), ("One line", text.source[:1])):
            runs = [
                [_seconds(case.split("=")[0], each, lines) for each in (path.with_name("none"), path)]
                for _ in range(3)
            ]
            without, with_them = np.min(runs, axis=0)
            print(
                f"{name}: {without:.2f} s without, {with_them:.2f} s with, {with_them / without:.2f} times as long"
            )


def _ratio(times: list[float], others: list[float]) -> str:
    return f"{statistics.median(times) / statistics.median(others):.1f}"


def _seconds(model: str, corrections: Path, lines: list[str]) -> float:
    command = [
        sys.executable,
        "-m",
        "topicbtg",
        "translate",
        "--model",
        model,
        "--corrections",
        str(corrections),
    ]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [*command, "--threads", "1"], input="\n".join(lines).encode(), capture_output=True, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    app()
