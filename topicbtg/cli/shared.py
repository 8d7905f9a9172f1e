"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Option

from topicbtg.data.formats import FORMATS

Model = Annotated[Path, Option(metavar="DIR", help="The model folder.")]
Source = Annotated[
    Path | None, Option(metavar="FILE", help="Source text, one sentence a line; a test set; or a folder.")
]
Corpus = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="A bilingual file, such as TMX, XLIFF, PO or TSV. Repeat for more."),
]
Format = Annotated[str | None, Option(metavar="NAME", help=f"{', '.join(FORMATS)}.  [default: by extension]")]
_REFERENCE = Option("--reference", metavar="FILE", help="A reference translation. Repeat for more.")
References = Annotated[list[Path], _REFERENCE]
OptionalReferences = Annotated[list[Path] | None, _REFERENCE]
Docs = Annotated[
    Path | None,
    Option(metavar="FILE", help="A document id for each line; equal ids in a row are a document."),
]
Window = Annotated[
    int | None, Option(metavar="N", help="Without --docs: take topics from N lines on either side.")
]
System = Annotated[str, Option(metavar="NAME", help="baseline, topics, full, or another that `info` lists.")]
Beam = Annotated[int, Option(metavar="N", help="The most hypotheses that a chart cell keeps.")]
SpanLimit = Annotated[
    int, Option(metavar="N", help="The most source words that an inversion covers; 0 for no limit.")
]
AllBracketings = Annotated[
    bool,
    Option(
        "--all-bracketings", help="Search every bracketing of straight merges, not only the left-branching."
    ),
]
StopWords = Annotated[Path | None, Option(metavar="FILE", help="More source words that carry no topic.")]
TopicShares = Annotated[
    Path | None, Option(metavar="FILE", help="Your own topic shares: a line of numbers for each document.")
]
Optimizer = Annotated[str, Option(metavar="NAME", help="mert or mira.")]
Rounds = Annotated[int, Option(metavar="N", help="The most rounds of decoding in a run.")]
Device = Annotated[str, Option(metavar="NAME", help="Where the networks train: cpu or cuda.")]
Pretokenized = Annotated[
    bool, Option("--pretokenized", help="The text is tokens between spaces; leave it as it is.")
]
Encoding = Annotated[str, Option(metavar="NAME", help="The encoding of input files that declare none.")]
Threads = Annotated[int | None, Option(metavar="N", help="Threads to use.  [default: every core]")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler, or `local` for workers on this machine.")
]
Seed = Annotated[int, Option(metavar="N", help="The seed of every random choice.")]
MemoryLimit = Annotated[
    str | None, Option(metavar="SIZE", help="The most to train in, such as 8G.  [default: half the machine]")
]


def input_path(file: Path | None) -> Path | None:
    """The file that an argument names, or None for standard input, which `-` also means."""
    return None if file == Path("-") else file


def assignments(given: list[str] | None) -> dict[str, str]:
    """The values of a repeated NAME=VALUE option, by name."""
    return {name.strip(): value.strip() for name, _, value in (each.partition("=") for each in given or [])}
