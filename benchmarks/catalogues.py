"""Scores a model on gettext catalogues that people have translated.

Each catalogue is emptied, filled by `translate`, and compared with the original on each message's first form.

    python benchmarks/catalogues.py --model de catalogues/de/dev
    python benchmarks/catalogues.py --model de --command "release/bin/topicbtg" catalogues/de/dev -- --beam 20
"""

import gzip
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import polib
import typer
from sacrebleu import corpus_chrf

_WORD_WITH_ACCELERATOR = re.compile(r"\w*_[^\W_]\w*")
_APPENDED_ACCELERATOR = re.compile(r" ?\(_\w\)")


@dataclass(frozen=True)
class Message:
    source: str
    reference: str
    output: str

    @property
    def is_menu_item(self) -> bool:
        """Whether source and reference each have one accelerator.

        A name like `max_size` has none, whether it is copied or, in a lower-case message, translated.
        """
        word = _WORD_WITH_ACCELERATOR.search(self.source)
        if not (word and _has_one_accelerator(self.source) and _has_one_accelerator(self.reference)):
            return False
        is_name = self.source.islower() or word[0].lower() in self.reference.lower()
        return word[0].startswith("_") or not is_name

    @property
    def is_good_menu_item(self) -> bool:
        """Whether the output has one accelerator, and its word is translated if the reference's is."""
        word = _WORD_WITH_ACCELERATOR.search(self.source)
        assert word
        bare = word[0].replace("_", "").lower()
        is_left = bare in _words(self.output) and bare not in _words(self.reference)
        return _has_one_accelerator(self.output) and not is_left


def _has_one_accelerator(text: str) -> bool:
    return text.count("_") == 1 and _WORD_WITH_ACCELERATOR.search(text) is not None


def _words(text: str) -> list[str]:
    """The runs of Latin letters, without the accelerator."""
    return re.findall(r"[a-zà-ÿ0-9]+", _APPENDED_ACCELERATOR.sub("", text).replace("_", "").lower())


def _first_form(entry: Any) -> str:
    return str(entry.msgstr_plural.get(0, "") if entry.msgid_plural else entry.msgstr)


def _emptied(original: Path, empty: Path) -> list[tuple[str, str]]:
    """Writes the catalogue without its translations, and returns its sources and references."""
    content = original.read_bytes()
    empty.write_bytes(gzip.decompress(content) if original.suffix == ".gz" else content)
    catalogue = polib.pofile(str(empty))
    pairs = [(entry.msgid, _first_form(entry)) for entry in catalogue]
    for entry in catalogue:
        entry.msgstr, entry.msgstr_plural = "", dict.fromkeys(entry.msgstr_plural, "")
    catalogue.save()
    return pairs


def _msgfmt_errors(path: Path) -> int:
    check = ["msgfmt", "--check", "--use-fuzzy", "--output-file=-", str(path)]
    result = subprocess.run(
        check, capture_output=True, env={"LC_ALL": "C"}, executable=shutil.which("msgfmt")
    )
    found = re.search(rb"found (\d+) fatal error", result.stderr)
    if result.returncode:
        sys.stderr.buffer.write(result.stderr)
    return int(found[1]) if found else int(result.returncode != 0)


def main(
    catalogues: Annotated[Path, typer.Argument(help="A folder of .po or .po.gz files.")],
    model: Annotated[Path, typer.Option()],
    options: Annotated[
        list[str] | None, typer.Argument(help="After `--`: more options of translate.")
    ] = None,
    command: Annotated[
        str, typer.Option(help="The topicbtg to run, such as another release's.")
    ] = "topicbtg",
    keep: Annotated[Path | None, typer.Option(help="A folder to keep the filled catalogues in.")] = None,
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        empty, filled = Path(scratch, "empty"), keep or Path(scratch, "filled")
        empty.mkdir()
        originals = {path.name.removesuffix(".gz"): path for path in sorted(catalogues.glob("*.po*"))}
        pairs = {name: _emptied(path, empty / name) for name, path in originals.items()}
        arguments = [
            "translate",
            "--model",
            str(model),
            str(empty),
            "--output",
            str(filled),
            *(options or []),
        ]
        subprocess.run([*shlex.split(command), *arguments], check=True)
        messages = [
            Message(source, reference, _first_form(entry))
            for name in originals
            for (source, reference), entry in zip(pairs[name], polib.pofile(str(filled / name)), strict=True)
        ]
        errors = sum(_msgfmt_errors(filled / name) for name in originals) if shutil.which("msgfmt") else None

    chrf = corpus_chrf([each.output for each in messages], [[each.reference for each in messages]])
    exact = sum(each.output == each.reference for each in messages)
    menu = [each.is_good_menu_item for each in messages if each.is_menu_item]
    print(f"chrF: {chrf.score:.2f}")
    print(f"Exactly right: {exact:,} of {len(messages):,} ({exact / len(messages):.1%})")
    print(
        f"Menu items translated, with one accelerator: {sum(menu)} of {len(menu)} ({sum(menu) / max(len(menu), 1):.1%})"
    )
    print(f"msgfmt errors: {'not checked, as gettext is not installed' if errors is None else errors}")


if __name__ == "__main__":
    typer.run(main)
