"""A program's message as a template to fill, whatever file it came from."""

from collections.abc import Iterable
from dataclasses import replace

from topicbtg.data.markup.passages import Escape, Passage, Template, escaping
from topicbtg.data.markup.tags import Token, message_tokens, template


def message_template(
    tokens: Iterable[Token],
    escape: Escape = str,
    *,
    language: str = "",
    context: str = "",
    document: str | None = None,
    is_message: bool = True,
) -> Template:
    """The template of a message, given as its unescaped strings and the format's own marks, tags and walls.

    `language` is the target's, for its plural categories.
    """
    found = (
        each
        for token in tokens
        for each in (message_tokens(token, escape) if isinstance(token, str) else [token])
    )
    return [
        replace(part, segment=replace(part.segment, context=context, is_message=is_message))
        if isinstance(part, Passage)
        else part
        for part in template(found, escaping(escape), document)
    ]
