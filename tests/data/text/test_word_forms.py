import pytest

from topicbtg.data.text.word_forms import FormRules, learn_form_rules

VERBS = {"retourne": "return", "affiche": "show", "demande": "ask", "commence": "start", "accepte": "accept"}
COGNATES = ["magnét", "électr", "atom", "graph", "dynam", "statist", "numér", "symbol", "périod"]
DICTIONARY = {
    **{verb: f"{english}s" for verb, english in VERBS.items()},
    **{f"{verb}ra": f"will {english}" for verb, english in VERBS.items()},
    **{f"{stem}ique": f"{stem}ic".replace("é", "e") for stem in COGNATES},
    "comporte": "contains",
    "mai": "may",
}
TARGETS = {word for text in DICTIONARY.values() for word in text.split()} | {"contain", "democratic"}


@pytest.fixture(scope="module")
def guesses():
    rules = FormRules.read(learn_form_rules(DICTIONARY, TARGETS).lines())
    return lambda word: rules.guesses(word, lambda form: {DICTIONARY[form]: 1.0}, DICTIONARY, TARGETS)


@pytest.mark.parametrize(
    ("word", "best"),
    [("comportera", "will contain"), ("démocratique", "democratic"), ("volcanique", "volcanic")],
)
def test_an_unseen_word_is_translated_by_analogy(guesses, word, best):
    weights = guesses(word)
    assert max(weights, key=weights.get) == best
    assert 0.5 < weights[best] < 1


def test_a_short_stem_counts_for_little(guesses):
    assert max(guesses("maira").values()) < 0.1


def test_an_unrelated_word_gets_no_guess(guesses):
    assert guesses("champignon") == {}
