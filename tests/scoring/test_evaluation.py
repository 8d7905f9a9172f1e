import csv
import gzip
import json
import lzma

import pytest
from sacrebleu.metrics import BLEU, CHRF, TER

from topicbtg.data.errors import InputError
from topicbtg.scoring.evaluation import evaluate

REFERENCE = [
    "The cat sat on the mat.",
    "Run a ||| b, then <s> &amp; [X].",
    "It rained all day in the hills.",
    "Close the window before you leave.",
]
OTHER_REFERENCE = ["A cat was on the mat.", "", "All day it rained in the hills.", "Shut the window first."]
OUTPUT = [
    "the cat sat on a mat.",
    "Run a ||| b and <s> &amp; [X].",
    "In the hills it rained all day.",
    "Close the window before leaving.",
]
CLEAN = "\n".join(OUTPUT) + "\n"


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        if isinstance(content, list):
            content = "".join(f"{line}\n" for line in content).encode()
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write_file


@pytest.mark.parametrize("lowercase", [False, True])
@pytest.mark.parametrize("references", [[REFERENCE], [OTHER_REFERENCE], [REFERENCE, OTHER_REFERENCE]])
def test_scores_and_signatures_are_sacrebleus(write, references, lowercase):
    paths = [write(f"ref{n}", lines) for n, lines in enumerate(references)]
    result = evaluate([write("out", OUTPUT)], paths, lowercase=lowercase, samples=10)
    oracles = {"bleu": BLEU(lowercase=lowercase), "chrf": CHRF(lowercase=lowercase), "ter": TER()}
    for name, oracle in oracles.items():
        assert result.systems[0].scores[name].score == oracle.corpus_score(OUTPUT, references).score
        assert result.signatures[name] == oracle.get_signature().format()


def test_the_json_has_its_fixed_keys_whatever_the_metrics(write):
    paths = [write("base", OUTPUT), write("new", OTHER_REFERENCE)]
    report = json.loads(json.dumps(evaluate(paths, write("ref", REFERENCE), metrics=["chrF"]).as_dict()))
    assert report["signature"].startswith("nrefs:1|case:mixed|eff:no|tok:13a")
    base, new = report["systems"]
    assert set(base) >= {"name", "bleu", "ci", "p", "chrf", "chrf_ci", "chrf_p"} and "ter" not in base
    assert (base["name"], base["p"]) == (str(paths[0]), None)
    assert base["ci"][0] < base["bleu"] < base["ci"][1]
    assert 0 < new["p"] < 1


def test_a_system_against_itself_has_p_of_one(write):
    output = write("out", OUTPUT)
    result = evaluate([output, output, write("copy", OUTPUT)], [write("ref", REFERENCE)], samples=50)
    assert [estimate.p for system in result.systems[1:] for estimate in system.scores.values()] == [1] * 6


def test_empty_hypotheses_score_zero(write):
    scores = evaluate([write("out", [""] * 4)], [write("ref", REFERENCE)], samples=50).systems[0].scores
    assert {name: estimate.score for name, estimate in scores.items()} == {"bleu": 0, "chrf": 0, "ter": 100}


def test_a_chinese_reference_is_split_into_characters(write):
    reference, output = ["今天天气很好，我们用 Python 3.11 写程序。"], ["今天天气不错，我们写程序用 Python。"]
    paths = [write("out", output)], [write("ref", reference)]
    result = evaluate(*paths, samples=10)
    assert "tok:zh" in result.signature
    assert result.systems[0].bleu.score == BLEU(tokenize="zh").corpus_score(output, [reference]).score > 0
    ter = TER(normalized=True, asian_support=True).corpus_score(output, [reference]).score
    assert result.systems[0].scores["ter"].score == ter
    assert "tok:intl" in evaluate(*paths, tokenize="intl", samples=10).signature


