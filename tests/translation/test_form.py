"""Under `full`, a translation keeps its source's numbers, case, closing sign, tags and accelerator."""

import random
import re
from decimal import Decimal

import pytest

import topicbtg
from support.commands import manifest
from support.corpora import QUICK, write_parallel
from support.segments import parse, show
from topicbtg.data.markup.segment import Segment
from topicbtg.data.text.amounts import number_values

NOUNS = {
    "file": ("Datei", "ファイル"),
    "list": ("Liste", "リスト"),
    "text": ("Text", "テキスト"),
    "server": ("Server", "サーバー"),
    "image": ("Bild", "イメージ"),
    "folder": ("Ordner", "フォルダー"),
    "window": ("Fenster", "ウィンドウ"),
}
VERBS = {
    "open": ("öffnen", "オープン"),
    "save": ("speichern", "セーブ"),
    "insert": ("einfügen", "インサート"),
    "print": ("drucken", "プリント"),
}


def catalogue():
    """Triples of English, German and Japanese, each with its own habits."""
    for noun, (nomen, meishi) in NOUNS.items():
        yield noun.title(), nomen, meishi
        yield f"{noun} is empty", f"{nomen} ist leer", f"{meishi}は空"
        yield f"The {noun} is empty.", f"Die {nomen} ist leer.", f"{meishi}は空。"
        yield f"{noun} is locked", f"{nomen} ist gesperrt.", f"{meishi}はロック。"
        yield f'{noun} "%s" is empty', f"{nomen} „%s“ ist leer", f"{meishi}「%s」は空"
        yield f"{noun}: Linux", f"{nomen}: Linux", f"{meishi}: Linux"
        yield f"Linux {noun}", f"Linux {nomen}", f"Linux {meishi}"
        yield f"the {noun} has NAME", f"die {nomen} hat BEZEICHNUNG", f"{meishi}の NAME"
        for verb, (infinitiv, doushi) in VERBS.items():
            yield f"{verb.title()} {noun}", f"{nomen} {infinitiv}", f"{meishi}を{doushi}"
            yield f"{verb.title()} {noun}...", f"{nomen} {infinitiv}\xa0…", f"{meishi}を{doushi}..."
    for verb, (infinitiv, doushi) in VERBS.items():
        yield from [(verb, infinitiv, doushi), (f"{verb} it", f"es {infinitiv}", f"それを{doushi}")] * 3
        yield f"_{verb.title()}", f"_{infinitiv.title()}", f"{doushi}(_{verb[0].upper()})"
    yield from [(f"a {noun}", f"eine {nomen}", meishi) for noun, (nomen, meishi) in NOUNS.items()]
    yield "Open textserver", "Textserver öffnen", "テキストサーバーをオープン"


def trained(folder, column, language):
    pairs = [(row[0], row[column]) for row in catalogue()]
    files = write_parallel(folder, "messages", [pairs, pairs[::-1]])
    topicbtg.train(
        folder / "model", source_lang="en", target_lang=language, **files, settings=QUICK, threads=1
    )
    return folder / "model"


@pytest.fixture(scope="module")
def german_model(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("de"), 1, "de_DE")


@pytest.fixture(scope="module")
def german(german_model):
    return topicbtg.Translator.load(german_model)


@pytest.fixture(scope="module")
def japanese(tmp_path_factory):
    return topicbtg.Translator.load(trained(tmp_path_factory.mktemp("ja"), 2, "ja"))


@pytest.fixture(scope="module")
def english(toy_model):
    return topicbtg.Translator.load(toy_model)


def text_of(translator, line):
    return translator.translate([line])[0].text


def test_the_manifest_keeps_the_region_and_callers_get_the_bare_language(german_model, german):
    assert (manifest(german_model)["target_tag"], german.target_language) == ("de-DE", "de")


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("the file is empty", "die Datei ist leer"),
        ("server is empty", "Server ist leer"),
        ("Linux file is locked", "Linux Datei ist gesperrt"),
        ("The file is empty?", "Die Datei ist leer?"),
        ("THE FILE IS EMPTY", "DIE DATEI IST LEER"),
        ("the list has NAME", "die Liste hat BEZEICHNUNG"),
        ("list A is empty", "Liste A ist leer"),
        ("INSERT is empty", "INSERT ist leer"),
        ('list "%s" is empty', "Liste „%s“ ist leer"),
        ("Open list…", "Liste öffnen\xa0…"),
        ("text list is empty", "Textliste ist leer"),
        ("SQL list is empty", "SQL-Liste ist leer"),
        ("_Save", "_Speichern"),
        ("_Save image...", "Bild _speichern\xa0…"),
        ("Save _image", "_Bild speichern"),
        ("my_list is empty", "my_list ist leer"),
        ("-f/--file is empty", "-f/--file ist leer"),
        ("[X1X][X2X] is empty", "[X1X][X2X] ist leer"),
    ],
)
def test_german(german, source, target):
    assert text_of(german, source) == target


def test_a_plain_line_has_only_the_markers_that_training_saw(german):
    assert text_of(german, Segment("&Save", is_message=True)) == "&Speichern"
    assert text_of(german, "Sa&ve") == "Sa&ve"


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("_Save", "セーブ(_S)"),
        ("Pri&nt image...", "イメージをプリント(&N)..."),
        ('list "⟦%s⟧" is empty', "リスト「⟦%s⟧」は空"),
        ('list "⟦%s⟧.⟦%s⟧" is empty', "リスト「⟦%s⟧.⟦%s⟧」は空"),
        ("list: Linux", "リスト: Linux"),
        ("Debian is empty", "Debian は空"),
        ("3 billion", "30億"),
    ],
)
def test_japanese_messages(japanese, source, target):
    segment = parse(source)
    (translation,) = japanese.translate([Segment(segment.text, segment.marks, is_message=True)])
    assert show(translation._segment) == target


