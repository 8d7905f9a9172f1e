"""`topicbtg pack`, and every command on what it writes."""

import json
import math
import random
import shutil

import numpy as np
import pytest

import topicbtg
from support.commands import disk_full_at, lines_of, manifest
from support.corpora import write_lines
from support.kenlm_module import kenlm
from topicbtg import ModelError, Reporter, Translator
from topicbtg.inspection.packing import pack_model
from topicbtg.model_folder import ModelFolder
from topicbtg.models.lm import _lm
from topicbtg.models.lm.language_model import binary_path, spell

LINE, TRANSLATION = "Le chat voit la pomme rouge.", "The cat sees the red apple."
CORRECTION = "Le chat voit la poire noire.", "The tomcat spots the black pear."


@pytest.fixture(scope="module")
def sample_pack(sample_model, tmp_path_factory):
    pack = tmp_path_factory.mktemp("packed") / "pack"
    pack_model(sample_model, pack, "full", False, Reporter())
    return pack


@pytest.fixture
def pack(cli, tmp_path):
    def command(model, name="pack", **options):
        cli("pack", model=model, output=tmp_path / name, **options).ok()
        return tmp_path / name

    return command


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def all_bytes(folder):
    return b"".join(path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file())


def readable_sentences(folder, model, sample):
    """How many of some long training sentences the folder holds, as word ids on either side or as text."""
    text, stored, wanted = ModelFolder.open(model).part("text"), all_bytes(folder), []
    for side in ("source", "target"):
        sentences = np.split(text.array(f"{side}_words"), text.array(f"{side}_offsets")[1:-1])
        wanted += [words[:10].tobytes() for words in sentences if len(words) >= 10]
    wanted += [line.encode() for line in lines_of(sample.train.target) if line.count(" ") >= 10]
    assert len(wanted) > 100
    return sum(each in stored for each in wanted) / len(wanted)


def test_a_pack_holds_running_text_only_if_asked(cli, pack, sample, sample_model, sample_pack):
    kept = pack(sample_model, keep_memory=True)
    for folder, share in ((sample_model, 1), (kept, 1), (sample_pack, 0)):
        assert readable_sentences(folder, sample_model, sample) == share
        assert ("whole training text" in cli("info", model=folder, verify=True).ok().out) == bool(share)
    origins = [
        {each.origin for each in Translator.load(folder).translate(lines_of(sample.train.source)[:20])}
        for folder in (kept, sample_pack)
    ]
    assert "training" in origins[0] - origins[1]
    assert len(all_bytes(sample_pack)) < 0.8 * len(all_bytes(sample_model))


def test_training_says_that_the_folder_holds_the_text(train):
    assert "whole training text" in train(system="baseline").notices


@pytest.mark.parametrize("order", [2, 3, 5, 6])
def test_the_compact_language_model_gives_kenlms_scores(sample, pack, model, order):
    settings = {"lm.order": order, "lm.minimum_counts": "1", "alignment.effort": 100}
    languages = {"source_lang": "zh", "target_lang": "en"}
    topicbtg.train(model, **languages, **vars(sample.train), system="baseline", settings=settings, threads=1)
    folder, packed = ModelFolder.open(model), pack(model, system="baseline")
    paths = [binary_path(each.part("lm")) for each in (folder, ModelFolder.open(packed))]
    assert paths[1].stat().st_size < 0.6 * paths[0].stat().st_size
    words = [*map(spell, folder.vocabularies()[1].words), "<s>", "</s>", "never-seen"]
    assert len({tuple(map(_lm.BinaryModel(path).index, words)) for path in paths}) == 1

    oracle, tokenizer = kenlm.Model(str(paths[0])), folder.tokenizers()[0]
    lines = lines_of(sample.test.source)[:8] + lines_of(sample.train.source)[:8]
    lines = [" ".join(tokenizer.fold(tokenizer.tokenize(line))[:12]) for line in lines]
    lines = [line for line in lines if len(tokenizer.split_sentences(line.split())) == 1]
    lists = Translator.load(packed, pretokenized=True).nbest(lines, 20)
    assert sum(map(len, lists)) > 100
    for each in (each for candidates in lists for each in candidates):
        tokens = [*map(spell, each.text.split())]
        assert each.features["lm"] == pytest.approx(
            oracle.score(" ".join(tokens)), abs=0.005 * (len(tokens) + 1)
        )


def test_a_pack_translates_nearly_as_its_model_does(sample, sample_model, sample_pack):
    lines = lines_of(sample.test.source)
    whole, small = (
        Translator.load(each, recall=False).translate(lines) for each in (sample_model, sample_pack)
    )
    assert sum(one.text == other.text for one, other in zip(whole, small, strict=True)) > 0.7 * len(lines)


def test_what_only_reads_a_model_takes_a_pack(cli, pack, toy_model, tmp_path):
    packed = shutil.move(pack(pack(toy_model), "again"), tmp_path / "moved")
    before = snapshot(packed)
    assert cli("translate", model=packed, stdin=LINE).lines == [TRANSLATION]
    reference = write_lines(tmp_path / "reference", [TRANSLATION])
    assert "apple" in cli("explain", model=packed, stdin=LINE, reference=reference).ok().out
    described = json.loads(cli("info", model=packed, json=True).ok().out)
    assert list(described["systems"]) == ["full"] and not described["holds_text"]
    translator, whole = Translator.load(packed), Translator.load(toy_model)
    assert translator.complete(LINE, "The cat s").text == TRANSLATION
    assert translator.topic_words() == whole.topic_words()
    assert np.array_equal(translator.embed(["le chat"]), whole.embed(["le chat"]))
    assert snapshot(packed) == before and manifest(packed)["format"] == 2


