import math
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import pytest

import topicbtg
from support.commands import RESERVED, SAVED_AS, disk_full_at, lines_of, resave
from support.corpora import write_lines

SYSTEMS = ("baseline", "topics", "full")


@pytest.fixture(scope="module")
def translator(sample_model):
    return topicbtg.Translator.load(sample_model)


@pytest.fixture
def translate(cli, sample_model):
    return lambda *arguments, **options: cli("translate", *arguments, **{"model": sample_model} | options)


def texts(translator, lines):
    return [translation.text for translation in translator.translate(lines)]


@pytest.mark.parametrize("system", SYSTEMS)
def test_an_untuned_system_translates_unseen_documents(translate, sample, tmp_path, system):
    result = translate(sample.test.source, docs=sample.test.docs, system=system, output=tmp_path / "out").ok()
    assert (result.out, result.err) == ("", "")
    evaluation = topicbtg.evaluate([tmp_path / "out"], [sample.test.target], metrics=["bleu"], samples=10)
    assert evaluation.systems[0].scores["bleu"].score > 25


def test_a_file_standard_input_and_the_api_agree(translate, translator, sample):
    lines = lines_of(sample.test.source)
    expected = texts(translator, lines)
    assert translate(sample.test.source).lines == expected
    assert translate(stdin="\n".join(lines)).lines == expected
    assert translate("-", stdin="\n".join(lines)).lines == expected


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_users_save_them_give_the_same_output(cli, toy, toy_model, tmp_path, form):
    source, docs = (resave(toy[role], form, tmp_path) for role in ("source", "docs"))
    clean = cli("translate", toy["source"], docs=toy["docs"], model=toy_model)
    assert cli("translate", source, docs=docs, model=toy_model).lines == clean.lines


def test_another_encoding_is_refused_until_it_is_named(translate, tmp_path):
    text = "OK\n点击这个按钮。\n"
    (tmp_path / "gbk").write_text(text, encoding="gbk")
    translate(tmp_path / "gbk").assert_refused(tmp_path / "gbk", "line 2", "--encoding")
    assert translate(tmp_path / "gbk", encoding="gbk").lines == translate(stdin=text).lines


def test_empty_lines_and_files_stay_empty(translate, tmp_path):
    lines = translate(stdin="\n点击这个按钮。\n \t\u3000\n\n", nbest=3, nbest_output=tmp_path / "nbest").lines
    assert [bool(line) for line in lines] == [False, True, False, False]
    assert {entry.split(" ||| ")[0] for entry in lines_of(tmp_path / "nbest")} == set("0123")
    empty = write_lines(tmp_path / "empty", [])
    assert translate(empty).lines == translate(empty, docs=empty).lines == []
    translate(empty, output=tmp_path / "out").ok()
    assert (tmp_path / "out").read_bytes() == b""


def test_stop_words_and_unknown_words_give_a_neutral_topic(translator):
    (alone,) = translator.translate(["你 的"])
    assert alone.text
    assert math.isfinite(alone.score)
    beside_unknown = translator.translate(["你 的", "zyx qwv", "的 了 在"])
    assert beside_unknown[0] == alone
    assert beside_unknown[1].text.lower() == "zyx qwv"
    assert translator.translate(["你 的", "这个程序可以打开很多文件。"])[0].features != alone.features


def test_a_paragraph_is_translated_sentence_by_sentence(translator, sample):
    sentences = [line for line in lines_of(sample.test.source) if line.endswith("。")][:6]
    assert texts(translator, ["".join(sentences)]) == [" ".join(texts(translator, sentences))]


def test_five_thousand_words_without_punctuation_lose_none(toy_model):
    rng = random.Random(1)
    marks = [f"w{number}" for number in range(2500)]
    line = " ".join(f"{mark} {rng.choice(['chat', 'chien'])}" for mark in marks)
    (text,) = texts(topicbtg.Translator.load(toy_model, beam=5), [line])
    counts = Counter(text.lower().split())
    assert all(counts[mark] == 1 for mark in marks)
    assert (counts["cat"], counts["dog"]) == (line.count("chat"), line.count("chien"))


