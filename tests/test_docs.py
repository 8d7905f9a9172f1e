"""Every Python example in the manual runs."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if EXAMPLE.search(page.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, sample, sample_model, tmp_path, monkeypatch, capsys):
    """They find the sample's files, its `model`, and two systems' outputs."""
    shutil.copytree(sample.train.source.parent, tmp_path, dirs_exist_ok=True)
    shutil.copytree(sample_model, tmp_path / "model")
    for name in ("baseline.en", "topics.en"):
        shutil.copy(sample.test.target, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for example in EXAMPLE.finditer(text):
        # The blank lines make a traceback point into the page.
        exec(compile("\n" * text.count("\n", 0, example.start(1)) + example[1], page, "exec"), names)
        assert bool(capsys.readouterr().out) == ("print(" in example[1])


def test_the_api_page_is_among_them():
    assert ROOT / "docs" / "api.md" in PAGES
