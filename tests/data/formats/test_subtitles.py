"""SRT and WebVTT. In the samples, «» go round what is to be translated."""

import io
import random
import re

import pytest

from support.formats import awkward_line, backwards, saved, shouted, shown, translated, unchanged
from support.marked_samples import expected, plain
from support.segments import parse, show
from topicbtg import InputError
from topicbtg.data.formats.subtitles.sharing import share_out
from topicbtg.data.markup.segment import Segment

SRT = """\ufeff1
00:00:01,000 --> 00:00:02,000 X1:0
{\\an8}<i>«Le chat»</i>

2
00:00:03,000 --> 00:00:04,000
- «Oui» ?
- «Non».

3
00:00:05,000 --> 00:00:06,000
«Le chien voit»
«une pomme»

4
00:00:07,000 --> 00:00:08,000
1984
5
00:00:09,000 --> 00:00:10,000
2 -> 3 «fichiers».
10:30 -> 11:00 «demain».

6
00:00:11,000 --> 00:00:12,000
♪ «la vie en rose» ♪
[«bruit»]

«après une ligne vide».
"""
WEBVTT = """WEBVTT - un titre
Kind: captions

REGION
id:bas width:40%

STYLE
::cue(.fort) { color: red }

NOTE une note
sur deux lignes

premier indice
00:01.000 --> 00:02.000 line:0 position:20% align:start region:bas
<v Jean Dupont>«Le» <c.fort>«chat»</c> &amp; «le chien».</v>
<v.fort Marie>«Oui», 1 &lt; 2.

01:00:03.000 --> 01:00:04.000
«Un» <01:00:03.300>«deux» <01:00:03.600>«trois» <ruby>«mot»<rt>lecture</rt></ruby>
"""


def srt(*texts, pause=0):
    starts = (number * (2 + pause) for number in range(len(texts)))
    times = (
        f"00:{at // 60:02}:{at % 60:02},000 --> 00:{(at + 2) // 60:02}:{(at + 2) % 60:02},000"
        for at in starts
    )
    return "".join(
        f"{n}\n{time}\n{text}\n\n" for n, (time, text) in enumerate(zip(times, texts, strict=True), 1)
    )


def webvtt(*texts):
    return "WEBVTT\n\n" + srt(*texts).replace(",000", ".000")


def texts_of(content):
    return re.findall(r"-->.*\n((?:.+\n)*.+)", content)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("name", "sample"), [("a.srt", SRT), ("a.vtt", WEBVTT)])
def test_only_the_text_changes(tmp_path, name, sample, ending):
    sample = sample.replace("\n", ending)
    file = saved(tmp_path, name, plain(sample))
    assert translated(file) == expected(sample)
    assert not file.skipped


@pytest.mark.parametrize(
    ("cues", "sentences"),
    [
        (["Le fichier que", "vous voyez\nest vide."], ["Le fichier que vous voyez est vide."]),
        (["<i>Le chat</i>\n<i>noir voit</i>", "<i>la pomme.</i>"], ["Le chat noir voit la pomme."]),
        (["Oui. Il part", "demain. Adieu."], ["Oui.", "Il part demain.", "Adieu."]),
        (["Je crois que...", "...tu as raison."], ["Je crois que tu as raison."]),
        (["Il habite à", "Paris."], ["Il habite à Paris."]),
        (["Voici M.\nDupont,", "Marie."], ["Voici M. Dupont, Marie."]),
        (["IL PART", "DEMAIN."], ["IL PART DEMAIN."]),
        (["我们今天\n下午要去", "北京。"], ["我们今天下午要去北京。"]),
        (["Chapitre un", "Il pleut."], ["Chapitre un", "Il pleut."]),
        (["Je crois...", "Non."], ["Je crois", "Non."]),
        (["- Oui.\n- Il part", "demain.\n- Ah."], ["Oui.", "Il part demain.", "Ah."]),
        (["Il part", "- demain ?"], ["Il part", "demain ?"]),
        (["♪ la vie", "en rose ♪"], ["la vie", "en rose"]),
        (["♪ la vie\nen rose ♪\n[BRUIT]"], ["la vie en rose", "BRUIT"]),
        (["Il part\n(rires)", "demain"], ["Il part", "rires", "demain"]),
        (["[soupir] JEAN : Il part [porte]"], ["soupir", "JEAN", "Il part", "porte"]),
        (["<v A>Il part", "<v A>demain", "<v B>ou pas <v A>si"], ["Il part demain", "ou pas", "si"]),
        (["mot"] * 7, [" ".join(["mot"] * 6), "mot"]),
    ],
)
def test_the_translator_sees_sentences(tmp_path, cues, sentences):
    assert shown(saved(tmp_path, "a.srt", srt(*cues))) == [sentences]
    assert shown(saved(tmp_path, "a.vtt", webvtt(*cues))) == [sentences]


def test_a_long_pause_ends_a_sentence(tmp_path):
    assert shown(saved(tmp_path, "a.srt", srt("il part", "demain", pause=20))) == [["il part", "demain"]]


@pytest.mark.parametrize(
    ("translation", "cues"),
    [
        ("The file that you see is empty.", ["<i>The file that</i>", "you see is empty."]),
        ("Well now, that is empty too.", ["<i>Well now,</i>", "that is empty too."]),
        (
            "The <b>file that you see</b> is empty.",
            ["<i>The <b>file that</b></i>", "<b>you see</b> is empty."],
        ),
        ("表示されたファイルは空です。", ["<i>表示された</i>", "ファイルは空です。"]),
        ("Empty.", ["<i>Empty.</i>", "Empty."]),
    ],
)
def test_a_sentence_is_shared_out_over_its_cues(tmp_path, translation, cues):
    file = saved(tmp_path, "a.srt", srt("<i>Le fichier que</i>", "vous voyez est vide."))
    assert translated(file, lambda _: parse(translation)) == srt(*cues)


