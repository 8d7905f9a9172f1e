"""Well-known formats that topicbtg does not read, each with the usual way to get a file that it does.

An extension that is also a language code, such as `.pl` or `.cs`, is left out, for corpora are named that way.
The exception is `.ts`, which is far more often Qt's than Tsonga's.
"""

from pathlib import Path

_OKAPI = "Convert it to XLIFF with Okapi: `tikal -x {name}`."
_XCODE = "Export XLIFF from Xcode: `xcodebuild -exportLocalizations`."
_TO_WORD = "Convert it to Word's format: `soffice --convert-to docx {name}`."


def _to_po(program: str) -> str:
    return f"Convert it to PO with the Translate Toolkit: `{program} {{name}}`."


def _po4a(module: str) -> str:
    return f"Convert it to PO with po4a: `po4a-updatepo -f {module} -m {{name}} -p out.po`."


# extensions: (what it is, remedy)
_KINDS = {
    "properties": ("a Java properties file", _to_po("prop2po")),
    "strings stringsdict xcstrings storyboard xib plist": ("an Apple resource file", _XCODE),
    "ts": ("a Qt translation file, or TypeScript", "Convert Qt's to XLIFF: `lconvert {name} -o out.xlf`."),
    "qm": ("a compiled Qt translation", "Convert it to XLIFF: `lconvert {name} -o out.xlf`."),
    "mo gmo": ("a compiled gettext catalogue", "Convert it to PO: `msgunfmt {name}`."),
    "resx resw": ("a .NET resource file", _to_po("resx2po")),
    "rc": ("a Windows resource script", _to_po("rc2po")),
    "ini": ("an INI file", _to_po("ini2po")),
    "toml": ("a TOML file", _to_po("toml2po")),
    "ftl": ("a Fluent file", "Move its messages to PO or XLIFF with a tool that reads it, such as Weblate."),
    "dtd": ("a Mozilla DTD", _to_po("moz2po")),
    "php": ("a PHP file", _to_po("php2po")),
    "json5": ("a JSON5 file", "Convert it to JSON: `json5 {name}`."),
    "desktop": ("a desktop entry", "Extract its messages as PO: `xgettext {name}`."),
    "js mjs cjs jsx tsx vue svelte astro py rb java cpp hpp swift dart xaml ui glade": (
        "source code",
        "Extract its messages as PO with `xgettext`, or with your framework's extractor.",
    ),
    "aspx cshtml razor jsp erb ejs njk twig liquid jinja mustache handlebars": (
        "a page's template",
        "Add --format html, which keeps the tags of most template languages.",
    ),
    "qmd rmd mkd mdown mdoc": ("a kind of Markdown", "Add --format markdown."),
    "txlf": ("a kind of XLIFF", "Add --format xliff."),
    "resjson webmanifest": ("a kind of JSON", "Add --format json."),
    "doc odt fodt rtf wpd pages": ("a word processor's document", _TO_WORD),
    "xls xlsx xlsm xlsb xltx ods numbers": (
        "a spreadsheet",
        f"{_OKAPI} If it is a table of sources and translations, save it as CSV.",
    ),
    "ppt pptx pptm potx ppsx odp": ("a presentation", _OKAPI),
    "idml icml mif dita ditamap epub odg vsdx": ("a publishing file", _OKAPI),
    "indd": ("an InDesign document", "Export IDML from InDesign, and convert that with Okapi's `tikal -x`."),
    "pdf": ("a PDF document", f"{_OKAPI} The file that it was made from gives a better result."),
    "sdltm sdlppx sdlrpx ttx mqxlz xlz": (
        "a translation tool's own file",
        "Export TMX or XLIFF from that tool.",
    ),
    "tbx": ("a glossary", "Give it to translate as --glossary."),
    "rst": ("reStructuredText", "Extract PO with Sphinx: `sphinx-build -b gettext`."),
    "adoc asciidoc": ("an AsciiDoc page", _po4a("asciidoc")),
    "tex": ("a LaTeX document", _po4a("latex")),
    "texi texinfo": ("a Texinfo manual", _po4a("texinfo")),
    "pod": ("Perl's POD", _po4a("pod")),
    "ipynb": ("a notebook", "Convert it to Markdown: `jupytext --to md {name}`."),
    "ass ssa sbv smi scc": ("a subtitle file", "Convert it to SRT: `ffmpeg -i {name} out.srt`."),
    "ttml dfxp": (
        "a TTML subtitle file",
        "Convert it to SRT with ttconv: `tt convert -i {name} -o out.srt`.",
    ),
    "zip tar tgz 7z rar jar": ("an archive", "Unpack it, and give the folder."),
    "svg": ("a drawing", "Convert its text to PO: `itstool {name}`."),
    "css scss sass less map lock png jpg jpeg gif ico webp avif bmp tif tiff mp3 mp4 mkv webm wav ogg mov "
    "woff woff2 otf ttf eot wasm exe dll pyc sqlite": (
        "a picture, style sheet or other asset",
        "Check the path.",
    ),
}
_BY_EXTENSION = {extension: kind for known, kind in _KINDS.items() for extension in known.split()}


def refusal(path: Path, extension: str) -> str | None:
    """The message for a file with this extension, or None if it may be plain text."""
    if extension not in _BY_EXTENSION:
        return None
    kind, remedy = _BY_EXTENSION[extension]
    return (
        f"{path} is {kind} (.{extension}), which topicbtg does not read. {remedy.format(name=path.name)} "
        "If it is plain text, add --format text."
    )
