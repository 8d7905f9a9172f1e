"""Score translations against references, and test whether they differ from the first by more than chance."""

import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from topicbtg.data.arguments import checks_arguments
from topicbtg.data.errors import InputError
from topicbtg.data.files.atomic import replacing
from topicbtg.data.formats.input_file import InputFile
from topicbtg.options import PathLike, path_list, require_new_outputs, require_range, require_seed
from topicbtg.reports.evaluation import Evaluation, SystemScores
from topicbtg.reports.evaluation_page import BleuByLine, evaluation_page
from topicbtg.reports.evaluation_tables import evaluation_csv, evaluation_latex
from topicbtg.scoring.system_outputs import read_outputs
from topicbtg.tuning.metrics import METRICS, ReferenceBleu, metric_name, prepare_metric
from topicbtg.tuning.significance import all_pairs, paired_bootstrap

MAX_SAMPLES = 1_000_000

_FEW_UNITS = 10


@checks_arguments
def evaluate(
    systems: PathLike | Sequence[PathLike],
    references: PathLike | Sequence[PathLike] = (),
    *,
    corpus: PathLike | Sequence[PathLike] = (),
    format: str | None = None,
    target_lang: str | None = None,
    docs: PathLike | None = None,
    lowercase: bool = False,
    metrics: str | Sequence[str] = METRICS,
    tokenize: str | None = None,
    samples: int = 1000,
    seed: int = 1,
    encoding: str = "utf-8",
    html: PathLike | None = None,
    latex: PathLike | None = None,
    csv: PathLike | None = None,
    source: PathLike | None = None,
) -> Evaluation:
    """Score each file of `systems`, and compare it with the first by a two-sided paired bootstrap.

    BLEU is always among the metrics. With `docs`, a file of document ids, or with files that have
    documents of their own, whole documents are resampled.
    `tokenize` names sacreBLEU's tokeniser for BLEU; by default it is chosen from the references' script.
    `html` is where to write a page that compares the systems; `latex` and `csv` are where to write the table.
    `source` is the text that was translated, which only the page uses.
    """
    system_paths, reference_paths, corpora = path_list(systems), path_list(references), path_list(corpus)
    if not system_paths:
        raise InputError("Give at least one system's output.")
    if not reference_paths and not corpora:
        raise InputError("Give at least one --reference.")
    names = metric_names(metrics)
    require_range("--samples", samples, 1, MAX_SAMPLES)
    require_seed(seed)
    require_new_outputs(
        {"--html": html, "--latex": latex, "--csv": csv},
        {"an input": [*system_paths, *reference_paths, *corpora, docs, source]},
    )

    like = InputFile(None, format, encoding, target_language=target_lang or "")
    docs_path, source_path = (None if each is None else Path(each) for each in (docs, source))
    text = read_outputs(system_paths, reference_paths, corpora, docs_path, like, source_path)
    reference_texts, starts = [lines for _, lines in text.references], text.document_starts

    bleu = ReferenceBleu(reference_texts, lowercase, tokenize)
    scorers = {"bleu": bleu} | {
        name: prepare_metric(name, reference_texts, lowercase, tokenize) for name in names[1:]
    }
    statistics = {name: [scorers[name].statistics(lines) for _, lines in text.systems] for name in names}
    estimates = {
        name: paired_bootstrap(statistics[name], scorer.score_sums, samples=samples, seed=seed, starts=starts)
        for name, scorer in scorers.items()
    }

    unit: Literal["line", "document"] = "document" if starts else "line"
    units = len(starts or reference_texts[0])
    notices = list(text.notices)
    if units < _FEW_UNITS:
        notices.append(f"With fewer than {_FEW_UNITS} {unit}s, the intervals and p-values are rough.")
    for name, lines in dict(text.references + text.systems).items():
        notices += _doubts(name, lines, tokenize)
    evaluation = Evaluation(
        systems=tuple(
            SystemScores(
                system,
                {name: estimates[name][k] for name in names},
                *bleu.parts(statistics["bleu"][k].sum(axis=0)),
            )
            for k, (system, _) in enumerate(text.systems)
        ),
        signatures={name: scorer.signature for name, scorer in scorers.items()},
        unit=unit,
        units=units,
        samples=samples,
        seed=seed,
        notices=tuple(notices),
    )
    if html is not None:
        pairs = all_pairs(statistics["bleu"], bleu.score_sums, samples=samples, seed=seed, starts=starts)
        by_line = BleuByLine(statistics["bleu"], bleu.score_sums, lowercase)
        with replacing(Path(html)) as file:
            file.write(evaluation_page(evaluation, text, by_line, pairs))
    for path, table in ((latex, evaluation_latex), (csv, evaluation_csv)):
        if path is not None:
            with replacing(Path(path)) as file:
                file.write(table(evaluation))
    return evaluation


def metric_names(metrics: str | Sequence[str]) -> list[str]:
    """BLEU, and then the other metrics that are asked for, in their usual order."""
    wanted = [metric_name(name) for name in ([metrics] if isinstance(metrics, str) else metrics)]
    return [name for name in METRICS if name == "bleu" or name in wanted]


def _doubts(path: str, lines: Sequence[str], tokenize: str | None) -> Iterator[str]:
    """Forms of text that distort a score. Mending them here would make it no longer sacreBLEU's."""
    if tokenize != "none" and 4 * sum(line.rstrip().endswith(" .") for line in lines) > len(lines):
        yield f"{path} looks tokenised: many lines end in ' .'. Published scores use detokenised text."
    decomposed = [n for n, line in enumerate(lines, 1) if not unicodedata.is_normalized("NFC", line)]
    if 100 * len(decomposed) > len(lines):
        yield (
            f"{path}, line {decomposed[0]}: accents stored apart from their letters do not match composed "
            "ones. Save all the files in Unicode form NFC."
        )
