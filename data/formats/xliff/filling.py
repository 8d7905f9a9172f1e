"""Translating an XLIFF file: filling the segments that wait for a translation, and changing nothing else."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from uuid import NAMESPACE_OID, uuid5

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.xliff.inline import has_letters
from topicbtg.data.formats.xliff.notes import note_edits
from topicbtg.data.formats.xliff.states import State, state_1, state_2, tool_edits
from topicbtg.data.formats.xliff.structure import XliffSegment, XliffUnit, files_of, source_of, units_of
from topicbtg.data.formats.xml_tree import Edit, Element, Tree, escape, renamed, tags_beside, with_attributes
from topicbtg.data.markup.messages import message_template
from topicbtg.data.markup.passages import Engine, fill_reviewed
from topicbtg.data.markup.review import Review, worst

_CODE_ID = re.compile(r"""(<[^<>]*?\s(id|startRef)\s*=\s*["'])([^"']*)""")
_TRADOS_LOCK = re.compile(r"""(<[^<>]*?\sxid=["'])(lockTU_[^"']*)""")


@dataclass
class _Job:
    """A segment to fill, and then its translation as XML."""

    unit: XliffUnit
    segment: XliffSegment
    document: str
    text: str = ""
    review: Review | None = None


def translate(file: InputFile, tree: Tree, engine: Engine) -> str:
    """Returns the file with its waiting segments filled and marked for review. Each <file> is a document."""
    jobs: list[_Job] = []
    edits: list[Edit] = []
    for number, (part, languages) in enumerate(files_of(file, tree, either_way=False)):
        waiting = [
            _Job(unit, segment, str(number))
            for unit in units_of(file, tree, part)
            for segment in _waiting_segments(file, unit)
        ]
        jobs += waiting
        if waiting and not languages[1] and not tree.root.get("srclang"):
            edits += _declared(tree, part, "target-language", file.target_language)
    if jobs and tree.root.get("srclang") and not tree.root.get("trglang"):
        edits += _declared(tree, tree.root, "trgLang", file.target_language)

    jobs = _translate(file, jobs, engine, pinned=False)
    # Pinning codes cuts the sentence at each, so it is kept for the translations that moved one.
    moved = [job for job in jobs if not job.segment.source.is_in_order(job.text)]
    _translate(file, moved, engine, pinned=True)
    if b"\r\n" in tree.content:
        for job in jobs:
            job.text = re.sub(r"\r?\n", "\r\n", job.text)

    edits += _copy_locked_content(tree, jobs)
    for _, run in groupby(jobs, lambda job: job.unit.element.start):
        edits += _unit_edits(tree, list(run))
    return tree.edited(edits)


def _waiting_segments(file: InputFile, unit: XliffUnit) -> list[XliffSegment]:
    """Returns the segments to fill, and counts the others that hold words."""
    waiting = []
    is_begun = any(each.target.words and each.target_element is not each.element for each in unit.segments)
    for segment in unit.segments:
        reason = _reason_to_leave(unit, segment, is_begun)
        if reason and has_letters(segment.source.text):
            file.skipped[reason] += 1
        elif not reason and segment.source.items:
            waiting.append(segment)
            if segment.source.has_subflow:
                file.skipped["with text inside an inline code, which was copied"] += 1
    return waiting


def _reason_to_leave(unit: XliffUnit, segment: XliffSegment, is_begun: bool) -> str:
    source, target, state = segment.source, segment.target, segment.state
    if segment.is_locked:
        return "locked"
    if not unit.is_translatable and not source.has_translatable_words:
        return 'marked translate="no"'
    is_copy = target.words == source.words
    if target.has_edits and state is not State.CONFIRMED:
        return "with a tracked change or a comment in the target"
    # Some tools start a target with the source's codes alone.
    if not target.words and not (is_copy and target.has_placeholders):
        if state is State.CONFIRMED:
            return "confirmed with an empty target"
        if segment.is_marker and segment.target_element is None and is_begun:
            return "missing from a target that has other segments"
        return ""
    if state is State.NEW and is_copy:
        return ""
    if state is State.TRANSLATED and is_copy:
        return "with a copy of the source that is not marked as new"
    return "already drafted" if state in (State.NEW, State.DRAFT) else "already translated"


def _declared(tree: Tree, element: Element, attribute: str, language: str) -> Iterator[Edit]:
    if language:
        tag = with_attributes(tree.start_tag(element), {attribute: language.replace("_", "-")})
        yield element.start, element.inner_start, tag


def _translate(file: InputFile, jobs: Sequence[_Job], engine: Engine, pinned: bool) -> list[_Job]:
    """Gives the jobs their text and review. Returns them without those that the message layer has refused."""
    accepted, templates = [], []
    for job in jobs:
        refusals: Counter[str] = Counter()
        template = message_template(
            job.segment.source.tokens(pinned),
            escape,
            language=file.target_language,
            context=job.unit.context,
            document=job.document,
            is_message=job.unit.is_message,
            skipped=refusals,
        )
        file.skipped.update(refusals)
        if not refusals:
            accepted.append(job)
            templates.append(template)
    filled = fill_reviewed(
        templates, engine, lambda number, text: pinned or accepted[number].segment.source.is_in_order(text)
    )
    for job, (text, review) in zip(accepted, filled, strict=True):
        job.text, job.review = text, review
    return accepted


def _copy_locked_content(tree: Tree, jobs: Sequence[_Job]) -> list[Edit]:
    """Gives each target its own copy of the units that hold locked text, as Trados does, and points it there."""
    locked = [job for job in jobs if "lockTU_" in job.text]
    units = {unit.get("id"): unit for unit in tree.root.find("trans-unit")} if locked else {}
    edits: list[Edit] = []

    def copied(reference: re.Match[str]) -> str:
        if (unit := units.get(reference[2])) is None:
            return reference[0]
        name = f"lockTU_{uuid5(NAMESPACE_OID, f'{reference[2]} {len(units)} {len(edits)}')}"
        tag = unit.start, unit.inner_start, with_attributes(tree.start_tag(unit), {"id": name})
        edits.append((unit.end, unit.end, tree.space_before(unit) + tree.edited([tag], unit)))
        return reference[1] + name

    for job in locked:
        job.text = _TRADOS_LOCK.sub(copied, job.text)
    return edits


def _unit_edits(tree: Tree, jobs: Sequence[_Job]) -> Iterator[Edit]:
    unit = jobs[0].unit
    reviews = {job.segment.name: job.review for job in jobs if job.review}
    review = worst(list(reviews.values())) if reviews else None
    if unit.element.name == "unit":
        for job in jobs:
            holder = job.segment.element
            yield (
                holder.start,
                holder.inner_start,
                with_attributes(tree.start_tag(holder), state_2(job.review)),
            )
            yield _target(tree, holder, _with_unique_ids(job.text), {})
    else:
        content = _with_markers(tree, jobs) if jobs[0].segment.is_marker else jobs[0].text
        yield _target(tree, unit.element, content, state_1(review))
        # Only Trados has a state for each segment of a unit.
        for job in jobs if unit.tool.name == "trados" else jobs[:1]:
            yield from tool_edits(tree, unit.tool, unit.element, job.segment.element, job.review)
    yield from note_edits(tree, unit.element, reviews)


def _target(tree: Tree, holder: Element, content: str, attributes: dict[str, str | None]) -> Edit:
    """Replaces the content of a unit's or a segment's <target>, or adds one after the source."""
    source, target = source_of(holder), holder.first("target")
    assert source
    if target:
        opening, closing = renamed(tree.start_tag(target), "target")
        opening = with_attributes(opening, attributes) if attributes else opening
        return target.start, target.end, opening + content + closing
    opening, closing = tags_beside(
        tree, source, "target", {"xml:space": source.get("space") or None, **attributes}
    )
    return source.end, source.end, tree.space_before(source) + opening + content + closing


def _with_markers(tree: Tree, jobs: Sequence[_Job]) -> str:
    """Returns the content of a segmented target: the old one with segments filled, or one shaped like the source."""
    unit = jobs[0].unit
    texts = {job.segment.element.start: job.text for job in jobs}
    is_in_place = all(job.segment.target_element not in (None, job.segment.element) for job in jobs)
    frame = unit.element.first("target") if is_in_place else source_of(unit.element)
    assert frame
    edits: list[Edit] = []
    for segment in unit.segments:
        marker = segment.target_element if is_in_place else segment.element
        text = texts.get(segment.element.start)
        if text is None and not is_in_place:
            old = segment.target_element
            text = tree.between(old.inner_start, old.inner_end) if old else ""
        if marker and text is not None:
            edits.append((marker.start, marker.end, text.join(renamed(tree.start_tag(marker), "mrk"))))
    whole = tree.edited(edits, frame)
    return whole[len(tree.start_tag(frame)) : whole.rindex("</")]


def _with_unique_ids(content: str) -> str:
    """Renames codes that a new plural branch repeats, since version 2 wants each id once in a target."""
    seen: Counter[tuple[str, str]] = Counter()

    def unique(found: re.Match[str]) -> str:
        seen[found[2], found[3]] += 1
        count = seen[found[2], found[3]]
        return found[0] if count == 1 else f"{found[0]}.copy{count}"

    return _CODE_ID.sub(unique, content)
