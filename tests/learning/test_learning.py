"""What a correction changes, and what it leaves alone."""

import random
import shutil

import numpy as np
import pytest

import topicbtg
from support.commands import lines_of, toy_documents
from support.corpora import QUICK, write_lines, write_parallel
from topicbtg import InputError, Translator
from topicbtg.data.markup.segment import Segment

UNSEEN = "Le chien cherche la roue verte de la fille."


def texts(translator, *lines):
    return [each.text for each in translator.translate(list(lines))]


@pytest.fixture
def translator(old_model):
    return Translator.load(old_model)


def test_a_correction_comes_back_as_written_and_says_so(translator):
    translator.learn([UNSEEN], ["The hound seeks the girl's GREEN wheel!"])
    (result,) = translator.translate([f"  {UNSEEN.replace(' ', '  ')}"])
    assert (result.text, result.origin, result.match) == (
        "The hound seeks the girl's GREEN wheel!",
        "correction",
        1,
    )


def test_new_words_count_in_other_sentences_with_their_case(translator):
    assert "xyzzy" in texts(translator, "Un roi vend la xyzzy noire.")[0]
    translator.learn(["Le chat voit la xyzzy rouge."], ["The cat sees the red iGadget."])
    (result,) = translator.translate(["Un roi vend la xyzzy noire."])
    assert (result.text, result.warnings) == ("A king sells the black iGadget.", [])


def test_the_newest_correction_wins_over_older_ones_and_over_training(translator, toy):
    trained = lines_of(toy["source"])[0]
    for word in ("Pippin", "Russet"):
        translator.learn(["pomme rouge", trained], [word, f"Just a {word}."])
        assert texts(translator, "pomme rouge…", trained) == [f"{word}…", f"Just a {word}."]


def test_a_changed_term_stands_after_a_correction_that_has_it_in_a_compound(translator):
    translator.learn(["Le roi vend la pomme."], ["The king sells the pippin."])
    translator.learn(["pomme rouge"], ["redpippin"])
    assert texts(translator, "La fille aime la pomme verte.") == ["The girl likes the green pippin."]


def test_a_correction_overrules_a_training_line_that_adds_only_a_closing_sign(translator, toy):
    trained = lines_of(toy["source"])[0]
    translator.learn([trained.removesuffix(".")], ["Something quite else happens here"])
    assert texts(translator, trained) == ["Something quite else happens here."]


def test_a_close_match_keeps_the_words_that_agree(translator):
    translator.learn([UNSEEN], ["It is the girl's green wheel that the dog is after."])
    (result,) = translator.translate([UNSEEN.replace("roue", "voiture")])
    assert result.text == "It is the girl's green car that the dog is after."
    assert (result.origin, result.match) == ("correction", pytest.approx(0.9))


def test_a_repair_changes_numbers_and_placeholders_with_the_source(translator):
    translator.learn(["Le chat voit 17 pommes de %s."], ["Of %s, the cat sees 17 apples."])
    assert texts(translator, "Le chat voit 90210 pommes de %d.") == ["Of %d, the cat sees 90210 apples."]


def test_contexts_tell_equal_sources_apart(translator):
    translator.learn(["clé"] * 3, ["key", "wrench", "clef"], contexts=["", "tools", "music"])
    lines = [Segment("clé", context=context) for context in ("tools", "music", "", "other")]
    assert [best.text for (best,) in translator.stream([lines])] == ["wrench", "clef", "key", "key"]


def test_after_forgetting_everything_is_as_it_was(translator, old_model):
    rng, pairs = random.Random(1), [pair for document in toy_documents(seed=5) for pair in document]
    lines, states = [source for source, _ in pairs[:20]] + [UNSEEN], []
    for source, target in rng.sample(pairs, 6):
        before = translator.nbest(lines, 3)
        states.append(
            (before, translator.learn([source], [target.replace("the", rng.choice(["one", "yon"]))]))
        )
    assert translator.nbest(lines, 3) == Translator.load(old_model).nbest(lines, 3) != states[0][0]
    for before, ids in reversed(states):
        assert translator.forget(ids) == 1
        assert translator.nbest(lines, 3) == before


