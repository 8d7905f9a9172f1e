"""What all locale files have in common. A format finds the values and their places; this reads and replaces them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.units import Unit, unnamed
from topicbtg.data.markup.messages import message_template
from topicbtg.data.markup.passages import Engine, Escape, Template, fill
from topicbtg.data.markup.placeholders import ANY
from topicbtg.data.markup.plurals import Count, categories_of, count_index, source_category
from topicbtg.data.markup.segment import PROTECTED, Mark
from topicbtg.data.markup.tags import Token
from topicbtg.data.text.literals import is_literal

Edit = tuple[int, int, str]
"""A span of the file, and what takes its place."""

_SETTING = re.compile(
    r"ltr|rtl|#[0-9A-Fa-f]{3,8}|[a-z]{2}[-_][A-Z]{2}"
    r"|(?=.*(?:MM|[Yy]{2}|:mm))(?:(?:D+|d+|M+|Y+|y+|H+|h+|m+|s+|E+|Do|[aA])(?:[-./:, ]+|$))++"  # a date's pattern
)


@dataclass(frozen=True)
class Form:
    """Makes a value one form of a plural."""

    group: str
    """The key of the form for a category, once the category is added to its end."""
    category: str
    start: int
    """Where its entry starts, with its key."""
    entry: Callable[[str, str], str]
    """Writes an entry like it for another category and value, to stand before it."""
    is_ordinal: bool = False


@dataclass(frozen=True)
class Value:
    key: str
    tokens: Sequence[Token]
    start: int
    end: int
    write: Callable[[str], str]
    """Turns a filled template into what stands between `start` and `end`, such as a string in quotes."""
    escape: Escape = str
    form: Form | None = None

    @property
    def text(self) -> str:
        return "".join(each if isinstance(each, str) else getattr(each, "text", "") for each in self.tokens)

    @property
    def unchanged(self) -> str:
        """What its template gives if nothing is translated."""
        return "".join(
            self.escape(each)
            if isinstance(each, str)
            else each.payload
            if isinstance(each, Mark)
            else each.written
            for each in self.tokens
        )


@dataclass(frozen=True)
class _Task:
    """A value of the translated file."""

    key: str
    source: Value
    old: Value | None
    """The value that it replaces. None for a plural category that the file lacks."""
    sample: str | None = None


def is_text(file: InputFile, text: str) -> bool:
    """Whether a string is for people to read, unlike an address or a colour. Counts it as skipped if not."""
    is_code = _SETTING.fullmatch(text) or (" " not in text and is_literal(text) and not _has_label(text))
    if is_code or re.search("[\ud800-\udfff]", text):
        file.skipped["not text"] += 1
        return False
    return bool(text.strip())


def _has_label(text: str) -> bool:
    """Whether a string that looks like code holds words to translate, as `_Open`, `file(s)` and `{n}days` do."""
    return not re.search(r"[/@\\]|\w\.\w", text) or bool(re.search(r"[{%<]", text) and "://" not in text)


def units(file: InputFile, values: Sequence[Value]) -> Iterator[Unit]:
    """A unit for each value. The file does not say its language, so a value serves as source or as translation."""
    for task in _tasks(values, file.target_language):
        text, references = task.source.text, unnamed(task.old.text) if task.old else {}
        count = _count(text, task.sample)
        yield Unit(
            text, references, {}, "", f"the key {task.key!r}", "", task.key, (), count, is_resource=True
        )


def edits(file: InputFile, values: Sequence[Value], engine: Engine) -> list[Edit]:
    """What to change to translate the file. A value that comes back as it was keeps its spelling."""
    tasks = list(_tasks(values, file.target_language))
    changes: list[Edit] = []
    added: dict[int, str] = defaultdict(str)
    for task, text in zip(tasks, fill([_template(file, task) for task in tasks], engine), strict=True):
        if task.old is None:
            form = task.source.form
            assert form
            added[form.start] += form.entry(task.key.removeprefix(form.group), task.source.write(text))
        elif text != task.old.unchanged:
            changes.append((task.old.start, task.old.end, task.old.write(text)))
    return changes + [(start, start, text) for start, text in added.items()]


def edited(text: str, changes: Sequence[Edit]) -> str:
    parts: list[str] = []
    done = 0
    for start, end, new in sorted(changes):
        parts += text[done:start], new
        done = end
    return "".join([*parts, text[done:]])


def _tasks(values: Sequence[Value], language: str) -> Iterator[_Task]:
    """One for each value and, before a plural's `other`, one for each category that the language needs too."""
    groups: dict[str, dict[str, Value]] = defaultdict(dict)
    for value in values:
        if value.form:
            groups[value.form.group][value.form.category] = value
    for value in values:
        forms = groups[value.form.group] if value.form else {}
        if not value.form or not _is_plural(forms):
            yield _Task(value.key, value, value)
            continue
        categories = categories_of(language, value.form.is_ordinal)
        has_count = {name: _has_count(each) for name, each in forms.items()}
        sources = {name: source_category(name, numbers, has_count) for name, numbers in categories.items()}
        # Where singular and plural say it all, the text stays as a memory has it. Millions are left aside.
        usual = [name for name, numbers in categories.items() if numbers[0] < 1000]
        missing = [name for name in categories if name not in forms] if value.form.category == "other" else []
        for name in (*missing, value.form.category):
            source = sources.get(name, name)
            needs_number = name in usual and (len(usual) > 2 or [*map(sources.get, usual)].count(source) > 1)
            sample = str(categories[name][0]) if needs_number else None
            if name in missing:
                yield _Task(value.form.group + name, value, None, sample)
            else:
                yield _Task(value.key, forms[source] if source != name else value, value, sample)


def _is_plural(forms: dict[str, Value]) -> bool:
    """Whether these forms make a plural. A lone key such as `gender_other` does not."""
    return "other" in forms and (len(forms) > 1 or _has_count(forms["other"]))


def _has_count(value: Value) -> bool:
    return _count(value.text, "1") is not None


def _count(text: str, sample: str | None) -> Count | None:
    if sample is None:
        return None
    is_alone = len(re.findall(ANY.placeholder, text)) == 1
    index = 0 if is_alone else count_index(text, text, ANY)
    return None if index is None else Count(index, sample)


def _template(file: InputFile, task: _Task) -> Template:
    tokens = list(task.source.tokens)
    count = _count("".join(each for each in tokens if isinstance(each, str)), task.sample)
    spans = [each for each in tokens if isinstance(each, Mark) and each.kind == PROTECTED]
    if task.sample and not count and len(spans) == 1:
        tokens[tokens.index(spans[0])] = replace(spans[0], text=task.sample)
    return message_template(
        tokens,
        task.source.escape,
        language=file.target_language,
        context=task.key,
        count=count,
        skipped=file.skipped,
    )
