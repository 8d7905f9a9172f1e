"""`topicbtg learn`."""

import re
import sys
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import topicbtg
from topicbtg.cli import shared
from topicbtg.cli.loading import Corrections
from topicbtg.cli.terminal import TerminalReporter
from topicbtg.data.files.atomic import replacing
from topicbtg.options import require_new_outputs

if TYPE_CHECKING:
    from topicbtg.learning.store import CorrectionStore
    from topicbtg.model_folder import ModelFolder
    from topicbtg.translation.teacher import Pair

_IDS = re.compile(r"(\d{1,18})(?:-(\d{1,18}))?")
_OTHER_BILINGUAL_ENDINGS = (".po", ".xlf", ".xliff", ".csv", ".tsv", ".jsonl", ".json")


def learn(
    model: shared.Model,
    corpus: shared.Corpus = None,
    source: Annotated[Path | None, Option(metavar="FILE", help="Source text, one segment a line.")] = None,
    target: Annotated[Path | None, Option(metavar="FILE", help="Its corrected translation.")] = None,
    listing: Annotated[bool, Option("--list", help="Show the corrections, oldest first.")] = False,
    export: Annotated[Path | None, Option(metavar="FILE", help="Write the corrections as TMX.")] = None,
    forget: Annotated[
        list[str] | None,
        Option(
            metavar="WHICH", help="Ids from --list such as 3,10-20; a source text; or `all`. Repeat for more."
        ),
    ] = None,
    corrections: Corrections = None,
    format: shared.Format = None,
    encoding: shared.Encoding = "utf-8",
) -> None:
    """Teach the model corrected translations. They count from the next translation on, also in a running server.

    Example: topicbtg learn --model m --corpus reviewed.po
    """
    from topicbtg.model_folder import ModelFolder
    from topicbtg.translation.teacher import corrections_of

    teaches = bool(corpus or source or target)
    if teaches + listing + (export is not None) + bool(forget) != 1 or (source is None) != (target is None):
        raise topicbtg.InputError(
            "Give one of: --corpus, --source with --target, --list, --export or --forget."
        )
    if export and export.suffix.lower() in _OTHER_BILINGUAL_ENDINGS:
        raise topicbtg.InputError(
            f"--export writes TMX, so {export} would be misread. End the name with .tmx."
        )
    require_new_outputs({"--export": export}, {"--corrections": [corrections]}, model)
    folder, reporter = ModelFolder.open(model), TerminalReporter()
    store = corrections_of(folder, corrections)
    if teaches:
        _teach(model, corrections, _read(folder, corpus or [], source, target, format, encoding), reporter)
    elif forget:
        reporter.notice(f"Forgot {_count(store.forget(_named_ids(store, forget)))}.")
    elif export:
        from topicbtg.data.formats.tmx import write_tmx

        with replacing(export) as stream:
            write_tmx(stream, (each[1:] for each in store.corrections()), *folder.language_tags)
    else:
        _show(store)


def _read(
    folder: "ModelFolder",
    corpus: list[Path],
    source: Path | None,
    target: Path | None,
    format: str | None,
    encoding: str,
) -> list[tuple[str, "Pair"]]:
    """Each pair, with where it stands."""
    from topicbtg.data.files.documents import require_equal_lengths
    from topicbtg.data.files.lines import read_lines
    from topicbtg.data.formats.input_file import InputFile
    from topicbtg.data.formats.parallel import is_plain, read_entries
    from topicbtg.data.formats.parallel_rows import read_rows

    pairs: list[tuple[str, Pair]] = []
    for path in corpus:
        entries = read_entries(path, *folder.language_tags, format, encoding)
        pairs += ((f"{entry[0][:40]!r} in {path}", entry) for entry in entries)
    if source and target and is_plain([source, target], format):
        sources, targets = (list(read_lines(path, encoding)) for path in (source, target))
        require_equal_lengths({str(source): len(sources), str(target): len(targets)})
        lines = enumerate(zip(sources, targets, strict=True), 1)
        pairs += ((f"line {number}", (*pair, "")) for number, pair in lines if "".join(pair).strip())
    elif source and target:
        like = InputFile(None, format, encoding, *folder.language_tags)
        for row in read_rows(source, [target], [], None, like, topicbtg.Reporter()):
            pairs.append(
                (f"{row.source[:40]!r} in {source}", (row.source, "".join(row.references[:1]), row.context))
            )
    return pairs


def _teach(
    model: Path, corrections: Path | None, placed: list[tuple[str, "Pair"]], reporter: TerminalReporter
) -> None:
    teacher = topicbtg.Translator.load(model, corrections=corrections)._teacher
    pairs, skipped, examples = [], Counter[str](), dict[str, str]()
    for (place, pair), objection in zip(placed, teacher.objections(pair for _, pair in placed), strict=True):
        if objection:
            skipped[objection] += 1
            examples.setdefault(objection, place)
        else:
            pairs.append(pair)
    reasons = [f"{count:,} like {examples[why]}, which {why}" for why, count in skipped.most_common()]
    # Short pairs cannot be told from their reverse, so they would slip through where the rest is swapped.
    swapped = sum(count for why, count in skipped.items() if "swapped" in why)
    if not pairs or 2 * swapped > len(placed):
        found = f"Skipped {'; '.join(reasons)}" if reasons else "There is no translated pair"
        raise topicbtg.InputError(f"Nothing was learnt. {found}. Check the files and their order.")
    with reporter.task("Learning"):
        teacher.learn_checked(pairs)
    for reason in reasons:
        reporter.notice(f"Skipped {reason}.")
    reporter.notice(f"Learnt {_count(len(pairs))}.")


def _named_ids(store: "CorrectionStore", names: list[str]) -> list[int]:
    from topicbtg.data.terms.translation_memory import memory_key

    corrections, ids = store.corrections(), []
    for name in names:
        spans = [_IDS.fullmatch(item.strip()) for item in name.split(",")]
        if name == "all":
            named = [each.id for each in corrections]
        elif all(spans):
            ranges = [range(int(span[1]), int(span[2] or span[1]) + 1) for span in spans if span]
            named = [each.id for each in corrections if any(each.id in span for span in ranges)]
        else:
            named = [each.id for each in corrections if memory_key(each.source) == memory_key(name)]
        if not named and name != "all":
            raise topicbtg.InputError(
                f"--forget {name!r} names no correction, so none was forgotten. See --list."
            )
        ids += named
    return ids


def _show(store: "CorrectionStore") -> None:
    """One line for each: its id, time, source, translation and context, between tabs."""
    for each in store.corrections():
        time = datetime.fromtimestamp(each.time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        texts = (_escaped(text) for text in (each.source, each.target, each.context))
        sys.stdout.write("\t".join([str(each.id), time, *texts]) + "\n")


def _escaped(text: str) -> str:
    """Control characters are written as escapes, so that they neither break the line nor steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda found: ascii(found[0])[1:-1], text)


def _count(number: int) -> str:
    return f"{number:,} pair{'' if number == 1 else 's'}"
