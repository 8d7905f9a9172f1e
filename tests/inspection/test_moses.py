import gzip
import random
import re
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

import topicbtg
from support.commands import RESERVED, SAME_LINES, contents, lines_of, resave, toy_documents
from support.corpora import QUICK, write_lines, write_parallel
from support.kenlm_module import kenlm
from support.table_reader import read_table, saved_table
from support.workspaces import workspace
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.model_folder import ModelFolder
from topicbtg.models.alignment.links import Links, read_links
from topicbtg.models.lm.language_model import BINARY_FILE, spell
from topicbtg.models.phrases.moses_import import import_table
from topicbtg.models.phrases.moses_table import read_moses_table
from topicbtg.models.phrases.moses_words import from_moses, to_moses
from topicbtg.models.phrases.table import PhraseSettings
from topicbtg.models.store.disk_arrays import StoredRows
from topicbtg.training.text import load_corpus

ODD_WORDS = [*RESERVED, "l'", '"', "&#124;", r"\<s>"]
TABLE = [
    "Chat ||| Cat ||| 0.1 0.1 0.1 0.1 2.718",
    "chat ||| cat ||| 0.5 0.25 0.125 1 2.718 ||| 0-0 ||| 8 32 4 ||| |||",
    "chat ||| tomcat ||| 0.01 0.01 0.01 0",
    "l&apos; ornithorynque ||| the platypus ||| 1 1 1 1 ||| 0-0 1-1",
    "voit %s ||| sees ||| 1 1 1 1",
    "a b c d e f g h ||| long ||| 1 1 1 1",
    "| ||| [X] ||| 1 1 1 1",
]


@pytest.fixture(scope="module")
def odd_model(tmp_path_factory):
    """Its text is full of the words that Moses reserves."""
    folder = tmp_path_factory.mktemp("odd")
    odd = [(f"le chat {word} voit", f"the cat {word} sees") for word in ODD_WORDS] * 2
    files = write_parallel(folder, "odd", [*toy_documents(), odd])
    topicbtg.train(
        folder / "model",
        source_lang="fr",
        target_lang="en",
        **files,
        pretokenized=True,
        settings=QUICK,
        threads=1,
    )
    return ModelFolder.open(folder / "model")


@pytest.fixture
def exported(cli, odd_model, tmp_path):
    cli("export", model=odd_model.path, output=tmp_path / "moses").ok()
    return tmp_path / "moses"


def entries(table, vocabularies):
    """By the words of both sides: the count, and the four costs that Moses also has."""

    def phrase(side, ids):
        return " ".join(vocabularies[side].words[word] for word in ids)

    return {
        (phrase(0, source), phrase(1, target)): (option["count"], *option["costs"][:4].tolist())
        for source, options in read_table(table).items()
        for target, option in options
    }


@pytest.mark.parametrize("word", ODD_WORDS)
def test_a_reserved_word_is_escaped_and_read_back(word):
    assert not re.search(r"""[][|<>'"]""", to_moses(word))
    assert from_moses(to_moses(word)) == word


def imported(path, tokenizers, vocabularies, folder, **limits):
    folder = Path(tempfile.mkdtemp(dir=folder))
    given = read_moses_table(path, tokenizers, "utf-8", PhraseSettings.longest, folder)
    _, skipped = import_table(folder, given, vocabularies, PhraseSettings(), workspace(folder, **limits))
    return saved_table(folder), skipped


def test_the_exported_table_is_sorted_and_reads_back_the_same(odd_model, exported, tmp_path):
    lines = (exported / "phrase-table").read_bytes().splitlines()
    assert lines == sorted(lines)
    assert {line.count(b"|") for line in lines} == {12}
    vocabularies = [Vocabulary(list(map(to_moses, side.words))) for side in odd_model.vocabularies()]
    given = exported / "phrase-table", odd_model.tokenizers(), vocabularies, tmp_path
    table, skipped = imported(*given)
    spilled, _ = imported(*given, memory=100_000)
    assert [a.tobytes() for a in vars(table).values()] == [a.tobytes() for a in vars(spilled).values()]
    expected = entries(odd_model.phrase_table(), vocabularies)
    assert (entries(table, vocabularies), skipped) == (expected, 0)
    assert {(word, word) for word in map(to_moses, ODD_WORDS)} <= expected.keys()


def test_the_exported_lm_scores_as_the_models_own(odd_model, exported):
    ours, theirs = (
        kenlm.Model(str(path)) for path in (odd_model.part("lm").path(BINARY_FILE), exported / "lm.arpa")
    )
    for word in [*ODD_WORDS, "dog", "unheard-of"]:
        words = ["the", "cat", word, "sees", "the", "red"]
        assert theirs.score(" ".join(map(to_moses, words))) == ours.score(" ".join(map(spell, words)))
    assert "path=lm.arpa order=5" in (exported / "moses.ini").read_text()


def test_the_exported_links_go_with_the_exported_text(odd_model, exported):
    corpus, links = load_corpus(odd_model.part("text")), odd_model.part("links").load(Links)
    text = odd_model.part("text")
    sides = (StoredRows(text.stored(f"{s}_words"), text.stored(f"{s}_offsets")) for s in ("source", "target"))
    (read,) = read_links(exported / "corpus.links", *sides, text.stored("line_numbers"), "utf-8")
    assert (read.pairs.tolist(), read.offsets.tolist()) == (links.pairs.tolist(), links.offsets.tolist())
    for name, side in (("source", corpus.source), ("target", corpus.target)):
        assert [len(line.split()) for line in lines_of(exported / f"corpus.{name}")] == side.lengths.tolist()
    assert "the cat &#124;&#124;&#124; sees" in lines_of(exported / "corpus.target")


