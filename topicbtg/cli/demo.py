from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import topicbtg
from topicbtg.cli import shared
from topicbtg.cli.terminal import TerminalReporter
from topicbtg.data.files.atomic import replacing
from topicbtg.data.files.documents import read_documents

if TYPE_CHECKING:
    from topicbtg.data.demo.splits import DemoCorpus, Split

_SYSTEMS = ("baseline", "topics", "full")
_SHOWN_DOCUMENTS, _SHOWN_LINES = 3, 3
_SHOWN_LENGTHS = range(25, 110)


def demo(
    sample: Annotated[bool, Option("--sample", help="Use the small bundled corpus, and no network.")] = False,
    folder: Annotated[Path, Option("--dir", metavar="DIR", help="Where to work.")] = Path("topicbtg-demo"),
    threads: shared.Threads = None,
    seed: shared.Seed = 1,
) -> None:
    """Train, tune, translate and evaluate on LibreOffice's Chinese and English help.

    Example: topicbtg demo --sample
    """
    from topicbtg.models.store.model_files import require_outside_models

    require_outside_models("--dir", folder)
    reporter = TerminalReporter()
    corpus = _choose_corpus(folder, sample, reporter)
    print(corpus.description, flush=True)
    model = corpus.train.source.parent / "model"
    train, dev, test = corpus.train, corpus.dev, corpus.test
    topicbtg.train(
        model,
        source_lang="zh",
        target_lang="en",
        source=train.source,
        target=train.target,
        docs=train.docs,
        # One pass of the networks keeps the demo short.
        settings={"topics.topics": 4} if corpus.name == "sample" else {"target.passes": 1},
        threads=threads,
        seed=seed,
        reporter=reporter,
    )
    outputs = [model.with_name(f"test.{system}.en") for system in _SYSTEMS]
    for system, output in zip(_SYSTEMS, outputs, strict=True):
        with reporter.task(f"Tuning and running {system}"):
            topicbtg.tune(
                model,
                source=dev.source,
                references=dev.target,
                docs=dev.docs,
                system=system,
                threads=threads,
                seed=seed,
            )
            translator = topicbtg.Translator.load(model, system=system)
            with replacing(output) as file:
                for candidates in translator.stream(
                    read_documents(test.source, test.docs, "utf-8"), threads=threads
                ):
                    file.write(candidates[0].text + "\n")

    _show_documents(test, outputs)
    from topicbtg.reports.evaluation_tables import evaluation_text

    print(evaluation_text(topicbtg.evaluate(outputs, [test.target], lowercase=True, seed=seed), _SYSTEMS))
    print(f"\nTry your own text: topicbtg translate --model {model} FILE")
    print(f"Or in the browser: topicbtg serve --model {model} --learn")


def _choose_corpus(folder: Path, sample: bool, reporter: TerminalReporter) -> "DemoCorpus":
    from topicbtg.data.demo.libreoffice import fetch_libreoffice_help
    from topicbtg.data.demo.sample import write_sample
    from topicbtg.data.demo.splits import CorpusUnavailable

    if not sample:
        try:
            return fetch_libreoffice_help(folder / "libreoffice-help", reporter)
        except CorpusUnavailable as reason:
            reporter.notice(
                f"LibreOffice's help cannot be fetched ({reason}), so the bundled sample is used."
            )
    return write_sample(folder / "sample")


def _show_documents(test: "Split", outputs: list[Path]) -> None:
    """The first lines of a readable length from the first documents that have enough of them."""
    labels = ("source", "reference", *_SYSTEMS)
    texts = [read_documents(path, test.docs, "utf-8") for path in (test.source, test.target, *outputs)]
    readable = (
        [row for row in zip(*versions, strict=True) if len(row[1]) in _SHOWN_LENGTHS]
        for versions in zip(*texts, strict=True)
    )
    for number, rows in enumerate(
        islice((rows for rows in readable if len(rows) >= _SHOWN_LINES), _SHOWN_DOCUMENTS), 1
    ):
        print(f"\nFrom unseen document {number}")
        for row in rows[:_SHOWN_LINES]:
            print("", *(f"  {label:10} {line}" for label, line in zip(labels, row, strict=True)), sep="\n")
    print()
