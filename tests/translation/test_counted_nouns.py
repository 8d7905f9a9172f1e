import polib
import pytest

import topicbtg
from support.corpora import QUICK, write_lines
from topicbtg.translation.counted_nouns import Declension

EXAMPLES = [
    *[("объекта", "объектов"), ("байта", "байтов"), ("минуты", "минут"), ("подписки", "подписок")],
    *[(adjective, adjective) for adjective in ("новых", "активных", "разных")],
]
KNOWN = {"файл", "файла", "файлы", "страницы", "папки", "байты", "неверныха"}


@pytest.mark.parametrize(
    ("word", "translations", "forms"),
    [
        ("файлы", {"файлы": 0.4, "файлов": 0.3, "файл": 0.01, "файловых": 0.01}, ("файла", "файлов")),
        ("страницы", {"страниц": 0.4, "страницы": 0.2}, ("страницы", "страниц")),
        ("папки", {"каталогов": 0.5, "папки": 0.2, "папок": 0.1}, ("папки", "папок")),
        ("байт", {"байт": 0.8, "байтов": 0.05}, ("байта", "байтов")),
        ("файлы", {"файлы": 0.9, "файл": 0.01}, None),
        ("неверные", {"неверные": 0.5, "неверных": 0.3}, None),
    ],
)
def test_a_noun_changes_as_the_counted_ones_do(word, translations, forms):
    assert Declension(EXAMPLES).forms(word, translations, KNOWN) == forms


def test_a_noun_that_training_never_counted_gets_each_plural_form(cli, tmp_path):
    pairs = [
        ("2 objects", "2 объекта"),
        ("5 objects", "5 объектов"),
        ("2 steps", "2 шага"),
        ("5 steps", "5 шагов"),
    ]
    pairs += [("files", "файлы")] * 2 + [("files", "файлов"), ("file", "файл"), ("file", "файла")]
    links = ["0-0 1-1" if " " in source else "0-0" for source, _ in pairs]
    columns = zip(("source", "target", "alignments"), (*zip(*pairs, strict=True), links), strict=True)
    files = {name: write_lines(tmp_path / name, [*lines] * 3) for name, lines in columns}
    topicbtg.train(tmp_path / "m", source_lang="en", target_lang="ru", **files, settings=QUICK, threads=1)
    template = write_lines(tmp_path / "a.pot", ['msgid "%d file"', 'msgid_plural "%d files"', 'msgstr[0] ""'])
    (entry,) = polib.pofile(cli("translate", template, model=tmp_path / "m", threads=1).ok().out)
    assert [entry.msgstr_plural[form] for form in (1, 2)] == ["%d файла", "%d файлов"]
