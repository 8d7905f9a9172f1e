"""The report's sections as plain text, and as one HTML page that loads nothing."""

import textwrap
from collections.abc import Sequence
from html import escape

from topicbtg.experiment.plots import svg
from topicbtg.experiment.sections import Section
from topicbtg.reports.text import aligned, columns

_TEXT_WIDTH = 110
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white; max-width: 74rem;
  margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2.5rem 0 0.3rem; font-size: 1.2rem }
p { max-width: 50rem; color: #444; margin: 0.3rem 0 0.8rem }
nav ol { columns: 24rem }
.table { overflow-x: auto }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 0.25rem 0.6rem; text-align: left; border-bottom: 1px solid #e3e3e3 }
th { border-bottom-color: #555; vertical-align: bottom }
td { white-space: nowrap }
svg { display: block; max-width: 760px; margin-top: 1rem; font-size: 12px }
"""


def as_text(title: str, sections: Sequence[Section]) -> str:
    lines = [title, "=" * columns(title)]
    for section in sections:
        lines += ["", section.title, "-" * columns(section.title)]
        lines += [line for note in section.note.splitlines() for line in textwrap.wrap(note, _TEXT_WIDTH)]
        if section.rows:
            lines += [""] * bool(section.note) + aligned([section.header, *section.rows])
    return "\n".join(lines) + "\n"


def as_html(title: str, sections: Sequence[Section]) -> str:
    links = "".join(f'<li><a href="#s{n}">{escape(each.title)}</a></li>' for n, each in enumerate(sections))
    page = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head>",
        f"<body><h1>{escape(title)}</h1><nav><ol>{links}</ol></nav>",
    ]
    for number, section in enumerate(sections):
        page.append(f'<h2 id="s{number}">{escape(section.title)}</h2>')
        page += [f"<p>{escape(note)}</p>" for note in section.note.splitlines()]
        if section.rows:
            rows = [_html_row("th", section.header), *(_html_row("td", row) for row in section.rows)]
            page += ['<div class="table"><table>', *rows, "</table></div>"]
        if section.plot:
            page.append(svg(section.plot, section.title))
    return "\n".join([*page, "</body></html>\n"])


def _html_row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
