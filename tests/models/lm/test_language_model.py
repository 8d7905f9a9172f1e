import gzip
import random
import shutil
import subprocess
from collections import Counter

import pytest

from support.corpora import letters, write_lines
from support.kenlm_module import kenlm
from support.workspaces import workspace
from topicbtg.data.errors import InputError
from topicbtg.data.text.word_ids import Sentences
from topicbtg.models.lm import _lm, kneser_ney
from topicbtg.models.lm.arpa import write_arpa
from topicbtg.models.lm.language_model import import_model, spell
from topicbtg.models.store.disk_arrays import StoredArray, StoredRows
from topicbtg.models.store.workspace import new_file

WORDS = letters(300)


def zipf_text(seed, sentences):
    rng = random.Random(seed)
    weights = [rank**-1.3 for rank in range(1, len(WORDS))]
    return [rng.choices(range(1, len(WORDS)), weights, k=rng.randint(1, 9)) for _ in range(sentences)]


def write_model(path, text, minimum_counts, **limits):
    sentences, folder = Sentences.from_lists(text), path.parent
    rows = StoredRows(*(StoredArray.save(new_file(folder), array) for array in vars(sentences).values()))
    space = workspace(folder, **limits)
    model = kneser_ney.estimate([rows], len(WORDS), minimum_counts, space, folder)
    with path.open("wb") as file:
        write_arpa(model, WORDS.words, file, space, folder)
    return model


def textbook_model(text, minimum_counts):
    """{n-gram: (probability, back-off)} by Chen and Goodman's equations, one n-gram at a time."""
    marked = [("<s>", *(WORDS.words[word] for word in sentence), "</s>") for sentence in text]
    order = len(minimum_counts)
    counts = Counter(s[i : i + n] for s in marked for n in range(1, order + 1) for i in range(len(s) - n + 1))
    predecessors = Counter(ngram[1:] for ngram in counts)
    adjusted = {g: counts[g] if len(g) == order or g[0] == "<s>" else predecessors[g] for g in counts}
    del adjusted["<s>",]
    totals, kept_mass, own = Counter(), Counter(), {("<unk>",): 0}
    with_count = Counter((len(ngram), count) for ngram, count in adjusted.items())
    for ngram, count in adjusted.items():
        n, c = len(ngram), min(count, 3)
        y = with_count[n, 1] / (with_count[n, 1] + 2 * with_count[n, 2])
        totals[ngram[:-1]] += count
        if counts[ngram] >= minimum_counts[n - 1]:
            own[ngram] = count - (c - (c + 1) * y * with_count[n, c + 1] / with_count[n, c])
            kept_mass[ngram[:-1]] += own[ngram]
    uniform = 1 / sum(len(ngram) == 1 for ngram in own)

    def backoff(context):
        return 1 - kept_mass[context] / totals[context] if totals[context] else 1

    def probability(ngram):
        lower = probability(ngram[1:]) if len(ngram) > 1 else uniform
        return own[ngram] / totals[ngram[:-1]] + backoff(ngram[:-1]) * lower

    return {("<s>",): (1, backoff(("<s>",)))} | {ngram: (probability(ngram), backoff(ngram)) for ngram in own}


def read_arpa(path):
    rows = [line.split("\t") for line in path.read_text().splitlines() if "\t" in line]
    return {row[1]: (float(row[0]), float(row[2]) if len(row) > 2 else 0) for row in rows}


@pytest.mark.parametrize("minimum_counts", [[1, 1], [1] * 5, [1, 1, 2, 2, 3]])
@pytest.mark.parametrize("text", [zipf_text(0, 600), zipf_text(1, 4), [[1, 2, 3]] * 9, [[1]]])
def test_every_distribution_sums_to_one(tmp_path, text, minimum_counts):
    write_model(tmp_path / "lm.arpa", text, minimum_counts)
    _lm.build_binary(tmp_path / "lm.arpa", tmp_path / "lm.bin")
    model = kenlm.Model(str(tmp_path / "lm.bin"))
    predicted = [*{WORDS.words[word] for sentence in text for word in sentence}, "</s>", "<unk>"]
    for sentence in [*text[:8], *zipf_text(2, 4)]:
        state = kenlm.State()
        model.BeginSentenceWrite(state)
        for word in [*sentence, 1]:
            total = sum(10 ** model.BaseScore(state, each, kenlm.State()) for each in predicted)
            assert total == pytest.approx(1, abs=1e-4)
            before, state = state, kenlm.State()
            model.BaseScore(before, WORDS.words[word], state)


