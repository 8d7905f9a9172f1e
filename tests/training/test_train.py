import json
import os

import pytest

import topicbtg
from support.commands import (
    RESERVED,
    SAME_WORDS,
    SAVED_AS,
    contents,
    lines_of,
    manifest,
    resave,
    toy_documents,
)
from support.corpora import QUICK, write_lines, write_parallel

SENTENCE = "Le chat voit la pomme rouge."


def translated(model, line=SENTENCE, recall=True):
    return topicbtg.Translator.load(model, recall=recall).translate([line])[0]


def report(model, part):
    return manifest(model)["parts"][part]["report"]


def test_a_model_translates_new_sentences_of_its_training_pattern(toy, toy_model):
    pairs = [pair for pair in toy_documents(1, 20, seed=2)[0] if pair[0] not in lines_of(toy["source"])]
    right = [translated(toy_model, source).text == target for source, target in pairs]
    assert sum(right) > len(right) / 2


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_users_save_them_give_the_same_model(train, toy, toy_model, old_model, tmp_path, form):
    train(**{role: resave(path, form, tmp_path) for role, path in toy.items()}).ok()
    found, expected = contents(old_model), contents(toy_model)
    if form in SAME_WORDS:  # the memory keeps each translation's own white space
        for name in ("written_targets.npy", "written_offsets.npy"):
            del found["memory"][name], expected["memory"][name]
    assert found == expected
    recalled = translated(old_model, lines_of(toy["source"])[0])
    assert (recalled.origin, recalled.text.split()) == ("training", lines_of(toy["target"])[0].split())
    assert len(recalled.text.splitlines()) == 1


def test_another_encoding_is_refused_until_it_is_named(train, toy, toy_model, old_model, tmp_path):
    lines = lines_of(toy["source"])
    source = tmp_path / "windows.fr"
    source.write_text("\n".join(lines), encoding="cp1252")
    first = next(number for number, line in enumerate(lines, 1) if not line.isascii())
    train(source=source).assert_refused(source, f"line {first}:", "--encoding")
    train(source=source, encoding="cp1252").ok()
    assert contents(old_model) == contents(toy_model)


def test_threads_do_not_change_the_model_and_the_seed_does(train, toy_model, model):
    result = train(threads=3).ok()
    assert result.out == ""
    assert "\x1b" not in result.err
    assert contents(model) == contents(toy_model)
    train(seed=2).ok()
    assert contents(model) != contents(toy_model)


def test_other_tools_reserved_words_are_ordinary_words(cli, train, model, tmp_path):
    pairs = [(f"w{number}", word) for number, word in enumerate(RESERVED)]
    pairs += [(word, f"t{number}") for number, word in enumerate(RESERVED)]
    links = write_lines(tmp_path / "links", ["0-0"] * len(pairs) * 2)
    train(**write_parallel(tmp_path, "odd", [pairs, pairs]), pretokenized=True, alignments=links).ok()
    sources, targets = zip(*pairs, strict=True)
    lists = tmp_path / "nbest"
    result = cli("translate", model=model, nbest=1, nbest_output=lists, stdin="\n".join(sources))
    assert result.lines == list(targets)
    listed = [text for _, text, _, _ in (line.split(" ||| ") for line in lines_of(lists))]
    assert [text.replace("&#124;", "|") for text in listed] == list(targets)


def test_reserved_words_survive_in_raw_text(train, model, tmp_path):
    documents = toy_documents()
    documents[0] += [(f"Le chat voit {word} .", f"The cat sees {word} .") for word in RESERVED] * 2
    train(**write_parallel(tmp_path, "odd", documents)).ok()
    for word in RESERVED:
        assert word in translated(model, f"Le chat voit {word} .").text


@pytest.mark.parametrize("role", ["source", "target", "docs", "alignments"])
def test_files_of_different_lengths_are_refused_before_any_work(train, toy, model, tmp_path, role):
    count = len(lines_of(toy["source"]))
    short = write_lines(tmp_path / "short", ["0-0"] * (count - 1))
    train(**{role: short}).assert_refused(f"{short} has {count - 1} lines", f"has {count} lines")
    assert not model.exists()


@pytest.mark.parametrize("role", ["source", "target", "docs", "mono", "alignments", "lm"])
def test_a_missing_file_is_named_before_any_work(train, model, tmp_path, role):
    train(**{role: tmp_path / "absent"}).assert_refused(tmp_path / "absent")
    assert not model.exists()


