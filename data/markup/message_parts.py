"""Cuts a message and its translation into the parts that `messages` hands the translator, to learn from them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from topicbtg.data.markup import icu
from topicbtg.data.markup.layout import Cell, cells
from topicbtg.data.markup.placeholders import Syntax
from topicbtg.data.markup.plurals import Count

Pair = tuple[str, str]


def cell_pairs(source: str, target: str) -> list[Pair]:
    """The rows of a usage text, or the paragraphs of a message. Empty unless both sides have equally many."""
    if "\n" not in source.strip() and "  " not in source and "\t" not in source:
        return []
    sources, targets = (
        [cell.text for cell in cells(text) if isinstance(cell, Cell)] for text in (source, target)
    )
    if len(sources) != len(targets) or [each.split() for each in sources] == [source.split()]:
        return []
    return list(zip(sources, targets, strict=True))


def with_sample(source: str, target: str, count: Count, syntax: Syntax) -> Pair | None:
    """The pair with a number in place of its count. None if the count cannot be found in the target."""
    sources, targets = (list(re.finditer(syntax.placeholder, text)) for text in (source, target))
    own = sources[count.index]
    alike, matching = ([each for each in found if each[0] == own[0]] for found in (sources, targets))
    if len(alike) != len(matching):
        return None
    partner = matching[alike.index(own)]
    return (
        source[: own.start()] + count.sample + source[own.end() :],
        target[: partner.start()] + count.sample + target[partner.end() :],
    )


def branch_pairs(source: str, target: str, language: str) -> list[Pair] | None:
    """The texts of an ICU message, branch by branch, without its keywords. None if it makes no choice."""
    if "{" not in source or "{" not in target:
        return None
    with suppress(icu.InvalidMessageError):
        parsed, translated = icu.parse(source), icu.parse(target)
        if parsed and translated:
            return list(_paired(parsed.nodes, translated.nodes, language, {}))
    return None


def _paired(
    source: Sequence[icu.Node], target: Sequence[icu.Node], language: str, samples: Mapping[str, str]
) -> Iterator[Pair]:
    if any(isinstance(node, str) and any(map(str.isalpha, node)) for node in source):
        yield _shown(source, samples), _shown(target, samples)
    partners = [node for node in target if isinstance(node, icu.Choice)]
    for choice in (node for node in source if isinstance(node, icu.Choice)):
        partner = next((each for each in partners if each.name == choice.name), None)
        if partner is None:
            continue
        partners.remove(partner)
        translations = {branch.selector: branch.nodes for branch in partner.branches}
        for branch in icu.for_language(choice, language).branches:
            if branch.selector in translations:
                shown = {**samples, choice.name: branch.sample} if branch.sample else samples
                yield from _paired(branch.nodes, translations[branch.selector], language, shown)


def _shown(nodes: Sequence[icu.Node], samples: Mapping[str, str]) -> str:
    def shown(node: icu.Node) -> str:
        if isinstance(node, str):
            return node.replace("''", "'")
        return samples.get(node.name, node.written) if isinstance(node, icu.Argument) else f"{{{node.name}}}"

    return "".join(map(shown, nodes)).strip()
