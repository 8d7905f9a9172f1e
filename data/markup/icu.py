"""Messages that choose among texts: ICU's plural, selectordinal and select, and Java's choice.

`parse` keeps every character of the syntax, so that a message can be written back with only its texts changed.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import field, replace
from itertools import accumulate

from topicbtg.data.files.limits import LONGEST_LINE
from topicbtg.data.markup.plurals import CATEGORIES, categories_of, source_category
from topicbtg.data.records import record

_HAS_BRANCHES = re.compile(r"\{\s*+[^\s{},]{1,200}+\s*+,\s*+(?:plural|selectordinal|select)\s*+,")
_JAVA_CHOICE = re.compile(r"(\{(\d{1,2}) ?, ?choice ?,)((?:[^{}]|\{[^{}]{0,64}\}){1,2000}+)\}")
_JAVA_BRANCH = re.compile(r"(\|?[^#<≤|]{1,32}[#<≤])((?:[^{|]|\{[^{}]*+\})*+)")
_INTERPOLATION = re.compile(r"\{\{[^{}]{1,200}\}\}")


class InvalidMessageError(ValueError):
    """The message starts a plural or a select that it does not complete, or nests too many plurals."""


@record
class Argument:
    """A placeholder without branches, such as `{name}`, `{size, number}` or `#`."""

    written: str
    name: str


@record
class Branch:
    before: str
    selector: str
    opening: str
    nodes: "Sequence[Node]"
    closing: str = "}"
    sample: str | None = None
    """A number that takes this branch."""


@record
class Choice:
    name: str
    kind: str
    opening: str
    branches: Sequence[Branch]
    closing: str
    offset: int = 0


Node = str | Argument | Choice


@record
class Parsed:
    nodes: Sequence[Node] = field(default_factory=list)
    quotes: bool = False
    """Whether an apostrophe before a brace starts a quotation. It does in ICU, but not in Angular."""


def parse(text: str) -> Parsed | None:
    """The message's texts, arguments and choices. None for a message that makes no choice."""
    if not _HAS_BRANCHES.search(text):
        return Parsed(list(_java_nodes(text))) if _JAVA_CHOICE.search(text) else None
    from pyicumessageformat import Parser

    def masked(found: re.Match[str]) -> str:
        return "x" * len(found[0])

    # Angular and its relatives quote nothing, and may write {{name}} in a branch.
    unquoted = text.replace("'", "x")
    readings = [unquoted, _INTERPOLATION.sub(masked, unquoted)]
    if not re.search(r"\{\s*VAR_(?:PLURAL|SELECT)", text):
        readings.insert(0, text)
    for reading in readings:
        found: list[dict[str, str]] = []
        try:
            Parser({"require_other": False}).parse(reading, found)
        except SyntaxError:
            continue
        ends = accumulate(len(token["text"]) for token in found)
        tokens = deque(
            (token["type"], text[end - len(token["text"]) : end])
            for token, end in zip(found, ends, strict=True)
        )
        if "".join(written for _, written in tokens) == text:
            nodes = list(_nodes(tokens, ""))
            if _largest_size(nodes) > LONGEST_LINE:
                break
            return Parsed(nodes, reading is readings[0] and len(readings) == 3)
    raise InvalidMessageError(text)


def _largest_size(nodes: Sequence[Node]) -> int:
    """About how long the text can become. Nested plurals multiply, as `other` is copied for each category."""

    def size(choice: Choice, branch: Branch) -> int:
        is_copied = choice.kind != "select" and branch.selector == "other"
        return (len(CATEGORIES) if is_copied else 1) * (len(choice.opening) + _largest_size(branch.nodes))

    return sum(
        sum(size(node, branch) for branch in node.branches) if isinstance(node, Choice) else len(str(node))
        for node in nodes
    )