def test_unusable_pairs_are_skipped_and_documents_stay_in_step(train, toy_model, model, tmp_path):
    documents = toy_documents()
    documents[0].insert(0, ("", "The cat."))
    documents[1].insert(3, ("Le chat.", " \u3000"))
    documents[2].append(("chat " * 101, "The cat."))
    documents.insert(4, [("\u200b", "The dog."), ("", "")])
    notices = train(**write_parallel(tmp_path, "gaps", documents)).notices
    assert "4 with an empty side" in notices
    assert "1 with over 100 tokens" in notices
    for figure in ("pairs", "documents", "source_tokens", "target_tokens"):
        assert report(model, "text")[figure] == report(toy_model, "text")[figure]
    assert contents(model)["source-topics"] == contents(toy_model)["source-topics"]


def _by_character(documents):
    return [[tuple(" ".join(side.replace(" ", "_")) for side in pair) for pair in each] for each in documents]


@pytest.mark.parametrize(
    ("documents", "notices"),
    [
        pytest.param(toy_documents(2, 2), ["fallback discounts"], id="four lines"),
        pytest.param([toy_documents(1, 1)[0] * 10] * 3, ["fallback discounts"], id="one line repeated"),
        pytest.param(_by_character(toy_documents(3, 2)), ["fallback discounts"], id="characters"),
        pytest.param(toy_documents(1, 12), ["one document", "topic features"], id="one document"),
        pytest.param(toy_documents(2, 6), ["3 topics for only 2 documents"], id="few documents"),
        pytest.param([[("chat", "cat"), ("chien", "dog")]] * 3, ["No two phrases swap"], id="no inversion"),
        pytest.param([[("le", "the")]], ["neutral topics"], id="one stop word"),
    ],
)
def test_poor_text_trains_with_a_notice(cli, train, model, tmp_path, documents, notices):
    files = write_parallel(tmp_path, "poor", documents)
    said = train(**files).notices
    for notice in notices:
        assert notice in said
    for system in ("baseline", "topics", "full"):
        lines = cli("translate", files["source"], model=model, system=system, beam=5).lines
        assert len(lines) == len(lines_of(files["source"]))
        assert all(lines)
    cli("info", model=model, verify=True).ok()


def test_text_without_ids_is_cut_into_blocks(train, model, tmp_path):
    files = write_parallel(tmp_path, "long", toy_documents(1, 60)) | {"docs": None}
    assert "Without --docs" in train(**files).notices
    assert report(model, "text")["documents"] == 2


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        ([], "of 0 lines"),
        ([("", "cat"), ("chat", "")], "2 have an empty side"),
        ([("chat " * 101, "cat")], "text.max_length"),
    ],
)
def test_no_usable_pair_is_refused_with_the_cause(train, toy_model, old_model, tmp_path, pairs, cause):
    train(**write_parallel(tmp_path, "none", [pairs])).assert_refused("No sentence pair", cause)
    assert manifest(old_model) == manifest(toy_model)


def test_pretokenized_text_is_left_as_it_is(cli, train, model, tmp_path):
    pairs = [("Chat,", "CAT ,"), ("chat,", "kitten!"), ("l'eau", "Water's")]
    links = write_lines(tmp_path / "links", ["0-0 0-1", "0-0", "0-0"] * 2)
    train(**write_parallel(tmp_path, "own", [pairs] * 2), pretokenized=True, alignments=links).ok()
    result = cli("translate", model=model, stdin="Chat,\nchat,\nl'eau\nNew,Word\n")
    assert result.lines == ["CAT ,", "kitten!", "Water's", "New,Word"]


def test_given_links_decide_what_a_word_means(train, model, tmp_path):
    files = write_parallel(tmp_path, "two", [[("", "skipped"), ("a b", "x y"), ("a b", "x y")]])
    for links, meaning in (("0-0 1-1", "x"), ("1-0 0-1", "y")):
        path = write_lines(tmp_path / "links", ["", links, links])
        train(**files, pretokenized=True, alignments=path).ok()
        assert translated(model, "a").text == meaning


@pytest.mark.parametrize(
    ("second_line", "mentions"),
    [("0-0 40-1", ["line 2", "40-1", "outside"]), ("0:0", ["line 2", "'0:0'"]), ("-1-0", ["line 2"])],
)
def test_bad_links_are_refused_by_line(train, toy, tmp_path, second_line, mentions):
    lines = ["0-0"] * len(lines_of(toy["source"]))
    lines[1] = second_line
    train(alignments=write_lines(tmp_path / "links", lines)).assert_refused(tmp_path / "links", *mentions)


