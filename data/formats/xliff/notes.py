"""Writing the review of a unit's new translations as <note> elements."""

from collections.abc import Iterator, Mapping

from topicbtg.data.formats.xliff.states import OUR_NAME
from topicbtg.data.formats.xliff.structure import source_of
from topicbtg.data.formats.xml_tree import Edit, Element, Tree, escape, tags_beside
from topicbtg.data.markup.review import NOTE_PREFIX, Review


def note_edits(tree: Tree, unit: Element, reviews: Mapping[str, Review]) -> Iterator[Edit]:
    """Adds a note for each line of the reviews, which come by segment name, and removes our older ones."""
    if not reviews:
        return
    lines = [line + _label(name) for name, review in reviews.items() for line in review.notes()]
    is_version_2 = unit.name == "unit"
    holder = unit.first("notes") if is_version_2 else unit
    old_notes = holder.elements("note") if holder else []
    labels = tuple(map(_label, reviews))
    ours = [
        note for note in old_notes if note.text().startswith(NOTE_PREFIX) and note.text().endswith(labels)
    ]
    # The schema allows no empty <notes>.
    is_emptied = is_version_2 and ours and len(ours) == len(old_notes) and not lines
    for each in [holder] if holder and is_emptied else ours:
        yield each.start - len(tree.space_before(each)), each.end, ""

    if not lines:
        return
    opening, closing = tags_beside(tree, unit, "note", {"category" if is_version_2 else "from": OUR_NAME})
    notes = [opening + escape(line) + closing for line in lines]
    if old_notes or not is_version_2:
        # Some tools show only a unit's first note, which should stay the developer's.
        last = old_notes[-1] if old_notes else unit.first("target") or source_of(unit)
        assert last
        yield last.end, last.end, "".join(tree.space_before(last) + note for note in notes)
        return
    # The schema wants <notes> after any extensions, and before the original data and the segments.
    following = holder or unit.elements("originaldata", "segment", "ignorable")[0]
    space = tree.space_before(following)
    opening, closing = tags_beside(tree, unit, "notes", {})
    block = opening + "".join((space and space + "  ") + note for note in notes) + space + closing
    yield (holder.start, holder.end, block) if holder else (following.start, following.start, block + space)


def _label(segment_name: str) -> str:
    return f" (segment {segment_name})" if segment_name else ""
