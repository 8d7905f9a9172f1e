import re

import pytest
import rjieba

from topicbtg.data.demo.sample import write_sample


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return write_sample(tmp_path_factory.mktemp("demo") / "new" / "folder")


def rows(split):
    columns = (path.read_text("utf-8").splitlines() for path in (split.docs, split.source, split.target))
    return list(zip(*columns, strict=True))


def all_rows(sample):
    return rows(sample.train) + rows(sample.dev) + rows(sample.test)


def topic(name):
    return name.partition("-")[0]


def test_every_set_has_every_topic(sample):
    for split in (sample.train, sample.dev, sample.test):
        assert {topic(name) for name, _, _ in rows(split)} == {"software", "cooking", "travel", "football"}


def test_documents_are_whole_and_no_sentence_recurs(sample):
    names, sources, targets = zip(*all_rows(sample), strict=True)
    assert 500 <= len(names) <= 700
    assert len(set(sources)) == len(set(targets)) == len(names)
    assert names == tuple(name for name in dict.fromkeys(names) for _ in range(12))


def test_train_has_nearly_every_held_out_word(sample):
    known = set(rjieba.cut(sample.train.source.read_text("utf-8")))
    for split in (sample.dev, sample.test):
        words = [word for _, source, _ in rows(split) for word in rjieba.cut(source)]
        assert sum(word in known for word in words) > 0.98 * len(words)


@pytest.mark.parametrize(
    ("word", "translations"),
    [
        ("打开", {"software": "open", "cooking": "turn"}),
        ("保存", {"software": "sav", "cooking": "stor"}),
        ("窗口", {"software": "window", "travel": "counter"}),
        ("加入", {"cooking": "add", "football": "join"}),
        ("记录", {"software": "log", "football": "record"}),
        ("位置", {"software": "location", "travel": "seat", "football": "position"}),
    ],
)
def test_a_word_translates_by_topic(sample, word, translations):
    for part in (rows(sample.train), rows(sample.dev) + rows(sample.test)):
        uses = [(topic(name), target.lower()) for name, source, target in part if word in source]
        assert {subject for subject, _ in uses} == set(translations)
        assert all(translations[subject] in target for subject, target in uses)


def test_literals_are_the_same_on_both_sides(sample):
    literal = re.compile(r"(?:https://|--|/)[a-z./]*[a-z]")
    found = [(literal.findall(source), literal.findall(target)) for _, source, target in all_rows(sample)]
    assert all(source == target for source, target in found)
    assert {text[0] for source, _ in found for text in source} == {"h", "-", "/"}


def test_a_second_run_leaves_the_files_untouched(sample):
    before = [path.stat().st_mtime_ns for path in sample.files]
    assert write_sample(sample.train.source.parent) == sample
    assert [path.stat().st_mtime_ns for path in sample.files] == before


def test_the_description_warns_the_user(sample):
    assert "model-written" in sample.description
    assert "mean little" in sample.description
