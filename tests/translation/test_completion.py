import random

import pytest

from support.commands import lines_of
from support.corpora import write_lines
from topicbtg import Translator

LINE = "La fille cherche la voiture noire de 2019."


@pytest.fixture(scope="module")
def translator(toy_model):
    return Translator.load(toy_model)


def test_every_start_of_the_plain_translation_gives_it_back(translator):
    plain = translator.translate([LINE])[0].text
    assert {translator.complete(LINE, plain[:end]).text for end in range(len(plain) + 1)} == {plain}


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("That lass ", "That lass likes the green soup."),
        ("That lass lik", "That lass likes the green soup."),
        ("The girl adores the", "The girl adores the green soup."),
        ("the GIRL  likes the gr", "the GIRL  likes the green soup."),
        ("The green soup, the girl", "The green soup, the girl likes."),
    ],
)
def test_the_rest_covers_what_the_prefix_has_not(translator, prefix, expected):
    assert translator.complete("La fille aime la soupe verte.", prefix).text == expected


def test_terms_and_tags_are_written_once(toy_model, tmp_path):
    translator = Translator.load(toy_model, glossary=write_lines(tmp_path / "terms.tsv", ["soupe\tBroth"]))
    line = "<b>La fille</b> aime la soupe."
    assert translator.complete(line, "<b>The lass</b> ").text == "<b>The lass</b> likes the Broth."
    assert translator.complete(line, "<b>That girl</b> likes the Broth").text.count("Broth") == 1


@pytest.mark.parametrize(
    "options", [{}, {"system": "baseline", "span_limit": 0}, {"beam": 1, "unknown": "drop"}]
)
def test_any_prefix_is_kept(sample_model, sample, options):
    translator, rng = Translator.load(sample_model, **options), random.Random(1)
    sources, targets = lines_of(sample.test.source), lines_of(sample.test.target)
    odd = [
        "",
        " ",
        "(",
        '"',
        "xyzzy",
        "%s",
        "İ",
        "\u200b",
        "。",
        "a " * 300,
        "<b>",
        "3,5",
        "don'",
        "\t",
        "ﬁ",
        "😀",
    ]
    for _ in range(120):
        number = rng.randrange(len(sources))
        line = rng.choice(
            [sources[number], sources[number], "".join(sources[number : number + 3]), rng.choice(odd)]
        )
        target = rng.choice([targets[number], rng.choice(targets)])
        prefix = (
            rng.choice(["", rng.choice(odd)])
            + target[: rng.randrange(len(target))]
            + rng.choice(["", "", *odd])
        )
        result = translator.complete(line, prefix, document=sources[:3] * rng.randrange(2))
        assert result.text.startswith(prefix) and 0 <= result.confidence <= 1


@pytest.mark.parametrize("copied", ["%(name)s", "90210", "https://a.org/x", "{0}", "<br/>"])
def test_a_prefix_that_ends_inside_copied_text_is_finished(translator, copied):
    for end in range(3, len(copied) + 1):
        text = translator.complete(f"La fille aime {copied} .", f"That lass likes {copied[:end]}").text
        assert text.replace(" .", ".") == f"That lass likes {copied}."


@pytest.mark.parametrize(
    "prefix", ["That lass likes <", "That lass likes <b>", "That lass likes <b>the soup"]
)
def test_tags_in_the_rest_gain_no_spaces(translator, prefix):
    assert (
        translator.complete("La fille aime <b>la soupe</b>.", prefix).text
        == "That lass likes <b>the soup</b>."
    )


def test_what_was_typed_is_not_reported_as_unknown(translator):
    assert translator.complete("La fille aime la soupe verte.", "That lass likes ").warnings == []
    (warning,) = translator.complete("La fille aime la soupe xyzzy.", "That lass likes ").warnings
    assert warning.words == ("xyzzy",)
