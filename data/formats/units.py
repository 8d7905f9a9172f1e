"""The unit that every format's reader yields: a segment with its translations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from topicbtg.data.markup.plurals import Count


@dataclass(frozen=True, slots=True)
class Unit:
    """One segment in all the versions that a file has of it, as text without tags."""

    source: str | None = None
    references: Mapping[str, str] = field(default_factory=dict)
    """Finished translations, by translator."""
    outputs: Mapping[str, str] = field(default_factory=dict)
    """A system's or unreviewed translations, by system. They are scored and never learnt from."""
    document: str | None = None
    key: str | None = None
    """Identifies the segment across files, in words that an error can quote, such as `the key 'menu.open'`."""
    language: str = ""
    """The language of its translations, if the file declares one."""
    context: str = ""
    """What tells equal sources apart in a memory, such as a `msgctxt` or a resource's key."""
    parts: tuple[tuple[str, str], ...] = ()
    """Pairs to learn from in place of the whole, such as the rows of a usage text. They are never scored."""
    count: "Count | None" = None
    """Makes its source one form of a plural, which is also learnt with a number of that form."""
    is_resource: bool = False
    """Whether it comes from a locale file, whose translation may lack its key."""
    forms: tuple[tuple[str, str, int], ...] = ()
    """For a memory alone: the source, the translation and the first number of plural forms that need telling apart."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles several times as fast as a dataclass does by itself, which counts when a corpus is spooled."""
        versions = self.source, self.references, self.outputs
        of_messages = self.context, self.parts, self.count, self.is_resource, self.forms
        return Unit, (*versions, self.document, self.key, self.language, *of_messages)

    def reversed(self) -> Self:
        references = {} if self.source is None else {"": self.source}
        source = next(iter(self.references.values()), None)
        parts = tuple((second, first) for first, second in self.parts)
        return replace(
            self, source=source, references=references, outputs={}, language="", parts=parts, forms=()
        )


def parts_of(unit: Unit, target: str, language: str) -> Sequence[tuple[str, str]]:
    """The pairs to learn in place of the unit's source and this translation. Empty for all but a few messages."""
    if not unit.source or not target or not (unit.count or "{" in unit.source):
        return unit.parts
    from topicbtg.data.markup.message_parts import branch_pairs, with_sample
    from topicbtg.data.markup.placeholders import ANY

    if unit.count and (numbered := with_sample(unit.source, target, unit.count, ANY)):
        return (unit.source, target), numbered
    return branch_pairs(unit.source, target, language) or unit.parts


def unnamed(text: str) -> dict[str, str]:
    """A text as the only translation of a unit, or no translation if it is blank."""
    return {"": text} if text.strip() else {}


def one_line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, text.splitlines())))
