import numpy as np
import pytest
from sacrebleu.metrics import BLEU, CHRF, TER

from topicbtg.tuning._kernels import PoolKernels
from topicbtg.tuning.metrics import METRICS, ReferenceBleu, ReferenceTer, choose_tokenizer, prepare_metric
from topicbtg.tuning.sequences import pack_sequences


def text(words):
    return " ".join(map(str, words))


@pytest.mark.parametrize("reference_count", [1, 3])
def test_native_bleu_statistics_and_scores_equal_sacrebleus(reference_count):
    random = np.random.default_rng(reference_count)
    vocabulary = np.array([0, 1, 2, 2**32 - 1], np.uint32)

    def sequences(count):
        return [[random.choice(vocabulary, random.integers(12)) for _ in range(count)] for _ in range(60)]

    candidates, references = sequences(4), sequences(reference_count)
    rows = pack_sequences(candidates).statistics(pack_sequences(references), "bleu")
    oracle = BLEU(tokenize="none")
    expected = [
        oracle.corpus_score([text(words)], [[text(reference)] for reference in line_references])
        for line, line_references in zip(candidates, references, strict=True)
        for words in line
    ]
    assert rows.tolist() == [[s.sys_len, s.ref_len, *s.counts, *s.totals] for s in expected]
    alone = [PoolKernels(np.array([0, 1]), np.zeros((1, 1), np.float32), row[None]) for row in rows]
    assert [pool.score(np.ones(1)) for pool in alone] == pytest.approx([s.score for s in expected])


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("reference_count", [1, 3])
def test_the_optimisers_score_a_pool_as_sacrebleu_scores_its_text(name, reference_count):
    random = np.random.default_rng(reference_count)

    def lines(words):
        return [" ".join(random.choice(words, random.integers(9))) for _ in range(40)]

    references = [lines(["a", "B", "ab,", "été"]) for _ in range(reference_count)]
    output, metric = lines(["A", "b", "ab,", "new", "other"]), prepare_metric(name, references, True)
    candidates = pack_sequences([[np.array(metric.encode(line), np.uint32)] for line in output])
    rows = candidates.statistics(pack_sequences(metric.reference_ids), name)
    merit = PoolKernels(np.arange(41), np.zeros((1, 40), np.float32), rows, name).score(np.ones(1))
    oracle = {"bleu": BLEU(lowercase=True), "chrf": CHRF(lowercase=True), "ter": TER()}[name]
    assert (100 - merit if name == "ter" else merit) == pytest.approx(
        oracle.corpus_score(output, references).score
    )


def garble(words, random):
    """Move some blocks and change some words, as a translation does."""
    words = list(words)
    for _ in range(random.integers(4)):
        first, length, place = random.integers(len(words) + 1, size=3)
        block = words[first : first + length]
        del words[first : first + length]
        words[place:place] = block
    return [word if random.random() < 0.85 else "x" for word in words if random.random() < 0.9]


@pytest.mark.parametrize(("longest", "vocabulary", "pairs"), [(12, 3, 200), (25, 15, 50), (80, 200, 5)])
def test_native_ter_equals_sacrebleus(longest, vocabulary, pairs):
    random = np.random.default_rng(longest)
    originals = [random.integers(vocabulary, size=random.integers(longest)) for _ in range(pairs)]
    assert_same_edits([text(garble(words, random)) for words in originals], list(map(text, originals)))


def test_native_ter_equals_sacrebleus_at_the_limits_of_its_search():
    random = np.random.default_rng(0)
    pairs = [
        (random.integers(2, size=32), random.integers(2, size=32)),  # runs out of moves to try
        (range(40, 70), range(70)),  # the best path leaves the band
        (range(70), range(40, 70)),
        ([70, 3], range(130)),  # a steep diagonal
        ([*range(1, 56), 0], range(56)),  # too far to move
        ([*range(12, 26), *range(12)], range(26)),  # too long a block
        ([], range(3)),
        (range(3), []),
    ]
    assert_same_edits([text(pair[0]) for pair in pairs], [text(pair[1]) for pair in pairs])


def assert_same_edits(hypotheses, references):
    expected = [TER().sentence_score(h, [r]) for h, r in zip(hypotheses, references, strict=True)]
    rows = ReferenceTer([references], False).statistics(hypotheses)
    assert rows.tolist() == [[score.num_edits, score.ref_length] for score in expected]


@pytest.mark.parametrize("lowercase", [False, True])
def test_prepared_references_serve_many_outputs(lowercase):
    references = [["The cat sat on the mat.", ""], ["A cat is sitting on the mat.", "Good morning, all."]]
    prepared = ReferenceBleu(references, lowercase)
    for output in (["the cat sat on a mat.", "Good morning"], ["", "good Morning, all."]):
        assert prepared.score(output) == BLEU(lowercase=lowercase).corpus_score(output, references).score
    with pytest.raises(ValueError, match="1 hypotheses for 2"):
        prepared.score(["the cat"])


@pytest.mark.parametrize(
    ("line", "tokenizer"),
    [
        ("今天天气很好。", "zh"),
        ("运行 sudo apt install python3 来安装 Python。", "zh"),
        ("Li Bai (李白) was a poet of the Tang dynasty.", "13a"),
        ("今日はいい天気ですね。", "char"),
        ("วันนี้อากาศดีมาก", "char"),
        ("The city of Bangkok (กรุงเทพ) lies on a river.", "13a"),
        ("오늘 날씨가 좋다", "13a"),
        ("", "13a"),
    ],
)
def test_the_tokenizer_follows_the_script(line, tokenizer):
    assert choose_tokenizer([[line]]) == tokenizer
