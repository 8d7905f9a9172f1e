"""What `full` promises to keep, on a corpus whose translators were careless with exactly those things."""

import random
import re
from itertools import product

import pytest

import topicbtg
from support.corpora import QUICK, write_lines, write_parallel
from topicbtg import TranslationWarning, Translator

NOUNS = {
    "file": "datei",
    "folder": "ordner",
    "page": "seite",
    "image": "bild",
    "disk": "platte",
    "key": "taste",
}
VERBS = {"open": "öffnen", "delete": "löschen", "copy": "kopieren", "read": "lesen", "print": "drucken"}
MARKS = re.compile(r'[()\[\]"]')


def clause(rng, careless=False):
    """English and German. A careless translator sometimes loses a mark, a number or the negation."""

    def kept(text):
        return "" if careless and rng.random() < 0.3 else text

    (noun, thing), (verb, action) = rng.choice(list(NOUNS.items())), rng.choice(list(VERBS.items()))
    if rng.random() < 0.4:
        number = str(rng.choice([2, 3, 17, 250]))
        noun, thing = f"{noun} {number}", f"{thing} {kept(number)}"
    if rng.random() < 0.5:
        opening, closing = rng.choice(["()", "[]", '""'])
        noun, thing = f"{opening}{noun}{closing}", f"{kept(opening)}{thing}{kept(closing)}"
    if rng.random() < 0.4:
        return f"you cannot {verb} the {noun}", f"sie können die {thing} {kept('nicht')} {action}"
    return f"you can {verb} the {noun}", f"sie können die {thing} {action}"


@pytest.fixture(scope="module")
def careless_model(tmp_path_factory):
    rng, folder = random.Random(1), tmp_path_factory.mktemp("careless")
    pairs = [clause(rng, careless=True) for _ in range(500)]
    pairs += [tuple(map(", ".join, zip(clause(rng), clause(rng), strict=True))) for _ in range(40)]
    for noun, thing in NOUNS.items():
        pairs += [
            (f"the {noun} is not valid", f"die {thing} ist ungültig"),
            (f"the {noun} is valid", f"die {thing} ist gültig"),
        ]
        pairs += [(f"the {noun} is empty", f"die {thing} ist leer")]
    pairs += [("the BBC is empty", "die 1970er ist leer"), ("Dupont", "Dupont")]
    rng.shuffle(pairs)
    files = write_parallel(folder, "train", [pairs[first : first + 50] for first in range(0, len(pairs), 50)])
    topicbtg.train(folder / "model", source_lang="en", target_lang="de", **files, settings=QUICK, threads=1)
    return folder / "model"


def faults(source, text):
    found = set()
    if MARKS.findall(source) != MARKS.findall(text) and sorted(pairs_of(source)) != sorted(pairs_of(text)):
        found.add("marks")
    if sorted(re.findall(r"\d+", source)) != sorted(re.findall(r"\d+", text)):
        found.add("number")
    if [("cannot" in each) for each in source.split(",")] != [("nicht" in each) for each in text.split(",")]:
        found.add("negation")
    return found


def pairs_of(text):
    return re.findall(r'\(\)|\[\]|""|.', "".join(MARKS.findall(text)))


def random_lines(rng, count):
    return [", ".join(clause(rng)[0] for _ in range(rng.randint(1, 3))) for _ in range(count)]


@pytest.mark.parametrize("seed", range(6))
def test_no_weights_make_any_candidate_lose_a_mark_a_number_or_a_negation(careless_model, seed):
    rng = random.Random(seed)
    usual = Translator.load(careless_model).weights
    weights = {name: weight + rng.uniform(-1, 1) * seed / 3 for name, weight in usual.items() if name != "lm"}
    translator = Translator.load(careless_model, weights=weights, beam=[1, 5, 50][seed % 3], recall=False)
    lines = random_lines(rng, 40)
    for line, candidates in zip(lines, translator.nbest(lines, 5), strict=True):
        for each in candidates:
            assert not faults(line, each.text) - {"negation"}, (line, each.text)
            # Wild weights may prefer to leave a negation in English, which changes no meaning.
            is_negated = "nicht" in each.text or "cannot" in each.text
            assert is_negated == ("cannot" in line), (line, each.text)


def test_each_clause_keeps_its_own_negation_and_each_pair_its_own_words(careless_model):
    lines = random_lines(random.Random(7), 150)
    for line, result in zip(
        lines, Translator.load(careless_model, recall=False).translate(lines), strict=True
    ):
        assert not faults(line, result.text), (line, result.text)
        inside = re.findall(r"[(\[]([a-z]+)", line)
        assert [NOUNS[noun] for noun in inside] == re.findall(r"[(\[]([a-z]+)", result.text.lower())


def test_the_papers_systems_keep_their_faults_and_are_warned_of_them(careless_model):
    lines = random_lines(random.Random(7), 150)
    results = Translator.load(careless_model, system="baseline", weights={"words": -1.0}).translate(lines)
    found = [faults(line, result.text) for line, result in zip(lines, results, strict=True)]
    assert set().union(*found) == {"marks", "number", "negation"}
    for line, result, kinds in zip(lines, results, found, strict=True):
        if "," not in line:
            assert ("negation" in kinds) == any(each.kind == "negation" for each in result.warnings)
    assert TranslationWarning("negation", ("cannot",)) in [
        each for result in results for each in result.warnings
    ]


