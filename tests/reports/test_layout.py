"""The reports in headless Chromium: on a phone in dark mode, and on a desk."""

import pytest

from support.browser import Page, chromium
from support.commands import lines_of
from support.corpora import write_lines

SMALLEST_WORD = """return Math.min(...Array.from(document.querySelectorAll("details[open] .pair text"))
    .filter((each) => each.checkVisibility())
    .map((each) => parseFloat(getComputedStyle(each).fontSize) * each.getScreenCTM().a))"""
OVERFLOWING = """return Array.from(document.querySelectorAll(arguments[0]))
    .filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.textContent)"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def screens(browser, path):
    for width, is_dark in ((390, True), (1200, False)):
        page = Page(browser, path.as_uri(), width, is_dark=is_dark)
        assert page.is_dark() == is_dark and not page.scrolls_sideways()
        yield page


def test_a_long_explanation_wraps_its_trees_and_can_be_navigated(
    browser, cli, sample, sample_model, tmp_path
):
    lines = lines_of(sample.test.source)
    long = "".join(line.rstrip("。！？") for line in lines[:10])
    source = write_lines(tmp_path / "a.zh", [long, *(lines * 100)[:99]])
    cli("explain", source, model=sample_model, html=tmp_path / "page.html").ok()
    for page in screens(browser, tmp_path / "page.html"):
        assert page.all("#line-1 .node") and page.run(SMALLEST_WORD) >= 12
        assert page.run(OVERFLOWING, "[open] :is(.sentence, .phrases td, .sides .scroll), .prose td") == []
        page.one("nav [href='#lines']").click()
        page.one(".jumps [href='#line-90']").click()
        assert page.is_in_view(page.one("#line-90 .sentence")) and page.is_in_view(page.one("nav a"))


def test_a_comparison_shows_all_its_scores(browser, cli, sample, tmp_path):
    reference = lines_of(sample.test.target)
    outputs = [
        write_lines(tmp_path / f"system-{cut}.en", [line[cut:] for line in reference]) for cut in (9, 6, 3)
    ]
    files = {"reference": sample.test.target, "source": sample.test.source, "docs": sample.test.docs}
    cli("evaluate", *outputs, **files, samples=20, html=tmp_path / "page.html").ok()
    for page in screens(browser, tmp_path / "page.html"):
        assert page.is_in_view(page.one(".conclusion"))
        assert page.run(OVERFLOWING, ":is(#scores, #pairs, #lines-2) .scroll") == []
