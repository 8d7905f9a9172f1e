import random
import re
from collections import Counter

import pytest

import topicbtg
from support.commands import lines_of
from support.segments import parse, show
from topicbtg.data.markup.segment import CLOSE, OPEN, PROTECTED, STANDALONE, Mark, Segment


@pytest.fixture(scope="module")
def translator(toy_model):
    return topicbtg.Translator.load(toy_model)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Le chat voit la <b>pomme</b> rouge.", "The cat sees the red <b>apple</b>."),
        ("Le chat voit la pomme <b>rouge</b>.", "The cat sees the <b>red</b> apple."),
        ("Le chat voit la <i>pomme</i> <b>rouge</b>.", "The cat sees the <b>red</b> <i>apple</i>."),
        ("Le chat voit <a>la <b>pomme</b> rouge</a>.", "The cat sees <a>the red <b>apple</b></a>."),
        ("<a><b>Le chat voit la pomme rouge.</b></a>", "<a><b>The cat sees the red apple.</b></a>"),
        ("Le <u>c</u>hat voit la pomme rouge.", "The <u>cat</u> sees the red apple."),
        ("Le <b>chat </b>voit la pomme rouge.", "The <b>cat</b> sees the red apple."),
        ("Le chat<x/> voit la pomme rouge<y/>.", "The cat<x/> sees the red apple<y/>."),
        ("Le chat voit la pomme<x/> rouge.", "The cat sees the red apple<x/>."),
        ("Le chat <x/> voit la pomme rouge.", "The cat <x/> sees the red apple."),
        ("Le chat<x/>voit la pomme rouge.", "The cat<x/> sees the red apple."),
        ("<x/> Le chat voit la pomme rouge. <y/>", "<x/> The cat sees the red apple. <y/>"),
        ("<a></a>Le chat voit la pomme rouge.<y/>", "<a></a>The cat sees the red apple.<y/>"),
        ("Le <b>chat</b> aime. Un <i>roi</i> vend.", "The <b>cat</b> likes. A <i>king</i> sells."),
        ("Le chat voit H<sub>2</sub>O.", "The cat sees H<sub>2</sub>O."),
        ("⟦chat⟧ voit ⟦Le  `Chien⟧.", "⟦chat⟧ sees ⟦Le  `Chien⟧."),
        ("Le chat voit <c>⟦la pomme⟧</c>.", "The cat sees <c>⟦la pomme⟧</c>."),
        ("Le chat voit ⟦%s⟧:⟦%d⟧⟦%%⟧.", "The cat sees ⟦%s⟧:⟦%d⟧⟦%%⟧."),
        ("Le chat voit http://a.b/⟦{x y}⟧/chat.", "The cat sees http://a.b/⟦{x y}⟧/chat."),
        ("Le chat voit⟦\n⟧la pomme rouge.", "The cat sees⟦\n⟧the red apple."),
        ("<a> <x/></a>", "<a> <x/></a>"),
        ("", ""),
    ],
)
def test_tags_follow_their_words_and_protected_spans_stay(translator, source, expected):
    (translation,) = translator.translate([parse(source)])
    assert show(translation._segment) == expected
    assert translation.text == translation._segment.text


def test_a_tag_cuts_a_chinese_word(sample_model):
    translator = topicbtg.Translator.load(sample_model, unknown="copy")
    (translation,) = translator.translate([parse("请打开<b>鹦</b>鹉。")])
    assert "<b>鹦</b>" in show(translation._segment)


@pytest.mark.parametrize("unknown", ["romanize", "drop"])
def test_protected_text_is_never_romanised_or_dropped(sample_model, unknown):
    translator = topicbtg.Translator.load(sample_model, unknown=unknown)
    (translation,) = translator.translate([parse("请打开⟦鹦鹉⟧<b>鸵鸟</b>和⟦3⟧万文件。")])
    assert {"⟦鹦鹉⟧", "⟦3⟧"} <= set(re.findall("⟦.*?⟧", show(translation._segment)))
    assert "鸵" not in translation.text


def scatter_marks(line, rng):
    pieces, unclosed = [], []
    for number, character in enumerate(line):
        while (roll := rng.random()) < 0.25:
            name = f"{number}-{len(pieces)}"
            if roll < 0.09:
                unclosed.append(name)
                pieces.append(Mark(OPEN, name))
            elif roll < 0.18 and unclosed:
                pieces.append(Mark(CLOSE, unclosed.pop()))
            elif roll < 0.22:
                pieces.append(Mark(STANDALONE, name))
            else:
                pieces.append(
                    Mark(PROTECTED, name, rng.choice(["%s", "\n", " a  B ", '"', "。", "文件", "␣", "/"]))
                )
        pieces.append(character)
    return Segment.of([*pieces, *(Mark(CLOSE, name) for name in reversed(unclosed))])


def ancestry(segment):
    """Each mark, and for a tag the pairs that it is in."""
    unclosed, found = [], Counter()
    for mark in segment.marks:
        assert segment.text[mark.offset : mark.end] == mark.text
        if mark.kind == CLOSE:
            assert unclosed.pop() == mark.payload
        found[mark.kind, mark.payload, mark.text or tuple(unclosed)] += 1
        if mark.kind == OPEN:
            unclosed.append(mark.payload)
    return found


@pytest.mark.parametrize("options", [{}, {"unknown": "drop"}, {"pretokenized": True}])
def test_any_marks_come_out_once_and_nested_as_they_were(sample, sample_model, options):
    rng = random.Random(1)
    lines = [*lines_of(sample.test.source)[:40], "See http://a.b/c, `x y` and 3.5万元。", "鹦鹉", " "]
    segments = [scatter_marks(line, rng) for line in lines * 3]
    translator = topicbtg.Translator.load(sample_model, beam=3, **options)
    for segment, candidates in zip(
        segments, translator.stream([segments], nbest=2, details=True), strict=True
    ):
        for translation in candidates:
            assert ancestry(translation._segment) == ancestry(segment)


def test_deep_nesting_needs_no_recursion(translator):
    (translation,) = translator.translate([parse("Le " + "<b>" * 2000 + "chat" + "</b>" * 2000 + " voit")])
    assert show(translation._segment) == "The " + "<b>" * 2000 + "cat" + "</b>" * 2000 + " sees"


@pytest.mark.parametrize("window", [None, 2])
@pytest.mark.parametrize("system", ["baseline", "full"])
def test_tracing_changes_no_translation(sample, sample_model, system, window):
    lines = [*lines_of(sample.test.source)[:30], "", "有3.5万个鹦鹉文件夹和12亿美元。打开 `a  b`！"]
    translator = topicbtg.Translator.load(sample_model, system=system)
    plain = translator.translate(lines, window=window)
    traced = translator.translate(list(map(Segment, lines)), window=window, details=True)
    assert [(each.text, each.score, each.features) for each in traced] == [
        (each.text, each.score, each.features) for each in plain
    ]