@pytest.mark.parametrize(
    "line",
    [
        "วันนี้อากาศดีมาก ใช้ Python",
        "ມື້ນີ້ອາກາດດີຫຼາຍ",
        "ថ្ងៃនេះអាកាសធាតុល្អណាស់",
        "ဒီနေ့ရာသီဥတုကောင်းတယ်",
        "དེ་རིང་གནམ་གཤིས་ཡག་པོ་འདུག",
    ],
)
def test_a_script_without_spaces_is_scored_by_its_characters(write, line):
    reference, near = write("ref", [line]), write("near", [line[1:]])
    result = evaluate([reference, near], [reference], samples=10)
    same, other = ({name: each.score for name, each in system.scores.items()} for system in result.systems)
    assert same == pytest.approx({"bleu": 100, "chrf": 100, "ter": 0})
    assert other["bleu"] > 80 and 0 < other["ter"] < 10
    assert "tok:char" in result.signature and result.signatures["ter"].endswith("|split:char")


def test_a_tiny_p_is_never_printed_as_zero(write, cli):
    reference = write("ref", REFERENCE * 20)
    page, latex = reference.with_name("page.html"), reference.with_name("table.tex")
    systems = write("out", OUTPUT * 20), reference
    printed = cli(
        "evaluate", *systems, reference=reference, samples=3000, metric="bleu", html=page, latex=latex
    )
    assert printed.lines[2].endswith("<0.001")
    assert "&lt;0.001" in page.read_text() and r"\textless{}0.001" in latex.read_text()


def test_the_parts_of_bleu_are_sacrebleus(write, cli):
    expected = BLEU().corpus_score(OUTPUT, [REFERENCE])
    files = {"reference": write("ref", REFERENCE), "samples": 10}
    (system,) = json.loads(cli("evaluate", write("out", OUTPUT), json=True, **files).out)["systems"]
    assert system["precisions"] == expected.precisions
    assert (system["brevity_penalty"], system["length_ratio"]) == (expected.bp, expected.ratio) != (1, 1)
    assert f"{expected.bp:.3f}" in cli("evaluate", write("out", OUTPUT), **files).out


