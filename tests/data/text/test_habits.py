from itertools import pairwise

from topicbtg.data.markup.words import located_tokens
from topicbtg.data.text.casing import count_cases, usual_forms, with_nouns
from topicbtg.data.text.habits import HabitCounts, Habits, usual_quote
from topicbtg.data.text.tokenizer import Tokenizer


def learnt(language, *documents):
    counts = HabitCounts()
    for pairs in documents:
        for source, target in pairs:
            words = located_tokens(target, Tokenizer(language))
            gaps = [target[left.end : right.start] for left, right in pairwise(words)]
            counts.add(Tokenizer("en").tokenize(source), [word.text for word in words], gaps)
        counts.end_document(usual_quote(source for source, _ in pairs))
    return Habits.read(Habits(counts.habits()).lines())


def test_a_register_has_its_own_habits_and_falls_back_on_the_majoritys():
    habits = learnt(
        "ja", [('open "a" as b', '"a"をbで開く')] * 30, [("open 'a' as b", "「a」を b で開く")] * 20
    )
    assert [habits.gaps(register)["字", "a"] for register in ('lower"', "lower'", "lower", "upper'")] == [
        "",
        " ",
        "",
        "",
    ]
    assert (habits.answer("quotes '"), habits.answer("quotes")) == ("「」", '""')


def test_a_few_sightings_make_no_habit():
    assert learnt("de", [("Open...", "Öffnen …")] * 3).answers == {}


def test_a_language_may_close_its_sentences_otherwise():
    assert learnt("th", [("It is.", "ใช่")] * 9).answer("closing .") == ""
    assert learnt("hi", [("It is.", "यह है।")] * 9).answer("stop .") == "।"


def test_a_korean_particle_is_joined_and_a_noun_is_not():
    gaps = learnt("ko", [("open %s", "%s를 열기"), ("file %s", "%s 파일")] * 5).gaps("")
    assert (gaps["%s", "를"], gaps["%s", "파일"]) == ("", " ")


def test_a_german_noun_keeps_its_capital():
    lines = ["Unbekannter Fehler", "Systemfehler", "Weiter", "ein Wort", "ein WORT", "das WORT"]
    tokens = [(line.split(), line.lower().split()) for line in lines]
    counts = count_cases(tokens, has_title_case=False)
    assert with_nouns(counts, usual_forms(counts)) == {
        "fehler": "Fehler",
        "systemfehler": "Systemfehler",
        "wort": "Wort",
    }
