"""`tune --nbest-input` and `rerank`."""

import itertools

import numpy as np
import pytest
from sacrebleu.metrics import BLEU, CHRF, TER

from support.commands import SAME_LINES, lines_of, resave
from support.corpora import write_lines
from topicbtg.scoring.moses_nbest import read_nbest

LINES, CANDIDATES = 6, 5
ORACLES = {"bleu": BLEU(lowercase=True), "chrf": CHRF(lowercase=True), "ter": TER()}


def random_lists(folder, seed):
    """References, each line's candidates, and their three features, which are unrelated to quality."""
    random = np.random.default_rng(seed)
    references = [random.choice(list("abcdefgh"), 8) for _ in range(LINES)]
    texts = [
        [" ".join(np.where(random.random(8) < 0.3, "x", words)) for _ in range(CANDIDATES)]
        for words in references
    ]
    features = random.normal(size=(LINES, CANDIDATES, 3)).round(3) * [1, 10, 0.1]
    entries = [
        f"{line} ||| {text} ||| LM0= {a} TM0= {b} {c} ||| {a + b}"
        for line in range(LINES)
        for text, (a, b, c) in zip(texts[line], features[line], strict=True)
    ]
    files = {
        "nbest_input": write_lines(folder / "nbest", entries),
        "reference": write_lines(folder / "ref", map(" ".join, references)),
    }
    return files, texts, features


@pytest.mark.parametrize(
    ("seed", "metric"), [*itertools.product(range(3), ["bleu"]), (3, "chrf"), (4, "ter")]
)
def test_mert_reaches_the_best_of_a_brute_force_search(cli, tmp_path, seed, metric):
    files, texts, features = random_lists(tmp_path, seed)

    def merit(output):
        return ORACLES[metric].corpus_score(output, [lines_of(files["reference"])]).score * (
            -1 if metric == "ter" else 1
        )

    tried = np.random.default_rng(0).normal(size=(3, 20_000)) / [[1], [10], [0.1]]
    choices = np.unique((features @ tried).argmax(axis=1), axis=1).T
    best = max(merit([line[at] for line, at in zip(texts, choice, strict=True)]) for choice in choices)

    tuned = cli("tune", **files, output=tmp_path / "weights", metric=metric, threads=1).ok()
    reached = merit(cli("rerank", files["nbest_input"], weights=tmp_path / "weights").ok().lines)
    assert reached >= best - 1e-9
    assert tuned.lines[0].endswith(f" to {abs(reached):.2f}")


@pytest.mark.parametrize("optimizer", ["mert", "mira"])
def test_a_feature_added_to_our_own_lists_gets_a_weight_that_helps(cli, toy, toy_model, tmp_path, optimizer):
    nbest, reference = tmp_path / "nbest", tmp_path / "ref"
    first = cli("translate", toy["source"], model=toy_model, nbest=8, nbest_output=nbest).ok().lines
    entries = [entry.split(" ||| ") for entry in lines_of(nbest)]
    wanted = {line: text for line, text, *_ in entries}
    write_lines(reference, wanted.values())
    write_lines(nbest, [f"{n} ||| {t} ||| {f} hint= {int(t == wanted[n])} ||| {s}" for n, t, f, s in entries])
    tuned = cli(
        "tune", nbest_input=nbest, reference=reference, output=tmp_path / "w", optimizer=optimizer, threads=1
    )
    before = ORACLES["bleu"].corpus_score(first, [list(wanted.values())]).score
    assert f"from {before:.2f} to 100.00" in tuned.ok().out
    assert cli("rerank", stdin=nbest.read_text(), weights=tmp_path / "w").lines == list(wanted.values())


def test_the_ways_that_decoders_write_features_are_read(tmp_path):
    path = write_lines(
        tmp_path / "nbest",
        [
            "2 ||| a &#124; b &amp;#124; ||| d: 1 2 lm: -3 ||| -1 ||| 0-0",
            "",
            "0|||c|||lm=-4 sparse_x=1e-2",
            "2 |||  ||| d= 5 d= 6 ||| 0",
        ],
    )
    lists = read_nbest([path], "utf-8")
    assert (lists.names, lists.missing_lines) == (["d", "d_2", "lm", "sparse_x"], 1)
    assert (lists.texts, lists.line_offsets.tolist()) == (["c", "", "a | b &#124;", ""], [0, 1, 2, 4])
    assert lists.features == pytest.approx(
        np.array([[0, 0, -4, 0.01], [0, 0, 0, 0], [1, 2, -3, 0], [5, 6, 0, 0]])
    )


def test_files_as_users_save_them_rerank_alike(cli, tmp_path):
    files, texts, features = random_lists(tmp_path, 0)
    expected = [line[at] for line, at in zip(texts, (features @ [1, -2, 30]).argmax(axis=1), strict=True)]
    moses = write_lines(tmp_path / "moses", ["[weight]", "LM0= 1", "", "TM0= -2 30"])
    plain = write_lines(tmp_path / "plain", ["# mine", "TM0_2\t30", "LM0 = 1", "TM0 -2 # flipped"])
    for form, weights in zip(SAME_LINES, itertools.cycle([moses, plain])):
        nbest, weights = (resave(path, form, tmp_path) for path in (files["nbest_input"], weights))
        assert cli("rerank", nbest, weights=weights).lines == expected, form


@pytest.mark.parametrize(
    ("entry", "mention"),
    [
        ("just text", "Moses"),
        ("-1 ||| a ||| LM0= 1 ||| 1", "Moses"),
        ("6 ||| a ||| LM0= 1 ||| 1", "from 0"),
        ("0 ||| a ||| LM0= nan ||| 1", "finite"),
        ("0 ||| a ||| LM0= 0,5 ||| 1", "0,5"),
        ("0 ||| a ||| b ||| LM0= 1 ||| 1", "&#124;"),
    ],
)
def test_a_bad_entry_is_named(cli, tmp_path, entry, mention):
    files, _, _ = random_lists(tmp_path, 0)
    write_lines(files["nbest_input"], [*lines_of(files["nbest_input"]), entry])
    cli("tune", **files).assert_refused(files["nbest_input"], "line 31", mention)


def test_options_and_weights_that_do_not_fit_are_refused(cli, tmp_path):
    files, _, _ = random_lists(tmp_path, 0)
    cli("tune", **files, beam=50).assert_refused("--beam")
    cli("tune", **files, output=files["reference"]).assert_refused("overwrite")
    other = write_lines(tmp_path / "other", ["lm 1"])
    cli("rerank", files["nbest_input"], weights=other).assert_refused(other, "LM0")
    assert (
        "no weight for TM0, TM0_2"
        in cli("rerank", files["nbest_input"], weights=write_lines(other, ["LM0 1"])).notices
    )
