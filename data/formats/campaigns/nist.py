"""NIST's test sets, in XML or in the SGML that WMT used until 2020: <srcset>, <refset> and <tstset>."""

from collections.abc import Iterator

from topicbtg.data.formats.campaigns.versions import SYSTEM_NAME, Kind, Version, translated_segments, units_of
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.units import Unit
from topicbtg.data.formats.xml_tree import Edit, Element, Tree, renamed, with_attributes
from topicbtg.data.markup.passages import Engine

SETS: dict[str, Kind] = {"srcset": "source", "refset": "reference", "tstset": "output"}


def read(file: InputFile, tree: Tree) -> Iterator[Unit]:
    """Yields each segment with its versions from all the file's sets, which pair by document and segment id."""
    documents: dict[str, list[Version]] = {}
    is_reversed, language = False, ""
    for each in _sets(tree):
        is_reversed |= file.is_reversed(each.get("srclang"), each.get("trglang"))
        kind, language = SETS[each.name], language or each.get("trglang")
        for position, document in enumerate(each.find("doc"), start=1):
            owner = each.get("sysid") if kind == "output" else each.get("refid")
            name = "" if kind == "source" else owner or document.get("sysid")
            documents.setdefault(document.get("docid", "id") or str(position), []).append(
                (kind, name, document)
            )
    for name, versions in documents.items():
        units = units_of(file, name, versions, language)
        yield from (unit.reversed() if is_reversed else unit for unit in units)


def translate(file: InputFile, tree: Tree, engine: Engine) -> str:
    """Returns a submission: each <srcset> becomes a <tstset>, and the other sets are removed."""
    sources = [each for each in _sets(tree) if each.name == "srcset"]
    documents = [document for each in sources for document in each.find("doc")]
    if not documents:
        raise file.error(
            None, "there is no <srcset> with a <doc> to translate. Give the test set's source file."
        )
    edits: list[Edit] = [(each.start, each.end, "") for each in _sets(tree) if each.name != "srcset"]
    for each in sources:
        file.require_languages(each.get("srclang"), each.get("trglang"))
        opening, closing = renamed(tree.start_tag(each), "tstset")
        # Scorers compare these with the reference's, so the file's own spelling of a language stays.
        languages = {"srclang": file.source_language, "trglang": file.target_language}
        values: dict[str, str | None] = {name: code for name, code in languages.items() if not each.get(name)}
        opening = with_attributes(opening, values | {"refid": None, "sysid": SYSTEM_NAME})
        edits += (each.start, each.inner_start, opening), (each.inner_end, each.end, closing)
    if file.format == "sgml":
        for each in documents:
            tag = with_attributes(tree.start_tag(each), {"sysid": SYSTEM_NAME})
            edits.append((each.start, each.inner_start, tag))
    return tree.edited(
        edits + [edit for each in translated_segments(tree, documents, engine) for edit in each]
    )


def _sets(tree: Tree) -> list[Element]:
    return [tree.root] if tree.root.name in SETS else list(tree.root.find(*SETS))