def test_the_papers_systems_and_recall_off_ignore_corrections(translator, old_model):
    others = [Translator.load(old_model, **options) for options in ({"system": "topics"}, {"recall": False})]
    before = [each.translate([UNSEEN]) for each in others]
    translator.learn([UNSEEN], ["A dog looks for a girl's wheel."])
    assert [each.translate([UNSEEN]) for each in others] == before
    with pytest.raises(InputError, match="ignores corrections"):
        others[0].learn([UNSEEN], ["A dog."])


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("Le chat.", " ", "empty"),
        ("The cat sees the pear.", "Le chat voit la poire.", "swapped"),
        ("chat", "The cat sees the pear. " * 4, "different lengths"),
        ("chat\0", "cat", "NUL"),
    ],
)
def test_one_bad_pair_keeps_all_from_being_learnt(translator, old_model, source, target, reason):
    with pytest.raises(InputError, match=f"Pair 2 .*{reason}"):
        translator.learn(["chien", source], ["hound", target])
    assert not (old_model / "corrections.sqlite").exists()


def test_a_document_is_translated_under_one_state(translator, monkeypatch):
    monkeypatch.setattr("topicbtg.translation.source_document.BATCH_TOKENS", 2)
    translator.learn(["xyzzy"], ["old"])
    stream = translator.stream([["xyzzy"] * 30], window=2)
    first = next(stream)
    translator.learn(["xyzzy"], ["new"])
    assert {best.text for (best,) in [first, *stream]} == {"old"}
    assert texts(translator, "xyzzy") == ["new"]


def test_a_memory_teaches_too_and_corrections_overrule_it(old_model, tmp_path):
    memory = write_lines(
        tmp_path / "memory.tsv", ["Le chat voit la xyzzy rouge.\tThe cat sees the red gadget."]
    )
    translator = Translator.load(old_model, memory=memory)
    (result,) = translator.translate(["Le chat voit la xyzzy noire."])
    assert (result.text, result.origin) == ("The cat sees the black gadget.", "memory")
    translator.learn(["Le chat voit la xyzzy rouge."], ["The cat sees the red widget."])
    assert texts(translator, "Le chat voit la xyzzy noire.") == ["The cat sees the black widget."]


def test_training_lines_come_back_by_frequency_unless_they_look_misaligned(tmp_path):
    odd, line = "Le chien aime la crème verte de la fille.", "La fille vend la clé de la voiture."
    more = [(line, "The girl is selling the car key.")] * 2 + [(line, "The girl sells the car's key.")]
    more.append((odd, "A king sells the black road to a cat."))
    files = write_parallel(tmp_path, "train", [*toy_documents(count=12), more])
    topicbtg.train(tmp_path / "m", source_lang="fr", target_lang="en", **files, settings=QUICK, threads=1)
    common, misaligned = Translator.load(tmp_path / "m").translate([line, odd])
    assert (common.text, common.origin, common.match) == ("The girl is selling the car key.", "training", 1)
    assert misaligned.text.startswith("The dog likes the green cream")


def test_training_keeps_the_corrections_and_learns_from_them(translator, train, old_model):
    translator.learn(["Le chat voit la xyzzy rouge."], ["The cat sees the red gadget."])
    assert "1 correction" in train().notices
    assert "gadget" in texts(Translator.load(old_model, system="baseline"), "Le chat voit la xyzzy rouge.")[0]
    assert Translator.load(old_model).translate(["Le chat voit la xyzzy rouge."])[0].origin == "correction"


def test_a_model_of_the_first_release_learns(tmp_path, request):
    model = shutil.copytree(request.config.rootpath / "tests/released/format-1/model", tmp_path / "model")
    Translator.load(model).learn(["我们把牛奶保存在冰箱里。"], ["We store the milk in the icebox."])
    assert texts(Translator.load(model), "我们把土豆保存在冰箱里。") == [
        "We store the potatoes in the icebox."
    ]


