"""The whole system learns what only a document's topic can tell, and the baseline cannot."""

import pytest

import topicbtg
from support import planted
from support.corpora import write_lines, write_parallel

UNSEEN = planted.NEIGHBOURS["test"]
KINDS = pytest.mark.parametrize("pair", [planted.ambiguous_pair, planted.reordering_pair])


@pytest.fixture(scope="module")
def translations(tmp_path_factory):
    """By system and topic, the translation of each line of an unseen document."""
    folder = tmp_path_factory.mktemp("planted")
    training = planted.documents("train", 60, planted=4)
    for source, _ in (pair for document in training for pair in document):
        words = set(source.split())
        assert not (words & {"bank", "very"} and words & set(UNSEEN))
    topicbtg.train(
        folder / "model",
        source_lang="xx",
        target_lang="yy",
        **write_parallel(folder, "train", training),
        alignments=write_lines(folder / "links", [planted.links(*p) for pairs in training for p in pairs]),
        pretokenized=True,
        settings={
            "topics.topics": 2,
            "tbrae.min_steps": 120,
            "tbrae.max_steps": 120,
            "context.max_tokens": 500,
        },
        threads=1,
    )
    dev = write_parallel(folder, "dev", planted.documents("dev", 4, planted=8))
    found = {}
    for system in ("baseline", "topics"):
        topicbtg.tune(
            folder / "model",
            source=dev["source"],
            references=dev["target"],
            docs=dev["docs"],
            system=system,
            threads=1,
        )
        translator = topicbtg.Translator.load(folder / "model", system=system)
        for topic, document in zip(planted.TOPICS, planted.documents("test", 2, len(UNSEEN)), strict=True):
            lines = [source for source, _ in document]
            texts = [translation.text for translation in translator.translate(lines)]
            found[system, topic] = dict(zip(lines, texts, strict=True))
    return found


@KINDS
def test_topics_follows_the_document(translations, pair):
    for topic in planted.TOPICS:
        expected = dict(pair(topic, neighbour) for neighbour in UNSEEN)
        assert {source: translations["topics", topic][source] for source in expected} == expected


@KINDS
def test_baseline_says_the_same_in_both_kinds_of_document(translations, pair):
    for neighbour in UNSEEN:
        (source, river), (same_source, money) = (pair(topic, neighbour) for topic in planted.TOPICS)
        assert source == same_source
        assert river != money
        assert translations["baseline", "river"][source] == translations["baseline", "money"][source]


@pytest.mark.parametrize("system", ["baseline", "topics"])
def test_both_systems_translate_the_rest(translations, system):
    for topic in planted.TOPICS:
        plain = {s: t for s, t in translations[system, topic].items() if not s.endswith((" bank", " very"))}
        assert sum(text == source.upper() for source, text in plain.items()) >= 0.8 * len(plain) > 0