def test_tables_for_a_paper_hold_the_figures_and_keep_names_as_text(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    systems = [write("=a,1", OUTPUT).name, write("[b_1] 5% & \\input", OTHER_REFERENCE).name]
    result = evaluate(systems, write("ref", REFERENCE), samples=20, latex="t.tex", csv="t.csv")
    first, second = csv.DictReader((tmp_path / "t.csv").read_text().splitlines())
    assert (first["system"], first["bleu_p"], second["system"]) == ("'=a,1", "", systems[1])
    for metric, estimate in result.systems[1].scores.items():
        figures = [float(second[metric + ending]) for ending in ("", "_ci_low", "_ci_high", "_p")]
        assert figures == [estimate.score, *estimate.ci, estimate.p]
        assert second[f"{metric}_signature"] == result.signatures[metric]
    latex, bleu = (tmp_path / "t.tex").read_text(), result.systems[1].bleu
    name = r"{[}b\_1] 5\% \& \textbackslash{}input"
    assert "{} & {:.2f} & {:.1f}--{:.1f} &".format(name, bleu.score, *bleu.ci) in latex
    assert result.signature in latex.replace(r"\textbar{}", "|")
    with pytest.raises(InputError, match="overwrite"):
        evaluate(systems, "ref", csv="ref")


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("windows", b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode()),
        ("unfinished", CLEAN.rstrip().encode()),
        ("out.gz", gzip.compress(CLEAN.encode())),
        ("out.xz", lzma.compress(CLEAN.encode())),
        *(
            (f"space-{ord(space[0])}", CLEAN.replace(" ", space).encode())
            for space in ("\u00a0", "\u3000", "\t", "  ", "\u2028", "\x85", "\f", "\r")
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_as_users_save_it_scores_as_the_clean_one(write, name, saved):
    systems = [write("clean", OUTPUT), write(name, saved)]
    clean, other = evaluate(systems, [write("ref", REFERENCE)], samples=10).systems
    assert [(e.score, e.ci) for e in other.scores.values()] == [
        (e.score, e.ci) for e in clean.scores.values()
    ]


def test_another_encoding_must_be_named(write):
    path = write("gbk", "今天天气很好。\n".encode("gbk"))
    with pytest.raises(InputError, match="--encoding"):
        evaluate([path], [path])
    assert evaluate([path], [path], encoding="gbk", samples=10).systems[0].bleu.score == pytest.approx(100)


def test_documents_are_resampled_whole(write):
    # The two documents are alike, so every draw of documents scores the same.
    paths = [write("out", OUTPUT * 2)], [write("ref", REFERENCE * 2)]
    result = evaluate(*paths, docs=write("docs", list("aaaabbbb")), samples=50)
    bleu = result.systems[0].bleu
    assert (result.unit, result.units, bleu.ci) == ("document", 2, (bleu.score, bleu.score))
    assert "fewer than 10 documents" in result.notices[0]
    assert evaluate(*paths, samples=50).systems[0].bleu.ci[0] < bleu.score


def test_tokenised_text_gets_a_notice(write):
    tokenised = write("tokenised", [line.replace(".", " .") for line in OUTPUT * 3])
    paths = [tokenised], [write("ref", REFERENCE * 3)]
    (notice,) = evaluate(*paths, samples=10).notices
    assert notice.startswith(f"{tokenised} looks tokenised")
    assert not evaluate(*paths, tokenize="none", samples=10).notices


def test_decomposed_accents_get_a_notice(write):
    output, reference = write("out", ["a", "cafe\u0301"] * 5), write("ref", ["a", "caf\u00e9"] * 5)
    (notice,) = evaluate([output], [reference], samples=10).notices
    assert notice.startswith(f"{output}, line 2: accents")


def test_files_that_cannot_be_scored_are_named(write):
    output, reference, empty = write("out", OUTPUT), write("ref", REFERENCE), write("empty", [])
    with pytest.raises(InputError, match=r"ref has 4 lines, .*short has 3 lines"):
        evaluate([write("short", OUTPUT[:3])], [reference])
    with pytest.raises(InputError, match=r"ref has 4 lines, .*docs has 2 lines"):
        evaluate([output], [reference], docs=write("docs", ["a", "b"]))
    with pytest.raises(InputError, match="docs names one document"):
        evaluate([output], [reference], docs=write("docs", ["a"] * 4))
    with pytest.raises(InputError, match="empty has no lines"):
        evaluate([empty], [empty])
    with pytest.raises(InputError, match="absent"):
        evaluate([output.with_name("absent")], [reference])
    with pytest.raises(InputError, match="at least one --reference"):
        evaluate([output], [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": ["meteor"]}, "--metric 'meteor'"),
        ({"tokenize": "moses"}, "--tokenize 'moses'"),
        ({"samples": 0}, "--samples"),
        ({"samples": 10**9}, "--samples"),
        ({"seed": -1}, "--seed"),
    ],
)
def test_bad_settings_are_named(write, options, message):
    with pytest.raises(InputError, match=message):
        evaluate([write("out", OUTPUT)], [write("ref", REFERENCE)], **options)


# chrF takes each line's best reference and the first on a tie, so the published order matters.
@pytest.mark.parametrize(("label", "letters"), [("A", "A"), ("all", "BA")])
def test_the_published_wmt22_scores(shared_data, label, letters):
    folder = shared_data / "formats" / "wmt-systems"
    rows = csv.DictReader((folder / "published-scores.tsv").read_text().splitlines(), delimiter="\t")
    published = {(row["system"], row["metric"]): float(row["score"]) for row in rows}
    names = sorted({name for name, _ in published})
    result = evaluate(
        [folder / f"generaltest2022.zh-en.hyp.{name}.en" for name in names],
        [folder / f"generaltest2022.zh-en.ref.{letter}.en" for letter in letters],
        metrics=["bleu", "chrf"],
        samples=10,
    )
    for name, system in zip(names, result.systems, strict=True):
        for metric in ("bleu", "chrf"):
            assert system.scores[metric].score == pytest.approx(
                published[name, f"{metric}-{label}"], abs=1e-9
            )