@pytest.mark.parametrize("minimum_counts", [[1] * 4, [1, 1, 2, 2, 3], [1, 2, 2]])
def test_the_estimate_is_the_textbooks(tmp_path, minimum_counts):
    text = zipf_text(0, 1500)
    assert not write_model(tmp_path / "lm.arpa", text, minimum_counts).fallback_orders
    found = {tuple(ngram.split()): logs for ngram, logs in read_arpa(tmp_path / "lm.arpa").items()}
    expected = textbook_model(text, minimum_counts)
    assert found.keys() == expected.keys()
    assert all([10**log for log in found[g]] == pytest.approx(expected[g], rel=1e-5) for g in found)


@pytest.mark.parametrize("minimum_counts", [[1, 1], [1] * 6, [1, 1, 2, 2]])
def test_the_model_does_not_depend_on_the_memory_or_the_workers(tmp_path, minimum_counts):
    write_model(tmp_path / "whole.arpa", zipf_text(3, 300), minimum_counts, threads=1)
    write_model(tmp_path / "spilled.arpa", zipf_text(3, 300), minimum_counts, memory=100_000)
    assert (tmp_path / "whole.arpa").read_bytes() == (tmp_path / "spilled.arpa").read_bytes()


def test_only_degenerate_text_needs_fallback_discounts(tmp_path):
    assert write_model(tmp_path / "lm.arpa", zipf_text(0, 300), [1] * 3).fallback_orders == []
    assert write_model(tmp_path / "lm.arpa", [[1, 2, 3]] * 9, [1] * 3).fallback_orders == [1, 2, 3]


@pytest.mark.skipif(not shutil.which("lmplz"), reason="lmplz is not on the PATH")
@pytest.mark.parametrize("minimum_counts", [[1] * 4, [1, 1, 2, 2]])
def test_the_estimate_is_lmplzs(tmp_path, minimum_counts):
    text = zipf_text(0, 900)
    write_model(tmp_path / "ours.arpa", text, minimum_counts)
    write_lines(tmp_path / "text", (" ".join(WORDS.words[word] for word in sentence) for sentence in text))
    prune = ["--prune", *(str(count - 1) for count in minimum_counts)]
    command = ["lmplz", "-o", "4", "-S", "50M", "--text", "text", "--arpa", "theirs.arpa", *prune]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    ours, theirs = read_arpa(tmp_path / "ours.arpa"), read_arpa(tmp_path / "theirs.arpa")
    assert ours.keys() == theirs.keys()
    # lmplz counts the last n-gram of each order by its true count, which moves the discounts a little.
    assert all(ours[ngram] == pytest.approx(theirs[ngram], abs=0.01) for ngram in ours)


def test_spelling_keeps_words_apart_from_kenlms_own_and_from_each_other():
    words = ["<s>", "</s>", "<unk>", "<UNK>", "\\<s>", "\\\\<s>", "a\x0bb", "a\0b", "plain", "|||"]
    spelled = [spell(word) for word in words]
    assert len(set(spelled)) == len(words)
    assert not {"<s>", "</s>", "<unk>", "<UNK>"} & set(spelled)
    assert all(word.isprintable() for word in spelled)
    assert spelled[-2:] == words[-2:]


def test_a_users_model_is_the_same_from_arpa_gzip_and_binary(tmp_path):
    write_model(tmp_path / "lm.arpa", zipf_text(0, 50), [1] * 3)
    (tmp_path / "lm.arpa.gz").write_bytes(
        gzip.compress((tmp_path / "lm.arpa").read_bytes().replace(b"\n", b"\r\n"))
    )
    for given, binary in (("lm.arpa", "a.kenlm"), ("lm.arpa.gz", "b.kenlm"), ("a.kenlm", "c.kenlm")):
        import_model(tmp_path / given, tmp_path / binary)
        assert (tmp_path / binary).read_bytes() == (tmp_path / "a.kenlm").read_bytes()

    (tmp_path / "cut").write_bytes((tmp_path / "a.kenlm").read_bytes()[:500])
    for bad in (tmp_path / "cut", write_lines(tmp_path / "prose", ["not a model"])):
        with pytest.raises(InputError, match=f"{bad.name} cannot be used as a language model"):
            import_model(bad, tmp_path / "d.kenlm")