def _nodes(tokens: deque[tuple[str, str]], counted: str) -> Iterator[Node]:
    """Takes tokens up to the brace that closes a branch. `counted` is the argument that `#` stands for."""
    while tokens and tokens[0] != ("syntax", "}"):
        kind, written = tokens.popleft()
        if kind == "text":
            yield written
        elif kind == "hash":
            yield Argument(written, counted)
        else:
            yield _argument(tokens)


def _argument(tokens: deque[tuple[str, str]]) -> Argument | Choice:
    """Takes the tokens after an opening brace, up to and with its partner."""
    head = [("syntax", "{")]
    while tokens[0][0] != "selector" and tokens[0] != ("syntax", "}"):
        head.append(tokens.popleft())
    fields = dict(head)
    if tokens[0][0] != "selector":
        return Argument("".join(written for _, written in [*head, tokens.popleft()]), fields["name"])
    space, branches = head.pop()[1] if head[-1][0] == "space" else "", []
    while tokens[0][0] == "selector":
        selector, opening = tokens.popleft()[1], _space(tokens) + tokens.popleft()[1]
        nodes = list(_nodes(tokens, fields["name"]))
        branches.append(Branch(space, selector, opening, nodes, tokens.popleft()[1]))
        space = _space(tokens)
    opening, closing = "".join(written for _, written in head), space + tokens.popleft()[1]
    return Choice(fields["name"], fields["type"], opening, branches, closing, int(fields.get("number", 0)))


def _space(tokens: deque[tuple[str, str]]) -> str:
    return tokens.popleft()[1] if tokens[0][0] == "space" else ""


def _java_nodes(text: str) -> Iterator[Node]:
    done = 0
    for found in _JAVA_CHOICE.finditer(text):
        yield text[done : found.start()]
        done, limits = found.end(), _JAVA_BRANCH.findall(found[3])
        if "".join(map("".join, limits)) == found[3]:
            branches = [Branch("", limit, "", [inside], "") for limit, inside in limits]
            yield Choice(found[2], "choice", found[1], branches, "}")
        else:
            yield Argument(found[0], found[2])
    yield text[done:]


def for_language(choice: Choice, language: str) -> Choice:
    """The choice with a branch for each plural category of the language, each from the source's nearest one."""
    by_selector = {branch.selector: branch for branch in choice.branches}
    is_plural = choice.kind in ("plural", "selectordinal") and "other" in by_selector
    categories = categories_of(language, choice.kind == "selectordinal") if is_plural else {}
    if not categories:
        return choice
    exact = [branch for branch in choice.branches if re.fullmatch(r"=?\d{1,9}", branch.selector)]
    taken = {int(branch.selector.lstrip("=")) - choice.offset for branch in exact}
    has_count = {selector: _shows(branch.nodes, choice.name) for selector, branch in by_selector.items()}
    branches = {branch.selector: branch for branch in exact}
    for category, numbers in categories.items():
        free = [number for number in numbers if number not in taken]
        if not free and category not in by_selector:
            continue
        source = source_category(category, free or numbers, has_count)
        if category == "one" and source != category and category in by_selector and 1 in free:
            # The wording without a number still serves for exactly one.
            selector = f"={1 + choice.offset}"
            branches[selector] = replace(by_selector[category], selector=selector)
        branches[category] = replace(by_selector[source], selector=category, sample=str(numbers[0]))
    order = by_selector if by_selector.keys() == branches.keys() else branches
    spaces = [branch.before for branch in choice.branches]
    spaces += [spaces[-1] or " "] * len(order)
    spaced = [
        replace(branches[selector], before=space) for selector, space in zip(order, spaces, strict=False)
    ]
    return replace(choice, branches=spaced)


def _shows(nodes: Sequence[Node], name: str) -> bool:
    """Whether the text holds the argument's value, or an interpolation that may be its value."""
    return any(
        bool(re.search(r"\{\{|[\U000f0000-\U0010ffff]", node))
        if isinstance(node, str)
        else node.name == name
        if isinstance(node, Argument)
        else any(_shows(branch.nodes, name) for branch in node.branches)
        for node in nodes
    )
