"""Counts the faults of meaning in a model's translation of a test set, and says how well confidence ranks its lines.

The counts use the text alone, with patterns of their own, so they can judge any release:

    python benchmarks/meaning.py --model de catalogues/de/test
    python benchmarks/meaning.py --model fr --command release/bin/topicbtg --show test.fr,test.en,test.docs
"""

import json
import re
import shlex
import subprocess
import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import typer
from sacrebleu import corpus_bleu, corpus_chrf, sentence_chrf
from scipy.stats import spearmanr
from sets import HELP, documents_of, read_test_set

from topicbtg.scoring.set_files import TextSet

# For each language, model-written: plain negations, and then words that may hold one, such as "ungültig".
NEGATIONS = {
    "en": (r"(?<![\w-])(not|no|cannot|never|none|nothing|without|unable|neither|nobody)\b|n['’]t\b",
           r"\b(un|in|im|dis|non-?)[a-z]{4}|\bno-|fail|less\b|missing|lack|out of"),
    "de": (r"\b(nicht|kein\w*|nie|niemals|nichts|ohne|weder|nein)\b", r"\bun[^dst]|fehl|außer|falsch|los\b|verweiger"),
    "fr": (r"\b(pas|jamais|aucune?|rien|sans|non)\b|\bn[e'’].{0,25}\bplus\b",
           r"\bn(e\b|['’])|\bi[nm]\w{5}|échec|manqu"),
    "ru": (r"\b(не|нет|нельзя|невозможно|без)\b", r"\bне\w|ошибк|сбой|отсутств"),
    "ja": ("せん|ない|なかっ|なく|なし|ず", "[不無未非]|失敗|エラー"),
    "zh": ("[不没无未]", "[非别否勿]"),
}  # fmt: skip
MARKS = ("[(（]", "[)）]", r"[\[【]", r"[\]】]", '["«»“”„「」『』《》]')
DECIMAL_COMMA = ("de", "fr", "ru")
_SEPARATED = re.compile(r"(?<![\w.,:/%$-])\d+[.,]\d+(?!\w|[.,]\d| ?[万亿千百萬億])", re.ASCII)


def _has(text: str, language: str, level: int) -> bool:
    return any(re.search(pattern, text, re.IGNORECASE) for pattern in NEGATIONS[language][: level + 1])


def _amounts(text: str, language: str) -> Counter[Decimal]:
    """The numbers with one separator, as a reader of this language takes them. `3.11` is a version in German."""
    point, amounts = "," if language in DECIMAL_COMMA else ".", Counter[Decimal]()
    for number in _SEPARATED.findall(text):
        whole, separator, rest = re.split("([.,])", number)
        if separator == point:
            amounts[Decimal(f"{whole}.{rest}")] += 1
        elif len(rest) == 3:
            amounts[Decimal(whole + rest)] += 1
    return amounts


def faults(source: str, output: str, reference: str, languages: tuple[str, str]) -> list[str]:
    found, (own, other) = [], languages
    if own in NEGATIONS and other in NEGATIONS:
        if _has(source, own, 0) and _has(reference, other, 0) and not _has(output, other, 1):
            found.append("negation dropped")
        if _has(output, other, 0) and not _has(source, own, 1) and not _has(reference, other, 1):
            found.append("negation invented")
    if any(len(re.findall(mark, source)) > len(re.findall(mark, output)) for mark in MARKS[:4]):
        found.append("bracket lost")
    # A pair of double quotes may become single ones.
    if len(re.findall(MARKS[4], source)) > len(re.findall(MARKS[4] + r"|(?<!\w)['‘]|['’](?!\w)", output)):
        found.append("quote lost")
    # Only what the reference keeps too counts, since a version such as 3.11 must not change its notation.
    grouped = re.sub(r"(?<=\d)\s(?=\d{3}\b)", "." if other in DECIMAL_COMMA else ",", output)
    if (_amounts(source, own) & _amounts(reference, other)) - _amounts(grouped, other):
        found.append("number changed")
    return found


def translated(command: str, model: Path, text: TextSet) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        docs = Path(scratch, "docs")
        docs.write_text("".join(f"{lines.start}\n" * len(lines) for lines in documents_of(text)))
        arguments = ["translate", "--model", str(model), "--docs", str(docs), "--output-format", "jsonl"]
        source = "".join(f"{line}\n" for line in text.source).encode()
        done = subprocess.run(
            [*shlex.split(command), *arguments], input=source, capture_output=True, check=True
        )
    return [json.loads(line) for line in done.stdout.splitlines()]


def main(
    test_set: Annotated[str, typer.Argument(help=HELP)],
    model: Annotated[Path, typer.Option()],
    command: Annotated[
        str, typer.Option(help="The topicbtg to run, such as another release's.")
    ] = "topicbtg",
    show: Annotated[bool, typer.Option(help="Print each faulty line.")] = False,
) -> None:
    manifest, text = json.loads((model / "manifest.json").read_bytes()), read_test_set(test_set)
    languages = manifest["source_language"], manifest["target_language"]
    records, references = translated(command, model, text), text.references[0]
    outputs, counts = [record["text"] for record in records], Counter[str]()
    for line in zip(text.source, outputs, references, strict=True):
        counts.update(found := faults(*line, languages))
        if found and show:
            print(", ".join(found), *line, sep="\n  ")
    bleu = corpus_bleu(
        outputs, text.references, lowercase=True, tokenize="char" if languages[1] in ("ja", "zh") else "13a"
    )
    print(
        f"{len(outputs):,} lines, BLEU {bleu.score:.2f}, chrF {corpus_chrf(outputs, text.references).score:.2f}"
    )
    negated = sum(_has(line, languages[0], 0) for line in text.source) if languages[0] in NEGATIONS else 0
    separated = sum(
        bool(_amounts(s, languages[0]) & _amounts(r, languages[1]))
        for s, r in zip(text.source, references, strict=True)
    )
    print(f"Lines with a negation: {negated}; with a decimal or grouped number: {separated}")
    for kind in ("negation dropped", "negation invented", "bracket lost", "quote lost", "number changed"):
        print(f"{kind}: {counts[kind]}")
    qualities = [
        sentence_chrf(output, [reference]).score
        for output, reference in zip(outputs, references, strict=True)
    ]
    for name in ("score", "confidence"):
        if name in records[0]:
            print(
                f"Rank correlation of {name} with chrF: {spearmanr([each[name] for each in records], qualities)[0]:.2f}"
            )
    print(f"Lines with a warning: {sum(bool(each.get('warnings')) for each in records):,}")


if __name__ == "__main__":
    typer.run(main)
