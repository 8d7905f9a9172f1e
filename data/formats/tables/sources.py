"""How the source text of a table's row is translated."""

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.markup.messages import message_template
from topicbtg.data.markup.passages import Template


def source_template(file: InputFile, text: str, document: str | None) -> Template:
    """The template of a cell, which may be prose or a message: placeholders, tags and all line breaks are kept."""
    return message_template(
        [text], language=file.target_language, document=document, is_message=False, skipped=file.skipped
    )