def test_a_negative_word_may_stand_for_a_negation(careless_model):
    translator = Translator.load(careless_model, recall=False)
    negated, plain = translator.translate(["the file 17 is not valid", "the file 17 is valid"])
    assert (negated.text.lower(), negated.warnings) == ("die datei 17 ist ungültig", [])
    assert plain.text.lower() == "die datei 17 ist gültig"


@pytest.mark.parametrize("negated", ["could not", "not could"])
def test_a_word_that_was_linked_to_its_neighbours_negation_does_not_bring_one(tmp_path, negated):
    pairs, links = [], []
    for (noun, thing), (verb, action) in product(NOUNS.items(), VERBS.items()):
        pairs.append((f"{negated} {verb} {noun}", f"nicht gelungen {action} {thing}"))
        links.append("0-0 1-1 2-2 3-3" if negated == "could not" else "0-1 1-0 2-2 3-3")
    pairs += [("could open file", "könnte öffnen datei"), ("could copy page", "könnte kopieren seite")]
    links += ["0-0 1-1 2-2"] * 2
    topicbtg.train(
        tmp_path / "model",
        source_lang="en",
        target_lang="de",
        **write_parallel(tmp_path, "train", [pairs]),
        alignments=write_lines(tmp_path / "links", links),
        settings=QUICK,
    )
    translator = Translator.load(tmp_path / "model", recall=False)
    plain, negative = translator.translate(["could delete disk", f"{negated} delete disk"])
    assert (plain.text, negative.text) == ("könnte löschen platte", "nicht gelungen löschen platte")


def test_a_negation_inside_a_chinese_word_is_kept_though_training_often_lost_it(tmp_path):
    things = {"文件": "files", "图片": "images", "窗口": "windows", "按钮": "buttons"}
    pairs = [(f"我们看不到{thing}", f"we see {name}") for thing, name in things.items()] * 3
    pairs += [(f"他们看不到{thing}", f"they cannot see {name}") for thing, name in things.items()] * 2
    links = ["0-0 1-1 2-2"] * 12 + ["0-0 1-1 1-2 2-3"] * 8
    topicbtg.train(
        tmp_path / "model",
        source_lang="zh",
        target_lang="en",
        **write_parallel(tmp_path, "train", [pairs]),
        alignments=write_lines(tmp_path / "links", links),
        settings=QUICK,
    )
    (result,) = Translator.load(tmp_path / "model", recall=False).translate(["我们看不到按钮"])
    assert result.text.lower() == "we cannot see buttons"


@pytest.mark.parametrize("line", ["the BBC is valid", "the BBC is empty"])
def test_one_odd_line_does_not_change_a_name_even_as_an_exact_match(careless_model, line):
    assert "BBC" in Translator.load(careless_model).translate([line])[0].text


def test_warnings_name_the_words_as_written_and_lower_the_confidence(careless_model):
    lines = ["you can open the file", "you can open the Zorglub xyzzy", ""]
    known, unknown, blank = Translator.load(careless_model, recall=False).translate(lines)
    assert (known.warnings, blank.warnings, blank.confidence) == ([], [], 1.0)
    assert unknown.warnings == [TranslationWarning("unknown", ("Zorglub", "xyzzy"))]
    assert 0 < unknown.confidence < known.confidence < 1
    (dropped,) = Translator.load(careless_model, unknown="drop").translate(["you can open the xyzzy"])
    assert TranslationWarning("dropped", ("xyzzy",)) in dropped.warnings


def test_a_term_that_is_inflected_or_missing_from_a_stored_translation_is_reported(careless_model, tmp_path):
    glossary = write_lines(tmp_path / "terms.tsv", ["folder\tMappe"])
    memory = write_lines(tmp_path / "memory.tsv", ["copy folder 2\tOrdner 3 kopieren"])
    translator = Translator.load(careless_model, glossary=glossary, memory=memory)
    imposed, inflected, stored = translator.translate(["the folder is valid", "the folders", "copy folder 2"])
    assert "Mappe" in imposed.text and not imposed.warnings
    assert TranslationWarning("glossary", ("folders",)) in inflected.warnings
    assert stored.warnings == [
        TranslationWarning("number", ("2",)),
        TranslationWarning("glossary", ("folder",)),
    ]


def test_the_review_changes_no_translation(careless_model):
    translator, lines = Translator.load(careless_model), random_lines(random.Random(3), 40)
    plain = [best for (best,) in translator.stream([lines], review=False, features=False)]
    assert [each.text for each in plain] == [each.text for each in translator.translate(lines)]
    assert {each.confidence for each in plain} == {None}


def test_a_negation_inside_a_corrected_word_stays_out_of_lines_without_one(careless_model, tmp_path):
    translator = Translator.load(careless_model, corrections=tmp_path / "mine.sqlite")
    translator.learn(["the file is not locked"], ["die datei ist offen"])
    plain, negated = translator.translate(["the file is locked", "the page is not locked"])
    assert "offen" not in plain.text and negated.text == "die seite ist offen"


def test_nothing_comes_between_an_amount_and_its_magnitude(sample_model):
    translator = Translator.load(sample_model, weights={"inversions": 5.0, "swapped_pairs": 1.0})
    (candidates,) = translator.nbest(["我们 用户 263亿 文件 打开"], 50)
    assert len(candidates) > 10 and all("26.3 billion" in each.text for each in candidates)