def test_a_given_lm_is_exported_as_it_is_stored(cli, train, old_model, tmp_path):
    cli("export", model=old_model, output=tmp_path / "first").ok()
    train(lm=tmp_path / "first" / "lm.arpa").ok()
    assert "lm.kenlm" in cli("export", model=old_model, output=tmp_path / "second").notices
    assert "cat" in kenlm.Model(str(tmp_path / "second" / "lm.kenlm"))
    assert "path=lm.kenlm" in (tmp_path / "second" / "moses.ini").read_text()


def test_export_refuses_a_file_for_a_folder(cli, toy_model, toy):
    cli("export", model=toy_model, output=toy["source"]).assert_refused(toy["source"], "folder")


def test_train_takes_a_moses_table_with_words_of_its_own(cli, train, model, tmp_path):
    table = tmp_path / "phrase-table.gz"
    table.write_bytes(gzip.compress("\n".join(TABLE).encode()))
    notices = train(phrase_table=table).notices
    assert "Skipped 2 entries" in notices
    assert "--pretokenized" in notices
    folder = ModelFolder.open(model)
    found = entries(folder.phrase_table(), folder.vocabularies())
    assert found.keys() == {
        ("chat", "cat"),
        ("chat", "tomcat"),
        ("l' ornithorynque", "the platypus"),
        ("|", "[x]"),
    }
    assert found["chat", "cat"] == (4, 532, 177, 0, 355)  # 256 times the nats of 1/8, 1/2, 1 and 1/4
    # Release 0.1.0 gave "Cat". A fragment that starts in lower case now stays so.
    assert cli("translate", model=model, stdin="L'ornithorynque\nchat").lines == ["The platypus", "cat"]

    before = contents(model)
    assert "Reading the phrase table (unchanged)" in train(phrase_table=table).ok().err
    assert contents(model) == before


@pytest.mark.parametrize("form", SAME_LINES)
def test_a_table_reads_the_same_however_it_was_saved(odd_model, tmp_path, form):
    clean = write_lines(tmp_path / "table", [*TABLE, ""])
    tables = [
        read_moses_table(path, odd_model.tokenizers(), "utf-8", 7, tmp_path)
        for path in (clean, resave(clean, form, tmp_path))
    ]
    assert (
        len({(*each.source_words, *each.target_words, each.entries.read().tobytes()) for each in tables}) == 1
    )


@pytest.mark.parametrize(
    ("lines", "mentions"),
    [
        ([], ["no phrase pair"]),
        ([TABLE[0], "chat\tcat\t0.5"], ["line 2", "lacks"]),
        (["chat ||| cat ||| -0.7 -1.2 -0.3 -2.1 1 0"], ["line 1", "logarithms"]),
        (["chat ||| cat ||| 0.5 nan 0.5 0.5"], ["line 1", "probabilities"]),
        (["chat ||| cat ||| 0.5 0.5"], ["line 1", "four"]),
        (["chat ||| cat ||| 0,5 0,5 0,5 0,5"], ["line 1", "0,5", "numbers"]),
        (["le [X][X] [X] ||| the [X][X] [X] ||| 1 1 1 1"], ["hierarchical"]),
        (["chat|NOM ||| cat|NN ||| 1 1 1 1"], ["factored", "chat|NOM"]),
    ],
)
def test_a_table_of_another_kind_is_refused(train, tmp_path, lines, mentions):
    table = write_lines(tmp_path / "table", lines)
    train(phrase_table=table).assert_refused(table, *mentions)


def test_a_mutated_table_is_read_or_refused(odd_model, tmp_path):
    rng, whole, accepted = random.Random(1), "\n".join(TABLE).encode(), 0
    tokenizers = Tokenizer("fr"), Tokenizer("en")
    for _ in range(300):
        at = rng.randrange(len(whole))
        noise = rng.choice([b"", b" ||| ", b"\n", b" inf ", b" -0 ", b"&lt;", b"\\", rng.randbytes(1)])
        (tmp_path / "table").write_bytes(whole[:at] + noise + whole[at + rng.choice([0, 1, 5, 999]) :])
        with suppress(topicbtg.InputError):
            table, skipped = imported(tmp_path / "table", tokenizers, odd_model.vocabularies(), tmp_path)
            assert sum(map(len, read_table(table).values())) == len(table.options) <= len(TABLE) + 1 - skipped
            accepted += 1
    assert 50 < accepted < 250


def test_the_pairs_that_training_skipped_are_named(cli, train, model, tmp_path):
    pairs = [pair for document in toy_documents() for pair in document]
    pairs[2], pairs[9], pairs[-1] = ("", "Alone."), ("mot " * 101, "Long."), ("Seul.", "")
    train(**write_parallel(tmp_path, "gaps", [pairs])).ok()
    result = cli("export", model=model, output=tmp_path / "moses").ok()
    assert lines_of(tmp_path / "moses" / "skipped-lines") == ["3", "10", "48"]
    assert len(lines_of(tmp_path / "moses" / "corpus.links")) == 45
    assert "lack lines 3, 10, 48." in result.notices
