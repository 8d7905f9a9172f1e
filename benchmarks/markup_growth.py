"""How the time to read a page or subtitles grows with their length, on the inputs that slow parsers down.

    python benchmarks/markup_growth.py [--repeats 1000]

Each input is read at one length and at four times that length, with a translator that only changes case.
A ratio near 4 is linear, and one near 16 is quadratic.
"""

import argparse
import gc
import tempfile
import time
from pathlib import Path

from topicbtg import InputError
from topicbtg.data.formats import module_of
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.markup.segment import Segment

TIMING = "00:00:01.000 --> 00:00:02.000\n"
# For each extension: what starts the file, and the pieces, each of which is repeated to make one input.
INPUTS = {
    "html": (
        "<p>",
        [
            "<a ",
            "a<b\n",
            "<div>",
            "</b>a",
            "<!--",
            "<a b='",
            "&a",
            "{{ a ",
            "{% a ",
            "<p>a <b>b</b>",
            "a <b>b</b> ",
        ],
    ),
    "md": (
        "",
        [
            "[a ",
            "[a](",
            "![",
            "*a ",
            "`a ``",
            "<a ",
            "$a ",
            "{{< a ",
            "{#a ",
            ":::a\n",
            "!!! a\n",
            "a\n",
            "a *b*\n\n",
        ],
    ),
    "mdx": ("", ["{", "<A ", "<A>\n", "a {b} ", "<A>\na\n</A>\n"]),
    "srt": (TIMING, ["a ", "a\n", "<i>a ", "A. ", "[a", "<i>A. </i>", f"\n{TIMING}a\n"]),
    "vtt": (f"WEBVTT\n\n{TIMING}", ["&a", "<v a>b", "a<00:01.500> "]),
}


def shouting(documents):
    return [
        Segment.of(piece.upper() if isinstance(piece, str) else piece for piece in segment.pieces())
        for document in documents
        for segment in document
    ]


def seconds(path, text):
    path.write_text(text, encoding="utf-8")
    file = InputFile(path, source_language="fr", target_language="en")
    translate = module_of(file.format).translate
    gc.collect()
    gc.disable()  # A full collection falls into some runs and not others.
    start, outcome = time.process_time(), "read"
    try:
        translate(file, shouting)
    except InputError:
        outcome = "refused"
    finally:
        gc.enable()
    return time.process_time() - start, outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=1000)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        for extension, (start, pieces) in INPUTS.items():
            for piece in pieces:
                path = Path(folder, f"input.{extension}")
                (short, _), (long, outcome) = (
                    seconds(path, start + piece * n) for n in (repeats, 4 * repeats)
                )
                print(
                    f"{extension:5}{piece[:20]!r:26}{outcome:8}{long:6.2f} s, ratio {long / short:4.1f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
