"""WMT's XML, used since 2021: each <doc> holds a <src> and any number of <ref> and <hyp> elements."""

from collections.abc import Iterator

from topicbtg.data.formats.campaigns.versions import SYSTEM_NAME, Version, translated_segments, units_of
from topicbtg.data.formats.input_file import InputFile, direction, may_be_same
from topicbtg.data.formats.units import Unit
from topicbtg.data.formats.xml_tree import Edit, Element, Tree, with_attributes
from topicbtg.data.markup.passages import Engine
from topicbtg.data.text.languages import base_language


def read(file: InputFile, tree: Tree) -> Iterator[Unit]:
    """Yields the segments of the wanted language pair, of which a file can hold many.

    Documents in the opposite direction are turned round, but only if none runs in the wanted one.
    """
    documents = list(tree.root.find("doc"))
    translations = [each for document in documents for each in document.elements("ref", "hyp")]
    targets = sorted({base_language(_language(each)) for each in translations} - {""})
    if len(targets) > 1 and not file.target_language:
        raise file.error(
            None, f"it holds translations into {', '.join(targets)}. Choose one with --target-lang."
        )
    wanted = file.source_language, file.target_language
    for languages in [wanted, wanted[::-1]] if file.source_language else [wanted]:
        chosen = [(each, versions) for each in documents if (versions := _versions(each, *languages))]
        language = languages[1] or "".join(targets)
        for position, (document, versions) in enumerate(chosen, start=1):
            for unit in units_of(file, document.get("id", "docid") or str(position), versions, language):
                yield unit if languages is wanted else unit.reversed()
        if chosen:
            return
    _refuse(file, tree, ", ".join(targets))


def translate(file: InputFile, tree: Tree, engine: Engine) -> str:
    """Returns a submission: the file with one <hyp> beside each source in the model's language."""
    chosen = [
        (document, source)
        for document in tree.root.find("doc")
        for source in document.elements("src")
        if may_be_same(_language(source), file.source_language)
    ]
    if not chosen:
        _refuse(file, tree, "")
    # A submission holds one system.
    edits: list[Edit] = [
        (each.start - len(tree.space_before(each)), each.end, "") for each in tree.root.find("hyp")
    ]
    opening = with_attributes("<hyp>", {"system": SYSTEM_NAME, "lang": file.target_language})
    translated = translated_segments(tree, [source for _, source in chosen], engine)
    for (document, source), segments in zip(chosen, translated, strict=True):
        tags = (source.start, source.inner_start, opening), (source.inner_end, source.end, "</hyp>")
        end = document.elements("src", "ref")[-1].end
        edits.append((end, end, tree.space_before(source) + tree.edited([*tags, *segments], source)))
    return tree.edited(edits)


def _language(version: Element) -> str:
    return version.get("lang", "language")


def _versions(document: Element, source: str, target: str) -> list[Version]:
    """Lists a document's source, references and outputs, or nothing if it is in other languages."""
    sources, translations = document.elements("src"), document.elements("ref", "hyp")
    wanted = [each for each in translations if may_be_same(_language(each), target)]
    if (translations and not wanted) or not all(may_be_same(_language(each), source) for each in sources):
        return []
    versions: list[Version] = [("source", "", each) for each in sources]
    for each in wanted:
        versions.append(
            ("reference" if each.name == "ref" else "output", each.get("translator", "system"), each)
        )
    return versions


def _refuse(file: InputFile, tree: Tree, targets: str) -> None:
    sources = ", ".join(sorted({_language(each) for each in tree.root.find("src")}))
    if not sources:
        raise file.error(None, "there is no <doc> with a <src>. Give a WMT test set.")
    raise file.error(
        None,
        f"no document goes {direction(file.source_language, file.target_language)}. It has "
        f"sources in {sources}{targets and f' and translations into {targets}'}. Check the languages.",
    )