@pytest.mark.parametrize(
    ("language", "translation", "cue"),
    [
        ("en", "Files of Paris.", "files of Paris."),
        ("en", "Paris files.", "Paris files."),
        ("en", "I'm in Paris.", "I'm in Paris."),
        ("en", "PDF files.", "PDF files."),
        ("de", "Die Dateien.", "die Dateien."),
        ("de", "Dateien aus Paris.", "Dateien aus Paris."),
    ],
)
def test_a_cue_that_starts_in_mid_sentence_gains_no_capital(tmp_path, language, translation, cue):
    file = saved(tmp_path, "a.srt", srt("les fichiers de Paris."), ("fr", language))
    assert translated(file, lambda _: Segment(translation)) == srt(cue)


def test_sentences_that_touch_in_chinese_are_spaced_in_english(tmp_path):
    file = saved(tmp_path, "a.srt", srt("好。走吧。"), ("zh", "en"))
    assert translated(file, lambda _: Segment("Yes.")) == srt("Yes. Yes.")


def test_sharing_loses_no_word_and_leaves_no_share_empty():
    rng = random.Random(1)
    for _ in range(300):
        words = rng.choices(
            ["a", "word,", "<b>two words</b>", "⟦x y⟧", "<br/>next", "猫"], k=rng.randint(1, 9)
        )
        whole, weights = parse(" ".join(words)), [rng.randint(1, 40) for _ in range(rng.randint(1, 5))]
        shares = share_out(whole, weights)
        assert " ".join(share.text for share in shares) == whole.text
        assert all(share.text for share in shares)
        assert len(shares) == len(weights) or len(shares) >= len(words)
        assert " ".join(map(show, shares)).replace("</b> <b>", " ") == show(whole).replace("</b> <b>", " ")


def test_timestamps_in_a_cue_still_rise(tmp_path):
    content = webvtt("un <00:00:00.300>deux <00:00:00.600>trois")
    assert re.findall("<.*?>", translated(saved(tmp_path, "a.vtt", content), backwards)) == re.findall(
        "<.*?>", content
    )


def test_a_translation_stays_text_in_webvtt(tmp_path):
    output = translated(saved(tmp_path, "a.vtt", webvtt("un")), lambda _: Segment("a <b> & c --> d\n\ne"))
    assert texts_of(output) == ["a &lt;b> &amp; c --&gt; d  e"]


def test_webvtt_declares_its_new_language_and_counts_what_it_leaves(tmp_path):
    content = (
        'WEBVTT\nKind: captions\nLanguage: fr\n\n00:01.000 --> 00:02.000\n{"titre": "un"}\n\ntexte perdu\n'
    )
    file = saved(tmp_path, "a.vtt", content)
    assert translated(file) == content.replace(": fr", ": en")
    assert file.skipped == {"in cues of JSON metadata": 1, "outside any cue, where players show nothing": 1}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.srt", "Bonjour\n", "line 1: 'Bonjour' stands where a timing should"),
        ("a.srt", srt("Oui") + "2\n00:03 -> 00:04\nNon\n", "line 6: .* where a timing should"),
        ("a.srt", srt("Oui") + "2\n00:00:03,000 00:00:04,000\nNon\n", "line 6: .* where a timing should"),
        ("a.vtt", srt("Oui"), "line 1: it does not start with WEBVTT"),
        ("a.vtt", "WEBVTT\n\n00:01 --> 00:02\nOui\n", "line 3: .* where a timing should"),
    ],
)
def test_a_broken_file_is_refused(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        translated(saved(tmp_path, name, content))


def random_cues(rng, line):
    forms = [
        "{}",
        "{}.",
        "- {}",
        "<i>{}</i>",
        "♪ {} ♪",
        "[{}]",
        "{}...",
        "<b>mot</b> {},",
        "JEAN : {}",
        "{}. Oui",
    ]
    return [
        "\n".join(rng.choice(forms).format(line(rng)) for _ in range(rng.randint(1, 3))) for _ in range(8)
    ]


@pytest.mark.parametrize(("name", "spell"), [("a.srt", srt), ("a.vtt", webvtt)])
def test_an_identity_translation_gives_the_file_back(tmp_path, name, spell):
    rng = random.Random(4)
    for _ in range(40):
        content = spell(*random_cues(rng, awkward_line))
        assert translated(saved(tmp_path, name, content), unchanged) == content


@pytest.mark.parametrize(
    "change", [shouted, backwards, lambda _: Segment("a much longer text, or so it seems")]
)
def test_subtitle_libraries_find_the_same_cues(tmp_path, change):
    pysubs2, webvtt_py = pytest.importorskip("pysubs2"), pytest.importorskip("webvtt")

    def read_srt(content):
        return [
            (cue.start, cue.end, bool(cue.plaintext)) for cue in pysubs2.SSAFile.from_string(content, "srt")
        ]

    def read_webvtt(content):
        return [
            (cue.start, cue.end, cue.identifier, bool(cue.text))
            for cue in webvtt_py.from_buffer(io.StringIO(content))
        ]

    rng = random.Random(5)
    for _ in range(15):
        cues = random_cues(rng, lambda rng: " ".join(rng.choices(["le", "chat", "Paris", "12"], k=3)))
        cues.append("Un <b>mot</b>.")
        for name, content, read in (("a.srt", srt(*cues), read_srt), ("a.vtt", webvtt(*cues), read_webvtt)):
            output = translated(saved(tmp_path, name, content), change)
            assert output != content
            assert read(output) == read(content)
            assert output.count("<i>") == output.count("</i>")
