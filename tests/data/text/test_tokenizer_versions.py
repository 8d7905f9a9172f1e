"""What tokeniser 3 adds, and that tokeniser 2 goes without it."""

import random

import pytest

from topicbtg.data.text.languages import language_tag
from topicbtg.data.text.literals import is_literal
from topicbtg.data.text.tokenizer import Tokenizer


def folded(line, language, version=3):
    tokenizer = Tokenizer(language, version=version)
    return tokenizer.fold(tokenizer.tokenize(line))


@pytest.mark.parametrize(
    ("language", "variant", "plain"),
    [
        ("fr", "le fi\xadchier", "le fichier"),
        ("fr", "le ﬁchier", "le fichier"),
        ("fr", "le fi<wbr>chier", "le fichier"),
        ("fr", "le fi<WBR/>chier", "le fichier"),
        ("fr", "l’\u2060eau, fi\u200bchier", "l’eau, fichier"),
        ("nl", "ĳs", "ijs"),
        ("zh", "我们喜\u200b欢系统", "我们喜欢系统"),
        ("zh", "打开⽂件", "打开文件"),
        ("ja", "ﾌｧｲﾙをﾀﾞｳﾝﾛｰﾄﾞ", "ファイルをダウンロード"),
        ("ja", "葛\U000e0100城", "葛城"),
        ("ar", "كَتَبَ المـــلف", "كتب الملف"),
        ("ar", "ﻣﻠﻒ", "ملف"),
        ("he", "שָׁלוֹם", "שלום"),
        ("ru", "доро\u0301га", "дорога"),
    ],
)
def test_a_variant_is_folded_as_the_plain_spelling(language, variant, plain):
    assert folded(variant, language) == folded(plain, language) == folded(plain, language, 2)
    assert folded(variant, language, 2) != folded(plain, language, 2)


@pytest.mark.parametrize("language", ["en", "ar", "ja", "ko", "de"])
def test_tokens_stand_in_the_line_and_fold_to_something(language):
    pieces = [*"  ..az/-=<>(%를ـَﬁﾞﹰ⽂\xad\u200b", "<wbr>", "z. ", "B. ", "--f", "<a b=", "%s"]
    tokenizer, generator = Tokenizer(language), random.Random(1)
    for _ in range(2000):
        line = "".join(generator.choices(pieces, k=generator.randrange(12)))
        tokens, end = tokenizer.tokenize(line), 0
        for token in tokens:
            start = line.index(token, end)
            assert not line[end:start].replace("<wbr>", "").strip(" \xad\u200b"), line
            end = start + len(token)
        words = tokenizer.fold(tokens)
        assert len(words) == len(tokens)
        assert " ".join(words).split() == words, line


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("a.txt를 열기", "a.txt 를 열기"),
        ("{name}에서", "{name} 에서"),
        ("%d개", "%d 개"),
        ("https://a.org/x를", "https://a.org/x 를"),
        ("/home/문서/보고서.txt를", "/home/문서/보고서.txt 를"),
        ("파일(%s)을", "파일 ( %s ) 을"),
        ("`a를`", "`a를`"),
    ],
)
def test_a_literal_ends_where_hangul_begins(line, tokens):
    assert Tokenizer("ko").tokenize(line) == tokens.split()


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("de", "Öffnen Sie z. B. Dateien."),
        ("de", "Alles, d. h. Dateien und u.\xa0a. Ordner."),
        ("de", "Z. B. gibt es i. d. R. Dateien, s. Kapitel drei."),
        ("de", "Es sind z. Zt. Dateien bzgl. Ordnern."),
        ("fr", "Ouvrez p. ex. Firefox."),
        ("es", "Abra p. ej. Firefox en EE. UU. Hoy."),
        ("ru", "Всё, т. е. Москва и г. Тверь."),
        ("xx", "Open e. g. Firefox."),
    ],
)
def test_an_abbreviation_ends_no_sentence(language, sentence):
    tokenizer = Tokenizer(language)
    assert len(tokenizer.split_sentences(tokenizer.tokenize(f"{sentence} {sentence}"))) == 2


@pytest.mark.parametrize(
    "literal",
    [
        *[
            "-f/--file",
            "-h|--help",
            "--[no-]color",
            "--color[=WHEN]",
            "--file=<name>",
            "-I<dir>",
            "--sort=a,b",
        ],
        *["--%s", "<0>", "</0>", "%#@files@", "<!-- a note -->", "<!DOCTYPE html>", "<input disabled>"],
        *["<img src=x onerror=f(1)>", "<svg/onload=f(1)>", '<a hidden  href = "a>b">', "<a href=/a/b.html>"],
    ],
)
def test_more_literals(literal):
    line = f"Use {literal}, or ({literal}) or {literal}."
    assert Tokenizer("en").tokenize(line).count(literal) == 3
    assert is_literal(folded(literal, "en")[0])
    assert literal not in Tokenizer("en", version=2).tokenize(line)


@pytest.mark.parametrize("line", ["if a <b and c> d", "x < 3 and y > 2", "yes--no, well-known -5"])
def test_prose_with_signs_is_cut_as_before(line):
    assert folded(line, "en") == folded(line, "en", 2)


@pytest.mark.parametrize(
    ("code", "tag"),
    [
        ("en", "en"),
        ("pt_br.UTF-8", "pt-BR"),
        ("ZHO", "zh"),
        ("zh_hant_tw", "zh-Hant-TW"),
        ("sr_RS@latin", "sr-Latn-RS"),
        ("es-419", "es-419"),
    ],
)
def test_a_language_tag_keeps_script_and_region(code, tag):
    assert language_tag(code) == tag