def test_what_needs_the_whole_model_says_so(cli, pack, train, toy, toy_model, tmp_path):
    packed = pack(toy_model, keep_memory=True)
    before = snapshot(packed)
    cli("export", model=packed, output=tmp_path / "moses").assert_refused("is a pack", "phrase table")
    cli("translate", model=packed, system="topics").assert_refused("is a pack of the system full")
    train(model=packed).assert_refused("is a pack")
    tuning = {"source": toy["source"], "reference": toy["target"]}
    cli("experiment", model=packed, dir=tmp_path / "results", **tuning).assert_refused("is a pack")
    assert snapshot(packed) == before


@pytest.mark.parametrize("system", ["baseline", "full"])
def test_tuned_weights_go_along_and_a_pack_can_be_tuned(cli, pack, old_model, toy, system):
    tuning = {"source": toy["source"], "reference": toy["target"], "rounds": 1, "threads": 1}
    untuned = pack(old_model, "untuned", system=system)
    cli("tune", model=untuned, **tuning).ok()
    assert (untuned / "weights" / f"{system}.txt").is_file()

    cli("tune", model=old_model, system=system, **tuning).ok()
    packed = pack(old_model, system=system)
    stored = [
        {path.name: path.read_bytes() for path in each.glob("weights/[!.]*")} for each in (old_model, packed)
    ]
    assert stored[0] == stored[1]
    result = cli("translate", model=packed, stdin=LINE)
    assert result.lines == [TRANSLATION] and "rebuilt" not in result.err
    assert ("Using the system" in result.err) == (system != "full")


def test_corrections_go_along_only_with_the_memory_and_a_pack_can_learn(cli, pack, old_model, tmp_path):
    source, target = CORRECTION
    teacher = Translator.load(old_model)
    teacher.learn([source], [target])
    teacher.forget(teacher.learn(["Un roi vend la clé."], ["A king sells the secret key."]))
    kept = pack(old_model, "kept", keep_memory=True)
    assert cli("translate", model=kept, stdin=source).lines == [target]
    assert b"secret" not in all_bytes(kept)

    assert "lacks the model's 1 correction" in cli("pack", model=old_model, output=tmp_path / "bare").notices
    assert b"tomcat" not in all_bytes(tmp_path / "bare")
    Translator.load(tmp_path / "bare").learn([source], [target])
    assert (
        "tomcat" in cli("translate", model=tmp_path / "bare", stdin="Le chat voit la poire rouge.").ok().out
    )


def test_a_given_table_without_counts_is_kept_whole(cli, train, model, tmp_path):
    table = write_lines(tmp_path / "table", ["le chat voit la pomme ||| the king sells a key ||| 1 1 1 1"])
    train(phrase_table=table, system="baseline").ok()
    assert "all of it" in cli("pack", model=model, output=tmp_path / "pack", system="baseline").notices
    assert cli("translate", model=tmp_path / "pack", stdin="le chat voit la pomme").lines == [
        cli("translate", model=model, system="baseline", stdin="le chat voit la pomme").lines[0]
    ]


def test_a_refused_or_failed_pack_leaves_nothing(cli, old_model, tmp_path):
    (tmp_path / "taken").mkdir()
    write_lines(tmp_path / "taken" / "notes", ["mine"])
    before, new = snapshot(tmp_path), tmp_path / "new"
    for output in (tmp_path / "taken", tmp_path / "taken" / "notes", old_model):
        cli("pack", model=old_model, output=output).assert_refused("exists already")
    cli("pack", model=old_model, output=old_model / "parts" / "new").assert_refused("into the model")
    cli("pack", model=old_model, output=new, system="dt").assert_refused("lacks a part")
    cli("pack", model=old_model, output=new, system="topics", keep_memory=True).assert_refused("no memory")
    with disk_full_at(2000):
        cli("pack", model=old_model, output=new).assert_refused(new, "cannot be written")
    assert snapshot(tmp_path) == before

    options = next(old_model.glob("parts/phrases-*/options.npy"))
    options.write_bytes(options.read_bytes()[:-1] + b"\x7f")
    cli("pack", model=old_model, output=new).assert_refused(options)
    assert not new.exists()


def test_a_damaged_language_model_gives_a_message_or_finite_scores(pack, toy_model):
    packed, rng = pack(toy_model, system="baseline"), random.Random(1)
    path = binary_path(ModelFolder.open(packed).part("lm"))
    sound, refused = path.read_bytes(), 0
    for trial in range(120):
        start = trial if trial < 48 else rng.randrange(48, len(sound))
        length = 1 if trial < 48 else min(rng.choice([1, 30, len(sound)]), len(sound) - start)
        noise = rng.choice([rng.randbytes(length), b"\xff" * length, bytes(length)])
        path.unlink()  # an earlier translator may still have the file mapped
        path.write_bytes(sound[:start] + noise + sound[start + length :])
        try:
            assert all(math.isfinite(each.score) for each in Translator.load(packed).nbest([LINE], 5)[0])
        except ModelError as error:
            refused += 1
            assert path.name in str(error)
    assert 20 < refused < 60