def test_a_model_of_the_first_release_does_not_hold_a_learnt_word_against_its_phrase(tmp_path, request):
    model = shutil.copytree(request.config.rootpath / "tests/released/format-1/model", tmp_path / "model")
    # With a large vocabulary, that release trained the row that words without their own share.
    (path,) = model.glob("parts/context-*/target_words.npy")
    vectors = np.load(path)
    vectors[0] = vectors[1]
    np.save(path, vectors)
    translator = Translator.load(model)
    translator.learn(["冰箱"], ["icebox"])
    (result,) = translator.translate(["“冰箱”"])
    assert (result.text, result.features["context_choice"]) == ('"Icebox"', 0)


@pytest.mark.parametrize("written", ["three", "4"])
def test_a_number_that_was_not_copied_does_not_stay_beside_the_new_one(translator, written):
    translator.learn(["Le coffre recèle 3 pommes."], [f"The vault holds {written} apples."])
    words = texts(translator, "Le coffre recèle 90210 pommes.")[0].split()
    assert "90210" in words and written not in words


def test_a_placeholder_that_touches_a_word_is_not_doubled(translator):
    translator.learn(["Le chat voit la pomme {n} rouge."], ["The cat sees the red apple{n}."])
    assert texts(translator, "Le chien voit la pomme {n} rouge.")[0].count("{n}") == 1


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        (["chien\tOld Hound"], "It is the girl's green car that the Old Hound is after."),
        (
            ["voiture\tZ-Mobile 3", "chien\thound"],
            "It is the girl's green Z-Mobile 3 that the hound is after.",
        ),
    ],
)
def test_a_repair_uses_the_glossary(old_model, tmp_path, terms, expected):
    translator = Translator.load(old_model, glossary=write_lines(tmp_path / "terms.tsv", terms))
    translator.learn([UNSEEN], ["It is the girl's green wheel that the dog is after."])
    assert texts(translator, UNSEEN.replace("roue", "voiture")) == [expected]


def test_terms_that_start_alike_are_not_exchanged(old_model, tmp_path):
    terms = write_lines(tmp_path / "terms.tsv", ["fille\tbig lass", "chien\tbig hound"])
    translator = Translator.load(old_model, glossary=terms)
    translator.learn([UNSEEN], ["It is the girl's green wheel that the dog is after."])
    (text,) = texts(translator, UNSEEN.replace("roue", "voiture"))
    assert "big hound's" not in text and text.count("big lass") == text.count("big hound") == 1


def test_dropping_unknown_words_spares_the_learnt_ones(old_model):
    translator = Translator.load(old_model, unknown="drop")
    translator.learn(["Le chat voit la xyzzy rouge."], ["The cat sees the red gadget."])
    assert texts(translator, "Un roi vend la xyzzy noire plugh.") == ["A king sells the black gadget."]


@pytest.mark.parametrize(("word", "translation"), [("xyzzy", "wombat"), ("plugh", "gadget")])
def test_tags_go_round_the_new_words_of_a_correction(translator, word, translation):
    source, target = "Le chat voit le xyzzy et la plugh rouge.", "The cat sees the wombat and the red gadget."
    translator.learn([source], [target])
    tagged = source.replace(word, f"<b>{word}</b>")
    assert texts(translator, tagged) == [target.replace(translation, f"<b>{translation}</b>")]


def test_an_export_is_not_named_as_another_format(cli, old_model, tmp_path):
    result = cli("learn", model=old_model, export=tmp_path / "pairs.po")
    assert "writes TMX" in result.err and not (tmp_path / "pairs.po").exists()


def test_a_short_correction_wins_inside_a_line_that_training_nearly_has(translator, toy):
    trained = lines_of(toy["source"])[0]
    *_, noun, colour = trained.removesuffix(".").split()
    translator.learn([f"{noun} {colour}"], ["Pippin"])
    assert texts(translator, trained.replace(".", " de la fille."))[0].lower().count("pippin") == 1