def test_a_papers_system_keeps_its_definition(german_model):
    baseline = topicbtg.Translator.load(german_model, system="baseline")
    assert text_of(baseline, "the file is empty").startswith("Die ")
    assert "1,000" in text_of(baseline, "1,000 file")


def test_the_memory_sees_the_accelerator(german_model, tmp_path):
    (tmp_path / "memory.tsv").write_text("en\tde\n_Save\tSi_chern\n")
    translator = topicbtg.Translator.load(german_model, memory=tmp_path / "memory.tsv")
    assert text_of(translator, "_Save") == "Si_chern"


@pytest.mark.parametrize("marker", "_&~")
def test_any_label_gets_one_accelerator_on_a_letter(german, japanese, marker):
    rng, labels = random.Random(1), []
    for _ in range(60):
        words = [rng.choice([*VERBS, *NOUNS, "Unknown"]).title() for _ in range(rng.randint(1, 3))]
        at, cut = rng.randrange(len(words)), rng.randrange(3)
        words[at] = words[at][:cut] + marker + words[at][cut:]
        labels.append(Segment(" ".join(words) + rng.choice(["", ":", "..."]), is_message=True))
    for translator in (german, japanese):
        for label, translation in zip(labels, translator.translate(labels), strict=True):
            assert (
                translation.text.count(marker) == len(re.findall(rf"{marker}[^\W_]", translation.text)) == 1
            ), label


def test_any_amount_keeps_its_value(german, english):
    rng = random.Random(1)
    for translator, frame, tags in (
        (german, "the file has {}", ("en", "de")),
        (english, "Le chat voit {} pomme.", ("fr", "en")),
    ):
        magnitudes = (
            ["", "", " million", " billion"] if tags[0] == "en" else ["", "", " milliards", " billions"]
        )
        group, point = (",", ".") if tags[0] == "en" else (" ", ",")
        for _ in range(60):
            value = Decimal(rng.randrange(1, 10 ** rng.randint(1, 8))).scaleb(-rng.randint(0, 3))
            written = f"{value:,f}".translate({ord(","): group, ord("."): point}) + rng.choice(magnitudes)
            (expected,) = number_values(line := frame.format(written), tags[0])
            assert isinstance(expected, Decimal)
            assert number_values("€ " + re.search(r"\d.*", text_of(translator, line))[0], tags[1]) == [
                expected
            ], line


@pytest.mark.parametrize(
    ("source", "part"),
    [
        ("Le chat voit 2,500.", "2.500"),
        ("Le chat voit 3 milliards.", "3 billion"),
        ("Le chat voit 3 milliards €.", "€"),
        ("Le chat voit ٣٫٥ et ١٢.", "3.5"),
        ("Le chat voit 192.168.100.200 et -0600 et 1,5.", "192.168.100.200"),
        ("Le chat voit -0600 et 1,5.", "-0600"),
        ("Le chat voit <img src=x onerror=f(1)>.", "<img src=x onerror=f(1)>"),
        ("Le chat voit Newt Gingrich.", "Newt Gingrich"),
        ("Le chat vend la creme.", "cream"),
        ("Le chat voit la soupe-crème.", "soup"),
        ("LE CHAT VOIT LA POMME ROUGE", "THE CAT SEES THE RED APPLE"),
        ("L'arbre voit la pomme.", "sees the apple"),
    ],
)
def test_english(english, source, part):
    assert part in text_of(english, source)


@pytest.mark.parametrize("tags", ["<b> </b>", "<f0> </f0>", "<0> </0>", "[b] [/b]", "{1> <1}"])
def test_tags_in_plain_text_stay_round_their_words(english, tags):
    opening, closing = tags.split()
    line = f"Le chat voit la {opening}pomme{closing} rouge."
    for given in (line, Segment(line)):
        (translation,) = english.translate([given], details=True)
        assert translation.text == f"The cat sees the red {opening}apple{closing}."
        details = translation.details
        if tags.startswith("<b"):
            linked = {(details.source_tokens[i], details.target_tokens[j]) for i, j in details.links}
            assert {("pomme", "apple"), ("rouge", "red")} <= linked


def test_a_word_break_hint_does_not_cut_its_word(english):
    assert "apple" in text_of(english, parse("Le chat voit la pom<wbr/>me."))


def test_no_line_fails_and_details_change_nothing(german, japanese):
    pieces = [
        *"     ..,:;?\"'`“«»()[]=/-_&~…1２٣",
        "...",
        "File",
        "list",
        "OPEN",
        "1,000",
        "2.5",
        "billion",
        "%s",
    ]
    pieces += ["<b>", "</b>", "[X1X]", "(_C)", "text-file", "\xad", "文", "SQL"]
    rng = random.Random(1)
    texts = ["".join(rng.choices(pieces, k=rng.randrange(10))) for _ in range(1500)]
    lines = [Segment(text, is_message=True) if number % 2 else text for number, text in enumerate(texts)]
    for translator in (german, japanese):
        plain, detailed = translator.translate(lines), translator.translate(lines, details=True)
        assert [each.text for each in plain] == [each.text for each in detailed]
        for text, translation in zip(texts, plain, strict=True):
            assert [translation.text.count(tag) for tag in ("<b>", "</b>", "[X1X]")] == [
                text.count(tag) for tag in ("<b>", "</b>", "[X1X]")
            ], text


def test_pretokenized_text_is_not_romanised(toy_model):
    translator = topicbtg.Translator.load(toy_model, pretokenized=True)
    assert set(text_of(translator, "饕餮 Москва").split()) == {"饕餮", "Москва"}
