"""What the Python API adds to plain translation."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

import topicbtg
from support.commands import lines_of
from support.corpora import write_lines
from topicbtg import InputError, Node, Phrase, Translator
from topicbtg.data.files.documents import read_documents

AWKWARD = [
    "请打开烤箱。把盐放在锅里。",
    "",
    "他有3万个 <s> 犇犇文件夹 https://example.org/a",
    "你可以改变程序的设置。",
]


@pytest.fixture(scope="module")
def documents(sample):
    return list(read_documents(sample.test.source, sample.test.docs, "utf-8"))


@pytest.fixture(scope="module", params=["topics", "full"])
def translator(sample_model, request):
    return Translator.load(sample_model, system=request.param)


def weighted(features, translator):
    return sum(value * translator.weights[name] for name, value in features.items())


def leaves(tree, swap):
    if isinstance(tree, Phrase):
        return [tree]
    children = tree.children[::-1] if swap and tree.inverted else tree.children
    return [leaf for child in children for leaf in leaves(child, swap)]


def length_gap(pair):
    return abs(len(pair.source) - len(pair.target))


def test_a_documents_own_topics_give_its_own_translation(translator, documents):
    for document in documents:
        shares = translator.topics(document)
        assert sum(shares) == pytest.approx(1)
        own = translator.translate(document, details=True)
        assert translator.translate(document[2:5], topics=shares, details=True) == own[2:5]


def test_given_topics_reach_the_words_and_the_score(translator, documents):
    scores = set()
    for topic in range(4):
        (result,) = translator.translate(documents[0][:1], topics=5 * np.eye(4)[topic], details=True)
        assert result.details.topics == np.eye(4)[topic].tolist()
        assert set(result.details.word_topics) - {None} == {topic}
        scores.add(result.score)
    assert len(scores) == 4


def test_the_baseline_ignores_topics(sample_model, documents):
    baseline = Translator.load(sample_model, system="baseline")
    assert baseline.translate(documents[0], topics=[0, 0, 1e308, 1e308]) == baseline.translate(documents[0])


def test_a_topics_words_make_a_document_of_that_topic(translator):
    for topic, words in enumerate(translator.topic_words(8)):
        assert len(words) == 8
        assert np.argmax(translator.topics([" ".join(words)])) == topic
    assert translator.topics([]) == [0.25] * 4


def test_phrases_tile_both_sides_and_the_trees_order_them(translator, documents):
    lines = [*AWKWARD, *(line for document in documents[:4] for line in document)]
    lists = translator.nbest(lines, 4, details=True)
    assert [each[0].text for each in lists] == [each.text for each in translator.translate(lines)]
    assert len(lists[0][0].details.trees) == 2
    inversions = 0
    for line, result in (
        (line, result) for line, results in zip(lines, lists, strict=True) for result in results
    ):
        phrases, trees = result.details.phrases, result.details.trees
        assert [leaf for tree in trees for leaf in leaves(tree, swap=True)] == phrases
        in_source = [leaf for tree in trees for leaf in leaves(tree, swap=False)]
        assert "".join(each.source for each in in_source).replace(" ", "") == line.replace(" ", "")
        assert "".join(each.target for each in phrases).replace(" ", "") == result.text.replace(" ", "")
        for each in phrases:
            assert (line[slice(*each.source_span)], result.text[slice(*each.target_span)]) == (
                each.source,
                each.target,
            )
            assert each.source.replace(" ", "") in "".join(
                result.details.source_tokens[slice(*each.source_token_span)]
            )
        for i, j in result.details.links:
            assert any(i in range(*p.source_token_span) and j in range(*p.target_token_span) for p in phrases)
        inversions += in_source != phrases
    assert inversions > 10


def test_a_swapped_pair_is_an_inverted_node(toy_model):
    # A reward for each phrase makes every word one.
    (result,) = Translator.load(toy_model, weights={"phrases": 30}).translate(["pomme rouge"], details=True)
    (tree,) = result.details.trees
    assert result.text == "red apple"
    assert isinstance(tree, Node) and tree.inverted
    assert [(leaf.source, leaf.target) for leaf in tree.children] == [
        ("pomme", "apple"),
        ("rouge", "red"),
    ]  # a lower-case start stays so


def test_an_alternatives_score_is_that_of_the_derivation_with_it(sample_model, documents):
    translator, checked = Translator.load(sample_model, beam=200), 0
    for best, *others in translator.stream(documents[:3], nbest=30, alternatives=50):
        for other in others:
            if shape(other.details.trees) != shape(best.details.trees):
                continue
            pairs = zip(best.details.phrases, other.details.phrases, strict=True)
            changed = [(old, new) for old, new in pairs if old.target.lower() != new.target.lower()]
            if len(changed) == 1:
                ((old, new),) = changed
                (listed,) = (each for each in old.alternatives if each.text.lower() == new.target.lower())
                assert listed.score == pytest.approx(other.score - best.score, abs=1e-3)
                changes = {name: other.features[name] - value for name, value in best.features.items()}
                assert listed.features == pytest.approx(changes, abs=1e-3)
                checked += 1
    assert checked > 30


def shape(trees):
    return [t.source_span if isinstance(t, Phrase) else (t.inverted, shape(t.children)) for t in trees]


def test_terms_dropped_words_and_stored_lines_have_details(sample_model, tmp_path):
    translator = Translator.load(
        sample_model,
        unknown="drop",
        glossary=write_lines(tmp_path / "terms.tsv", ["烤箱\tBig Stove"]),
        memory=write_lines(tmp_path / "memory.tsv", ["你好\tHello there"]),
    )
    result, stored = translator.translate(["犇，请打开烤箱。", "你好"], alternatives=2)
    phrases = {phrase.source: phrase for phrase in result.details.phrases}
    assert (phrases["烤箱"].target, phrases["烤箱"].alternatives) == ("Big Stove", ())
    assert phrases["犇"].target == ""
    assert (stored.text, stored.details.phrases, stored.details.trees) == ("Hello there", [], [])


def test_candidates_are_ranked_under_the_topics(translator):
    found = translator.candidates("加入", [1, 0, 0, 0])
    assert {"add", "join"} & {candidate.text for candidate in found}
    assert all(better.score >= worse.score for better, worse in pairwise(found))
    assert [c.score for c in found] == pytest.approx([weighted(c.features, translator) for c in found])
    assert found != translator.candidates("加入", [0, 1, 0, 0])
    for absent in ("", "犇", "加入 加入 加入", "加入。加入。", "加入 " * 600):
        assert translator.candidates(absent) == []


@pytest.mark.parametrize("space", ["source", "target"])
def test_vectors_give_the_decoders_cosines(sample_model, space):
    translator, topics = Translator.load(sample_model, system="topics"), [4, 1, 0, 2]
    for phrase in ("加入", "打开烤箱"):
        found = translator.candidates(phrase, topics)
        (source,) = translator.embed([phrase], topics, space=space)
        targets = translator.embed(
            [candidate.text for candidate in found], topics, side="target", space=space
        )
        assert targets.dtype == np.float32 and len(targets)
        assert targets @ source == pytest.approx([c.features[f"{space}_cosine"] for c in found], abs=1e-3)
    borrowed = Translator.load(sample_model, system="baseline").embed(["加入"], topics)
    assert np.array_equal(borrowed, translator.embed(["加入"], topics))
    assert translator.embed([]).shape == (0, len(source))


def test_an_added_feature_sums_over_the_pairs_of_each_document(sample_model, documents):
    features = {"length": lambda pair: len(pair.target), "first_topic": lambda pair: pair.topics[0]}
    translator = Translator.load(
        sample_model, features=features, weights={"first_topic": -0.4, "length": 0.3}
    )
    for document in documents:
        share = translator.topics(document)[0]
        for result in translator.translate(document):
            values = result.features
            assert values["length"] == values["words"] - values["copied"]
            assert values["first_topic"] == pytest.approx(
                share * (values["phrases"] - values["copied"]), rel=1e-4
            )
            assert result.score == pytest.approx(weighted(values, translator), abs=1e-3)


def test_an_added_feature_can_choose_a_word(sample_model):
    def text(weight):
        features = {"says_join": lambda pair: "join" in pair.target}
        translator = Translator.load(sample_model, features=features, weights={"says_join": weight})
        return translator.translate(["加入"])[0].text.lower()

    assert "join" in text(50)
    assert "join" not in text(-50)


def test_tune_finds_the_weight_of_an_added_feature_and_leaves_the_folder_alone(model_copy, sample):
    pairs = zip(lines_of(sample.dev.source), lines_of(sample.dev.target), strict=True)
    wanted = {
        word for _, target in pairs for word in target.lower().replace(".", " . ").replace(",", " , ").split()
    }
    features = {"unwanted": lambda pair: sum(word not in wanted for word in pair.target)}
    files = {"source": sample.dev.source, "references": sample.dev.target, "docs": sample.dev.docs}
    tuned = topicbtg.tune(model_copy, **files, system="baseline", features=features, rounds=3, threads=1)
    assert tuned.weights["unwanted"] < 0 and tuned.bleu > tuned.start_bleu
    assert not list(model_copy.glob("weights/*"))

    translator = Translator.load(model_copy, system="baseline", features=features, weights=tuned.weights)
    lists = translator.stream(read_documents(sample.dev.source, sample.dev.docs, "utf-8"))
    output = write_lines(model_copy.parent / "output", [best.text for (best,) in lists])
    scores = topicbtg.evaluate([output], [sample.dev.target], lowercase=True, metrics=["bleu"], samples=1)
    assert scores.systems[0].bleu.score == pytest.approx(tuned.bleu, abs=0.5)


def test_an_error_in_a_feature_reaches_the_caller_unchanged(sample_model):
    def failing(pair):
        raise RuntimeError("mine")

    translator = Translator.load(sample_model, features={"failing": failing}, weights={"failing": 1})
    with pytest.raises(RuntimeError, match=r"^mine$"):
        translator.translate(["加入"], threads=2)


def test_threads_that_share_a_translator_get_what_one_alone_gets(sample_model, documents):
    features = {"gap": lambda pair: length_gap(pair) * pair.topics[1]}
    translator = Translator.load(sample_model, features=features, weights={"gap": -1})

    def work(number):
        topics = np.eye(4)[number % 4]
        translated = translator.translate(
            documents[number % len(documents)][:4], topics=topics, alternatives=2
        )
        return translated, translator.candidates("位置", topics), translator.embed(["位置"], topics).tolist()

    with ThreadPoolExecutor(8) as executor:
        together = list(executor.map(work, range(24)))
    assert together == list(map(work, range(24)))


@pytest.mark.parametrize(
    ("call", "mention"),
    [
        (lambda t: t.translate("加入"), "list of lines"),
        (lambda t: t.translate(None), "list of lines"),
        (lambda t: t.translate(["加入", b"x"]), "Line 2 is of type bytes"),
        (lambda t: t.translate(["\udc80"]), "surrogate"),
        (lambda t: t.topics("加入"), "list of lines"),
        (lambda t: t.translate([], topics=[1, 2]), "4 numbers"),
        (lambda t: t.translate([], topics="neutral"), "4 numbers"),
        (lambda t: t.translate([], topics={0: 1}), "4 numbers"),
        (lambda t: t.translate([], topics=[0, 0, 0, 0]), "above 0"),
        (lambda t: t.translate([], topics=[1, -1, 1, 1]), "0 or more"),
        (lambda t: t.translate([], topics=[1, np.nan, 1, 1]), "0 or more"),
        (lambda t: t.translate([], topics=[1, 1, 1, 1], window=3), "not both"),
        (lambda t: t.translate([], alternatives=-1), "alternatives is -1"),
        (lambda t: t.nbest([], 2.5), "2.5"),
        (lambda t: t.topic_words(0), "count is 0"),
        (lambda t: t.candidates(["加入"]), "list"),
        (lambda t: t.embed("加入"), "not one string"),
        (lambda t: t.embed([" "]), "no words"),
        (lambda t: t.embed(["加入"], side="zh"), "side is 'zh'"),
    ],
)
def test_a_wrong_argument_is_an_input_error(sample_model, call, mention):
    with pytest.raises(InputError, match=mention):
        call(Translator.load(sample_model))


@pytest.mark.parametrize(
    ("features", "weights", "mention"),
    [
        ({"gap": length_gap}, None, "has no weight"),
        ({"lm": length_gap}, {"lm": 1}, "already"),
        ({"gap": 3}, {"gap": 1}, "function"),
        ([length_gap], None, "by name"),
        (None, [1.0], "by name"),
        (None, {"gap": 1}, "no feature 'gap'"),
        (None, {"lm": "high"}, "weight of 'lm'"),
        ({"gap": lambda pair: None}, {"gap": 1}, "value of 'gap' is None"),
        ({"gap": lambda pair: np.inf}, {"gap": 1}, "value of 'gap' is inf"),
        ({"gap": lambda pair: np.ones(2)}, {"gap": 1}, "value of 'gap'"),
        ({"gap": lambda pair: 10**400}, {"gap": 1}, "value of 'gap'"),
    ],
)
def test_a_wrong_feature_or_weight_is_an_input_error(sample_model, features, weights, mention):
    with pytest.raises(InputError, match=mention):
        Translator.load(sample_model, features=features, weights=weights).translate(["加入"])


def test_the_translator_prints_nothing_and_imports_only_what_it_uses(sample_model):
    program = f"""
import sys, topicbtg
translator = topicbtg.Translator.load({str(sample_model)!r})
translator.translate(["加入"])
optional = "details", "derivation", "given_topics", "phrase_features", "phrase_vectors"
assert "topicbtg.translation.translator" in sys.modules and "topicbtg.reports" not in sys.modules
assert not any("topicbtg.translation." + name in sys.modules for name in optional)
translator.translate(["加入"], topics=translator.topics(["盐"]), alternatives=1)
translator.candidates("加入"), translator.embed(["加入"]), translator.topic_words()
assert not {{"torch", "scipy"}} & set(sys.modules)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "", "")