@pytest.mark.parametrize("details", [False, True])
def test_time_grows_linearly_with_an_unpunctuated_line(toy_model, details):
    translator = topicbtg.Translator.load(toy_model, beam=5)

    def seconds(words):
        started = time.process_time()
        translator.translate(["le chat voit la pomme " * (words // 5)], details=details)
        return time.process_time() - started

    # Quadratic growth would make it a hundred times.
    assert min(seconds(5000), seconds(5000)) < 30 * max(seconds(500), seconds(500))


@pytest.mark.parametrize(
    "literal",
    [
        "https://Example.org/A_b?x=1&y=2#Top",
        "Ann.Lee@Example.org",
        "/usr/Local/bin/Run.sh",
        r"C:\Users\Ann\Notes.TXT",
        "`git  commit -m Fix`",
        "getUserName()",
        "--dry-run",
        "%s",
        "%(Count)d",
        "{userName}",
        "1,234.56",
        "👩‍👩‍👧",
        *RESERVED,
    ],
)
def test_literals_are_copied_exactly(translator, literal):
    for text in texts(translator, [f"请打开 {literal} 文件。", literal]):
        assert text.count(literal) == 1


def test_full_width_letters_and_digits_are_read_as_usual(translator):
    assert texts(translator, ["请打开ＰＤＦ文件１２。"]) == texts(translator, ["请打开PDF文件12。"])


def test_pretokenized_input_and_output_are_tokens(cli, toy_model):
    raw = cli("translate", model=toy_model, stdin="Le chat voit la pomme rouge.").ok().out
    tokens = cli("translate", model=toy_model, pretokenized=True, stdin="le chat voit la pomme rouge .").lines
    assert tokens == cli("tokenize", lang="en", stdin=raw).lines != [raw.strip()]


def test_output_does_not_depend_on_threads(translate, sample, tmp_path):
    source = write_lines(tmp_path / "long", lines_of(sample.train.source)[:160])
    for docs in (None, write_lines(tmp_path / "ids", lines_of(sample.train.docs)[:160])):
        outputs = set()
        for threads in (1, 4):
            result = translate(source, docs=docs, threads=threads, nbest=3, nbest_output=tmp_path / "nbest")
            outputs.add((result.ok().out, (tmp_path / "nbest").read_bytes()))
        assert len(outputs) == 1


def test_documents_do_not_depend_on_each_other_or_on_a_shared_translator(translate, translator, sample):
    rows = zip(lines_of(sample.test.docs), lines_of(sample.test.source), strict=True)
    documents = [[line for _, line in run] for _, run in groupby(rows, lambda row: row[0])]
    alone = [translator.translate(document) for document in documents]
    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(translator.translate, documents[::-1] * 2)) == alone[::-1] * 2
    together = translate(sample.test.source, docs=sample.test.docs).lines
    assert together == [translation.text for document in alone for translation in document]


@pytest.mark.parametrize("threads", [1, 2])
def test_an_endless_stream_is_read_only_a_little_ahead(translator, threads):
    read = 0

    def documents():
        nonlocal read
        while True:
            read += 1
            yield ["点击这个按钮。"]

    stream = translator.stream(documents(), threads=threads)
    assert len({next(stream)[0].text for _ in range(50)}) == 1
    stream.close()
    assert read < 100


@pytest.mark.parametrize("system", SYSTEMS)
def test_nbest_lists_are_distinct_ranked_and_add_up(translate, sample, sample_model, tmp_path, system):
    source = write_lines(tmp_path / "in", [*lines_of(sample.test.source)[:8], "打开 a ||| b。点击按钮。"])
    best = translate(source, system=system, nbest=10, nbest_output=tmp_path / "nbest").lines
    assert best == translate(source, system=system).lines
    weights = topicbtg.Translator.load(sample_model, system=system).weights
    entries = [line.split(" ||| ") for line in lines_of(tmp_path / "nbest")]
    lists = [(int(number), list(run)) for number, run in groupby(entries, lambda entry: entry[0])]
    assert [number for number, _ in lists] == list(range(len(best)))
    assert max(len(run) for _, run in lists) == 10
    for number, run in lists:
        _, candidates, features, scores = zip(*run, strict=True)
        assert candidates[0].replace("&#124;", "|") == best[number]
        assert len(set(candidates)) == len(candidates)
        assert list(scores) == sorted(scores, key=float, reverse=True)
        for fields, score in zip(map(str.split, features), scores, strict=True):
            assert fields[::2] == [f"{name}=" for name in weights]
            total = sum(w * float(value) for w, value in zip(weights.values(), fields[1::2], strict=True))
            assert total == pytest.approx(float(score), abs=0.01)


@pytest.mark.parametrize(
    ("options", "mention"),
    [
        ({"system": "best"}, "baseline"),
        ({"system": "dt"}, "baseline"),
        ({"beam": 0}, "--beam"),
        ({"threads": 0}, "--threads"),
        ({"nbest": 5}, "--nbest-output"),
        ({"docs": "absent.docs"}, "absent.docs"),
        ({"output": "absent/out"}, "absent/out"),
        ({"model": "absent"}, "not a model folder"),
    ],
)
def test_bad_options_are_refused(translate, options, mention):
    translate(stdin="点击这个按钮。", **options).assert_refused(mention)


def test_ids_out_of_step_are_refused_and_the_old_output_stays(translate, tmp_path):
    source, ids = write_lines(tmp_path / "in", "一二三"), write_lines(tmp_path / "ids", "ab")
    output = write_lines(tmp_path / "out", ["old"])
    translate(source, docs=ids).assert_refused("has 3 lines", "has 2 lines")
    for threads in (1, 2):
        result = translate(docs=ids, output=output, threads=threads, stdin="一\n二\n三\n")
        result.assert_refused("standard input has 3 lines", "has 2 lines")
    assert lines_of(output) == ["old"]
    assert set(tmp_path.iterdir()) == {source, ids, output}


def test_a_full_disk_keeps_the_old_output(translate, sample, tmp_path):
    output = write_lines(tmp_path / "out", ["old"])
    with disk_full_at(100):
        result = translate(sample.test.source, output=output)
    result.assert_refused(output)
    assert lines_of(output) == ["old"]


def test_an_output_never_overwrites_an_input(translate, tmp_path):
    source = write_lines(tmp_path / "in", ["点击这个按钮。"])
    translate(source, output=source).assert_refused("overwrite")
    translate(source, output=tmp_path / "a", nbest=2, nbest_output=tmp_path / "a").assert_refused("overwrite")
    assert lines_of(source) == ["点击这个按钮。"]


def test_the_api_refuses_a_string_for_a_document(translator):
    assert translator.translate([]) == []
    with pytest.raises(topicbtg.InputError, match="list of lines"):
        translator.translate("点击这个按钮。")


@pytest.mark.parametrize("details", [False, True])
@pytest.mark.parametrize("amount", ["3.5万", "3.5萬", "３．５万"])
def test_an_amount_keeps_its_value_in_every_script(translator, amount, details):
    assert "35,000" in translator.translate([f"有{amount}个文件。"], details=details)[0].text