def test_links_can_be_made_for_what_tokenize_prints(cli, train, toy, model, tmp_path):
    sides = [
        cli("tokenize", toy[role], lang=lang).lines for role, lang in (("source", "fr"), ("target", "en"))
    ]
    lengths = [(len(source.split()), len(target.split())) for source, target in zip(*sides, strict=True)]
    last = [f"0-0 {source - 1}-{target - 1}" for source, target in lengths]
    train(alignments=write_lines(tmp_path / "links", last)).ok()
    assert report(model, "links")["links"] == 2 * len(last)
    past = [f"0-0 {source}-{target - 1}" for source, target in lengths]
    train(alignments=write_lines(tmp_path / "links", past)).assert_refused("outside")


def _arpa(path, favourite):
    words = {"<unk>": -9, "<s>": -99, "</s>": -1, "x": -9, "y": -9} | {favourite: -0.1}
    unigrams = [f"{score}\t{word}\t0" for word, score in words.items()]
    header = ["\\data\\", f"ngram 1={len(words)}", "ngram 2=1", "", "\\1-grams:"]
    return write_lines(path, [*header, *unigrams, "", "\\2-grams:", "-1\t<s> </s>", "", "\\end\\"])


@pytest.fixture
def coin(tmp_path):
    """Options for a corpus in which `a` is `x` as often as `y`."""
    files = write_parallel(tmp_path, "coin", [[("a", "x"), ("a", "y")]] * 3)
    return files | {"pretokenized": True, "alignments": write_lines(tmp_path / "links", ["0-0"] * 6)}


def test_a_given_language_model_decides_and_is_copied_in(train, coin, model, tmp_path):
    for favourite, form in (("x", "crlf"), ("y", "gzip")):
        arpa = resave(_arpa(tmp_path / "own.arpa", favourite), form, tmp_path)
        train(**coin, lm=arpa).ok()
        arpa.unlink()
        assert translated(model, "a", recall=False).text == favourite


def test_a_binary_language_model_scores_as_it_did(train, toy_model, old_model):
    folder = toy_model / "parts" / manifest(toy_model)["parts"]["lm"]["folder"]
    assert "does not know" not in train(lm=folder / "model.kenlm").notices
    assert manifest(old_model)["parts"]["lm"]["folder"] != folder.name
    assert translated(old_model) == translated(toy_model)


def test_a_language_model_of_other_words_gets_a_notice(train, old_model, tmp_path):
    assert "does not know 100%" in train(lm=_arpa(tmp_path / "own.arpa", "x")).notices


