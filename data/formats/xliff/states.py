"""How far a segment's translation has come, in the standard's words and in each tool's: reading and setting it."""

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import Literal, NamedTuple

from topicbtg.data.formats.xml_tree import ATTRIBUTE, Edit, Element, Tree, with_attributes
from topicbtg.data.markup.review import CONFIRMED, Review

OUR_NAME = "topicbtg"


class State(Enum):
    NEW = auto()
    """Nobody has worked on the target, so a copy of the source there is only a stand-in."""
    DRAFT = auto()
    """Unconfirmed, rejected or waiting for review: never learnt from."""
    TRANSLATED = auto()
    """Taken as finished if there is a target. This is also the state of a segment that declares none."""
    CONFIRMED = auto()
    """Somebody vouched for the target, even if it is empty."""


ToolName = Literal["", "trados", "memoq", "phrase"]


class Tool(NamedTuple):
    name: ToolName
    """Empty if the unit has only the standard's states."""
    prefix: str = ""
    """Of the tool's attributes, as the file writes it, such as `mq:`."""
    definitions: Mapping[str, Element] = {}
    """Trados's <sdl:seg> elements, which hold the states of the unit's segments, by id."""


_NAMESPACES: dict[ToolName, str] = {"memoq": "MQXliff", "phrase": "memsource.com/mxlf"}
_STATE_ATTRIBUTES: dict[ToolName, str] = {"memoq": "status", "phrase": "confirmed"}
_TRADOS_CONFIRMED = ("Translated", "ApprovedTranslation", "ApprovedSignOff")
_NO = ("", "0", "false", "no")


def tool_of(tree: Tree, part: Element, unit: Element) -> Tool:
    """Finds the tool whose states a unit carries."""
    if unit.name == "unit":
        return Tool("")
    if held := unit.first("seg-defs"):
        return Tool("trados", "", {_trados_id(each.get("id")): each for each in held.elements("seg")})
    for name, namespace in _NAMESPACES.items():
        for holder in (unit, part, tree.root):
            if any(namespace in value for value in holder.attributes.values()):
                for attribute, value in ATTRIBUTE.findall(tree.start_tag(holder)):
                    is_declared = attribute.startswith("xmlns:") and namespace in value
                    # Both tools also export plain XLIFF that declares their namespace.
                    if is_declared and _STATE_ATTRIBUTES[name] in unit.attributes:
                        return Tool(name, attribute.removeprefix("xmlns:") + ":")
    return Tool("")


def state_of(tool: Tool, unit: Element, segment: Element) -> tuple[State, bool]:
    """Returns a segment's state and whether it is locked. A tool's own state overrules the standard's."""
    definition = _trados_definition(tool, segment)
    holders = (unit, segment, (unit if segment.name == "mrk" else segment).first("target"), definition)
    is_locked = any(each and each.get("locked").lower() not in _NO for each in holders)
    if definition:
        if definition.get("conf") in _TRADOS_CONFIRMED:
            return State.CONFIRMED, is_locked
        is_new = definition.get("conf") in ("", "Unspecified") or definition.get("origin") == "source"
        return State.NEW if is_new else State.DRAFT, is_locked
    if tool.name == "memoq":
        if unit.get("status").endswith(("Confirmed", "Proofread")):
            return State.CONFIRMED, is_locked
        return State.NEW if unit.get("status") == "NotStarted" else State.DRAFT, is_locked
    if tool.name == "phrase":
        # The value is the workflow level at which the segment was confirmed.
        if unit.get("confirmed").lower() not in _NO:
            return State.CONFIRMED, is_locked
        is_new = unit.get("trans-origin") in ("", "null") and unit.get("level-edited") != "true"
        return State.NEW if is_new else State.DRAFT, is_locked
    return _standard_state(unit, segment), is_locked


def _standard_state(unit: Element, segment: Element) -> State:
    holder = segment if segment.name == "segment" else unit.first("target")
    state, detail = (holder.get(name).lower() if holder else "" for name in ("state", "substate"))
    if unit.get("approved") == "yes" or state in ("final", "signed-off"):
        return State.CONFIRMED
    if state in ("new", "initial", "needs-translation"):
        return State.NEW
    if "needs-" in state + detail or (holder and holder.get("state-qualifier").startswith("rejected")):
        return State.DRAFT
    return State.CONFIRMED if state == "reviewed" else State.TRANSLATED


def _trados_definition(tool: Tool, segment: Element) -> Element | None:
    """Finds a segment's <sdl:seg>. A unit that is not cut into segments takes its first."""
    if segment.name != "mrk":
        return next(iter(tool.definitions.values()), None)
    return tool.definitions.get(_trados_id(segment.get("mid")))


def _trados_id(written: str) -> str:
    """Undoes the escape in a split segment's id, which is `3 a` in its <sdl:seg> and `3_x0020_a` in its marker."""
    return written.replace("_x0020_", " ")


def state_2(review: Review | None) -> dict[str, str | None]:
    """Returns the attributes that mark a <segment> of version 2 as a suggestion, or as confirmed."""
    return {"state": "translated", "subState": None if review is CONFIRMED else f"{OUR_NAME}:needs-review"}


def state_1(review: Review | None) -> dict[str, str | None]:
    """Returns the attributes that mark a <target> of version 1 as a suggestion, or as confirmed."""
    if review is CONFIRMED:
        return {"state": "translated", "state-qualifier": None}
    percent = _percent(review)
    qualifier = "mt-suggestion" if percent is None else "exact-match" if percent == 100 else "fuzzy-match"
    return {"state": "needs-review-translation", "state-qualifier": qualifier}


def tool_edits(
    tree: Tree, tool: Tool, unit: Element, segment: Element, review: Review | None
) -> Iterator[Edit]:
    """Sets a filled segment's state in the tool's own attributes, with its origin and match."""
    percent, is_confirmed = _percent(review), review is CONFIRMED
    origin, shown = ("mt", None) if percent is None else ("tm", str(percent))
    holder: Element | None = unit
    values: dict[str, str | None]
    if tool.name == "trados":
        holder = _trados_definition(tool, segment)
        values = {"conf": "Draft", "origin": origin, "origin-system": OUR_NAME, "percent": shown}
        values |= {"text-match": None, "struct-match": None} | (
            {"conf": "Translated"} if is_confirmed else {}
        )
    elif tool.name == "memoq":
        drafted = "MachineTranslated" if percent is None else "PreTranslated"
        values = {"status": "ManuallyConfirmed" if is_confirmed else drafted, "percent": shown}
    elif tool.name == "phrase":
        score = str((percent or 0) / 100)
        values = {
            "confirmed": str(int(is_confirmed)),
            "trans-origin": origin,
            "score": score,
            "gross-score": score,
        }
    else:
        return
    if holder:
        prefixed = {tool.prefix + name: value for name, value in values.items()}
        yield holder.start, holder.inner_start, with_attributes(tree.start_tag(holder), prefixed)


def _percent(review: Review | None) -> int | None:
    """Returns the match with the memory as the notes state it, or None for a machine translation."""
    return None if review is None or review.match is None else int(100 * review.match)
