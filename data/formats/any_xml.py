"""The formats that are XML. The root element says which one a file is in."""

from collections.abc import Iterator
from itertools import tee

from topicbtg.data.formats import tmx
from topicbtg.data.formats.campaigns import nist, wmt
from topicbtg.data.formats.input_file import InputFile, UnsupportedError
from topicbtg.data.formats.locales import android
from topicbtg.data.formats.units import Unit
from topicbtg.data.formats.xliff import filling, reading
from topicbtg.data.formats.xml_tree import Tree, parse, root_name, text_of
from topicbtg.data.markup.passages import Engine

_MEMORY_ROOT = "tmx"
_NIST_ROOTS = ("mteval", *nist.SETS)
_READERS = {"dataset": wmt.read, "xliff": reading.read, android.ROOT: android.read}
_READERS |= dict.fromkeys(_NIST_ROOTS, nist.read)
_WRITERS = {"dataset": wmt.translate, "xliff": filling.translate, android.ROOT: android.translate}
_WRITERS |= dict.fromkeys(_NIST_ROOTS, nist.translate)


def read(file: InputFile) -> Iterator[Unit]:
    is_memory, pieces = _opened(file)
    if is_memory:
        return tmx.read(file, pieces)
    tree = _known(file, parse(file, pieces))
    return _READERS[tree.root.name](file, tree)


def translate(file: InputFile, engine: Engine) -> str:
    is_memory, pieces = _opened(file)
    if is_memory:
        raise UnsupportedError(
            f"{file.name} is a translation memory, which has nothing to translate. Give it to train as --corpus."
        )
    tree = _known(file, parse(file, pieces))
    return _WRITERS[tree.root.name](file, tree, engine)


def _opened(file: InputFile) -> tuple[bool, Iterator[str]]:
    """Whether the file is TMX, which is never parsed whole, and its text. A pipe can be read only once."""
    start, pieces = tee(text_of(file))
    return root_name(file, start) == _MEMORY_ROOT, pieces


def _known(file: InputFile, tree: Tree) -> Tree:
    if tree.root.name not in _READERS:
        raise UnsupportedError(
            f"{file.name}, line {tree.root.line}: XML that starts with <{tree.root.name}> is not TMX, XLIFF, "
            "Android's strings, or a NIST or WMT test set. For XHTML, add --format html."
        )
    return tree