def test_a_broken_language_model_is_refused(train, toy_model, old_model, tmp_path):
    binary = next(toy_model.glob("parts/lm-*/model.kenlm")).read_bytes()
    arpa = _arpa(tmp_path / "own.arpa", "x").read_bytes()
    for data in (b"", b"plain text\n", arpa[:60], binary[:50], binary[: len(binary) // 2]):
        (tmp_path / "broken").write_bytes(data)
        train(lm=tmp_path / "broken").assert_refused(tmp_path / "broken")
    assert manifest(old_model) == manifest(toy_model)


def test_every_monolingual_file_joins_the_language_model(train, coin, model, tmp_path):
    few, many = write_lines(tmp_path / "few", ["x"] * 30), write_lines(tmp_path / "many", ["y", ""] * 900)
    for mono, favourite in (([few], "x"), ([few, many], "y")):
        train(**coin, mono=mono).ok()
        assert translated(model, "a", recall=False).text == favourite


def test_monolingual_text_joins_the_targets_topics_only_with_ids(train, toy_model, model, tmp_path):
    mono = write_lines(tmp_path / "mono", ["The zebra eats grass."] * 6)
    ids = write_lines(tmp_path / "ids", "aaabbb")
    before = report(toy_model, "target-topics")
    train(mono=mono).ok()
    assert report(model, "target-topics") == before
    train(mono=mono, mono_docs=ids).ok()
    assert report(model, "target-topics")["documents"] == before["documents"] + 2
    assert report(model, "target-topics")["content_words"] == before["content_words"] + 3

    train(mono=[mono, mono], mono_docs=ids).assert_refused("1 --mono-docs", "2 --mono")
    train(mono_docs=ids).assert_refused("--mono-docs")
    train(mono=mono, mono_docs=write_lines(ids, "ab")).assert_refused("has 6 lines", "has 2 lines")


@pytest.mark.parametrize(
    ("options", "mention"),
    [
        ({"device": "gpu"}, "'gpu'"),
        ({"device": "cuda:99"}, "Use cpu"),
        ({"threads": 0}, "--threads"),
        ({"seed": -1}, "--seed"),
        ({"topics": 0}, "topics"),
        ({"encoding": "klingon"}, "klingon"),
        ({"settings": ["lm.ordre=4"]}, "lm.order"),
        ({"settings": ["lm.order"]}, "lm.order"),
        ({"settings": ["lm.order=7"]}, "from 2 to 6"),
        ({"settings": ["lm.order=3.5"]}, "whole number"),
        ({"settings": ["lm.order=true"]}, "whole number"),
        ({"settings": ["lm.order=" + "9" * 400]}, "whole number"),
        ({"settings": ["lm.minimum_counts=2,1"]}, "never fall"),
        ({"settings": ["topics.alpha=nan"]}, "topics.alpha"),
        ({"settings": ["topics.alpha=0,1"]}, "'0,1'"),
        ({"settings": ["tbrae.freeze=maybe"]}, "true or false"),
        ({"settings": ["tbrae.objective=best"]}, "margin"),
        ({"settings": ["tbrae.dimension=9999"]}, "dimension"),
    ],
)
def test_bad_options_are_refused_before_any_work(train, model, options, mention):
    train(**options).assert_refused(mention)
    assert not model.exists()


def test_settings_take_effect_and_are_recorded(cli, train, toy_model, old_model):
    train(["lm.order = 2", "lm.minimum_counts=1,2", "tbrae.freeze=True", "topics.alpha=1"], topics=2).ok()
    described = json.loads(cli("info", model=old_model, json=True).ok().out)
    changed = {"lm.order": 2, "lm.minimum_counts": [1, 2], "tbrae.freeze": True, "topics.alpha": 1.0}
    assert described["settings"].items() >= changed.items()
    assert len(described["topic_words"]) == 2
    assert report(old_model, "lm")["ngrams"] < report(toy_model, "lm")["ngrams"]


def test_a_path_that_is_not_a_model_is_left_alone(train, tmp_path):
    file = write_lines(tmp_path / "manifest.json", ["mine"])
    train(model=file).assert_refused(file, "--model")
    train(model=tmp_path).assert_refused(file, "--model")
    assert lines_of(file) == ["mine"]


@pytest.mark.parametrize("option", ["alignments", "lm", "phrase_table"])
def test_a_pipe_is_refused_as_one_where_a_file_is_read_twice(train, tmp_path, option):
    os.mkfifo(pipe := tmp_path / "pipe")
    train(**{option: pipe}).assert_refused(pipe, "cannot be a pipe")


def test_the_api_raises_and_never_prints(toy, model, capfd):
    files = {role: str(path) for role, path in toy.items()}
    with pytest.raises(topicbtg.InputError, match="no such file"):
        topicbtg.train(model, source_lang="fr", target_lang="en", **files | {"source": "absent"})
    topicbtg.train(str(model), source_lang="fr", target_lang="en", **files | {"docs": None}, settings=QUICK)
    assert translated(str(model)).text
    assert capfd.readouterr() == ("", "")


def test_too_little_text_for_the_context_network_leaves_full_without_it(cli, train, model):
    result = train()
    assert "the system full does without it" in result.err
    assert "context_choice" not in topicbtg.Translator.load(model).weights
    assert "does without it" not in train(["context.min_tokens=1"]).err
    assert "context_choice" in topicbtg.Translator.load(model).weights


def test_full_starts_with_a_higher_reward_for_words_where_more_target_words_are_unlinked(
    train, model, tmp_path
):
    files = write_parallel(tmp_path, "loose", [[("a b c d e", "v w x y z")] * 4])
    rewards = []
    for linked in (5, 4):
        links = write_lines(tmp_path / "links", [" ".join(f"{at}-{at}" for at in range(linked))] * 4)
        train(["context.min_tokens=1"], **files, alignments=links).ok()
        assert report(model, "links")["unlinked_target_share"] == pytest.approx(1 - linked / 5)
        rewards.append(topicbtg.Translator.load(model).weights["words"])
    assert rewards[0] < 0 < rewards[1]
