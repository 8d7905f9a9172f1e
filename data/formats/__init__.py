"""File formats: which there are, and which one a file is in.

A format is a module of this package with one or both of

    read(file: InputFile) -> Iterable[Unit]                    its text, for training, tuning and scoring
    translate(file: InputFile, engine: Engine) -> str          the same file, translated; bytes if it is binary

Both count in `file.skipped` each segment that they leave out. A module is imported only when a file needs
it, so plain text waits for no parser. `parallel.read_pairs` reads any bilingual file.
"""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from topicbtg.data.errors import InputError
from topicbtg.data.formats.refusals import refusal

TEXT = "text"
COMPRESSED = (".gz", ".xz", ".bz2")
LOCALE_FORMATS = ("json", "yaml")

# name: (module, extensions)
_FORMATS = {
    TEXT: ("plain", "txt"),
    "tsv": ("tables.delimited", "tsv tab"),
    "csv": ("tables.delimited", "csv"),
    "jsonl": ("tables.json_lines", "jsonl ndjson"),
    "sgml": ("campaigns.sgml", "sgm sgml"),
    "xml": ("any_xml", "xml"),
    "tmx": ("any_xml", "tmx"),
    "xliff": ("any_xml", "xlf xliff sdlxliff mqxliff mxliff"),
    "po": ("po.messages", "po pot"),
    "json": ("locales.json_file", "json jsonc arb"),
    "yaml": ("locales.yaml_file", "yaml yml"),
    "html": ("html.page", "html htm xhtml"),
    "markdown": ("markdown.blocks", "md markdown"),
    "mdx": ("markdown.blocks", "mdx"),
    "docx": ("word.document", "docx docm dotx dotm"),
    "srt": ("subtitles.srt", "srt"),
    "vtt": ("subtitles.webvtt", "vtt"),
}
FORMATS = tuple(_FORMATS)
_BY_EXTENSION = {extension: name for name, (_, known) in _FORMATS.items() for extension in known.split()}


class UnsupportedError(InputError):
    """The file may be sound, but its format does not serve this command."""


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def format_of(path: Path | None, named: str | None = None) -> str:
    """The format that `--format` names, else that of the extension.

    A well-known extension that no format reads is refused. Any other is plain text.
    """
    if named is None:
        extension = uncompressed(path).suffix[1:].lower() if path else ""
        if path and (message := refusal(path, extension)) and not path.is_dir():
            raise UnsupportedError(message)
        return _BY_EXTENSION.get(extension, TEXT)
    name = named.strip().lower().removeprefix(".")
    name = _BY_EXTENSION.get(name, name)
    if name not in _FORMATS:
        raise InputError(f"There is no --format {named!r}. Choose from {', '.join(FORMATS)}.")
    return name


def module_of(format: str) -> ModuleType:
    return import_module(f"{__name__}.{_FORMATS[format][0]}")
