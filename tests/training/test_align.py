"""`topicbtg align`."""

import re

import pytest

from support.commands import SAME_LINES, lines_of, resave
from support.corpora import QUICK, write_lines
from topicbtg.models.alignment.error_rate import GoldLinks

LANGUAGES = {"source_lang": "fr", "target_lang": "en", "threads": 1}


def test_the_links_are_those_of_training(cli, toy, toy_model, tmp_path):
    cli("export", model=toy_model, output=tmp_path).ok()
    changes = [f"{name}={value}" for name, value in QUICK.items() if name.startswith("alignment.")]
    assert cli(
        "align", source=toy["source"], target=toy["target"], set=changes, **LANGUAGES
    ).lines == lines_of(tmp_path / "corpus.links")


def test_every_line_gets_a_line_however_the_text_is_saved(cli, toy, tmp_path):
    pairs = [
        f"{source} ||| {target}"
        for source, target in zip(*map(lines_of, (toy["source"], toy["target"])), strict=True)
    ]
    expected = cli("align", source=toy["source"], target=toy["target"], **LANGUAGES).lines
    path = write_lines(
        tmp_path / "pairs", ["", *pairs[:5], "seul |||", *pairs[5:], "mot " * 1001 + "||| long"]
    )
    for form in list(SAME_LINES)[:3]:
        result = cli("align", resave(path, form, tmp_path), **LANGUAGES).ok()
        assert result.out.split("\n")[:-1] == ["", *expected[:5], "", *expected[5:], ""]
        assert "2 pairs with an empty side and 1 with over 1000 tokens" in result.notices


@pytest.mark.parametrize("gold", [["0-0 1-1 1p2", "0?1 1-0"], ["1-1 2-2 2P3", "1p2 2-1"]])
def test_the_error_rate_is_och_and_neys_whether_links_count_from_0_or_1(tmp_path, gold):
    links = GoldLinks.read(write_lines(tmp_path / "gold", gold), [(2, 3), (2, 2), (9, 9)], "utf-8")
    scores = links.score({(0, 0, 0), (0, 1, 2), (1, 1, 1), (1, 0, 0)})
    assert (scores.precision, scores.recall, scores.error_rate) == pytest.approx((2 / 4, 1 / 3, 1 - 3 / 7))


def test_the_first_lines_are_scored_against_gold_links(cli, toy, tmp_path):
    files = {"source": toy["source"], "target": toy["target"], "output": tmp_path / "links"} | LANGUAGES
    gold = ["0-0 1-1 2-2 3-3 4-5 5-4 6-6"] * 10
    result = cli("align", **files, gold=write_lines(tmp_path / "gold", gold)).ok()
    found = [set(line.split()) for line in lines_of(tmp_path / "links")[:10]]
    error = 1 - 2 * sum(len(links & set(gold[0].split())) for links in found) / (70 + sum(map(len, found)))
    assert re.fullmatch(rf"Alignment error rate {error:.2%}, .* on 10 pairs .* from 0\.", result.lines[0])
    assert error < 0.3


def test_mistakes_are_refused_before_any_work(cli, toy, tmp_path):
    files = {"source": toy["source"], "target": toy["target"]} | LANGUAGES
    for gold, mention in (
        (["0-0 0-7"], "7 and 7 tokens"),
        (["0:0"], "'0:0'"),
        (["0-0"] * 49, "49"),
        ([""], "no sure"),
    ):
        cli("align", **files, gold=write_lines(tmp_path / "gold", gold)).assert_refused(
            tmp_path / "gold", mention
        )
    cli("align", write_lines(tmp_path / "pairs", ["a ||| b", "a b"])).assert_refused("line 2", "|||")
    cli("align", source=toy["source"]).assert_refused("--target")
    cli("align", **files | {"target": tmp_path / "pairs"}).assert_refused("48 lines", "2 lines")
    cli("align", **files, set="lm.order=3").assert_refused("alignment.chains")
    cli("align", **files, output=toy["source"]).assert_refused("overwrite")
