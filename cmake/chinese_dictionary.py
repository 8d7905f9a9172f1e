"""Writes the dictionary of the `jieba` package as the C++ arrays that csrc/segmenter/dictionary.hh declares."""

import hashlib
import re
import sys
from collections import Counter
from collections.abc import Iterable
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path

# Another dictionary would cut text differently from the way in which existing models were trained.
SHA256 = "7197c3211ddd98962b036cdf40324d1ea2bfaa12bd028e68faa70111a88e12a8"
HAN_WORD = re.compile("[\u4e00-\u9fff]+")


def read_counts() -> dict[str, int]:
    package = find_spec("jieba")
    if package is None or package.origin is None:
        sys.exit("The build needs the package jieba. Install the build requirements in pyproject.toml.")
    path = Path(package.origin).with_name("dict.txt")
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != SHA256:
        sys.exit(f"{path} is another dictionary. Install the release of jieba that pyproject.toml names.")
    return {word: int(count) for word, count, _ in map(str.split, content.decode().splitlines())}


def array(declaration: str, numbers: Iterable[int]) -> str:
    """A string literal, which compiles many times faster than a list of numbers."""
    escapes = [f"\\x{number:x}" for number in numbers]
    lines = ("".join(escapes[at : at + 1000]) for at in range(0, len(escapes), 1000))
    prefix = "u" if declaration.startswith("char16_t") else "U"
    return f"const {declaration}[] =\n" + "\n".join(f'{prefix}"{line}"' for line in lines) + ";\n"


def source(counts: dict[str, int]) -> str:
    prefixes = {word[:end] for word in filter(HAN_WORD.fullmatch, counts) for end in range(len(word) + 1)}
    nodes = sorted(sorted(prefixes.union(map(chr, range(0x4E00, 0xA000)))), key=len)
    children = Counter(node[:-1] for node in nodes[1:])
    return (
        '#include "segmenter/dictionary.hh"\nnamespace topicbtg::dictionary {\n'
        + f"const double kTotal = {sum(counts.values())};\n"
        + array("char16_t kLetters", (ord(node[-1:] or "\0") for node in nodes))
        + array("char32_t kFirstChild", accumulate((children[node] for node in nodes), initial=1))
        + array("char32_t kCounts", (counts.get(node, 0) for node in nodes))
        + "}\n"
    )


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(source(read_counts()), encoding="ascii")
