"""A cluster gives what one machine gives, even when it loses a worker."""

import shutil
import threading
from contextlib import contextmanager
from itertools import count, islice

import pytest

import topicbtg
from support.commands import contents, lines_of, toy_documents
from support.corpora import QUICK, write_lines, write_parallel

pytestmark = pytest.mark.usefixtures("small_tasks")


@pytest.fixture
def text(sample, tmp_path):
    """Short documents, a blank one and a long one, with unknown words and a line of several sentences."""
    lines = lines_of(sample.test.source)[:36]
    lines[4:4] = ["", "   "]
    lines[20:20] = ["", f"{lines[0]}Qwerty 饕餮。{lines[1]}"]
    ids = [*"aabbccdddeee", *"f" * 28]
    return write_lines(tmp_path / "text", lines), write_lines(tmp_path / "ids", ids)


def files_under(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"system": "baseline", "beam": 3, "span_limit": 0, "unknown": "drop", "mbr": True},
        {"docs": None, "window": 3, "output_format": "jsonl", "alignments_output": "links"},
        {"glossary": "terms.tsv", "memory": "memory.tsv", "output_format": "jsonl"},
        {"pretokenized": True},
    ],
    ids=lambda options: "-".join(options),
)
def test_every_option_of_translate(cli, address, sample_model, text, tmp_path, monkeypatch, options):
    source, ids = text
    lines = lines_of(source)
    options = {"docs": ids, "output": "out", "nbest": 3, "nbest_output": "nbest"} | options
    for name, cluster in (("here", None), ("there", address)):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        write_lines(tmp_path / name / "terms.tsv", [f"{lines[30][:2]}\tSome Term", "饕餮\tglutton"])
        write_lines(tmp_path / name / "memory.tsv", [f"{lines[25]}\tStored."])
        assert cli("translate", source, model=sample_model, cluster=cluster, **options).ok().err == ""
    assert len(lines_of(tmp_path / "there" / "out")) == len(lines)
    assert files_under(tmp_path / "there") == files_under(tmp_path / "here")


def test_corrections(address, sample_model, sample, text, tmp_path):
    translator = topicbtg.Translator.load(sample_model, corrections=tmp_path / "mine.sqlite")
    lines = lines_of(text[0])
    before = translator.nbest(lines, 3, details=True)
    targets = [line.replace("the", "yonder") for line in lines_of(sample.test.target)[:12]]
    ids = translator.learn([*lines_of(sample.test.source)[:12], "饕餮"], [*targets, "iGlutton"])
    here = translator.nbest(lines, 3, details=True)
    assert "iGlutton" in here[21][0].text and here[21][0].match != 1
    assert translator.nbest(lines, 3, details=True, cluster=address) == here
    translator.forget(ids)
    assert translator.nbest(lines, 3, details=True, cluster=address) == before


def test_a_folder_of_formats(cli, address, toy_model, tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    paragraph = '<p title="Le chien">Le <b>chat</b> voit la <a href="x">pomme rouge</a>.</p>'
    write_lines(site / "long.html", [paragraph] * 40)
    write_lines(site / "short.md", ["# Le chat", "", "Un roi vend la *roue* `noire`."])
    write_lines(site / "messages.po", ['msgid "Le chat voit %s."', 'msgstr ""'])
    write_lines(site / "style.css", ["p {}"])
    cli("translate", site, model=toy_model, output=tmp_path / "here").ok()
    cli("translate", site, model=toy_model, output=tmp_path / "there", cluster=address).ok()
    assert "<b>cat</b>" in (tmp_path / "there" / "long.html").read_text()
    assert files_under(tmp_path / "there") == files_under(tmp_path / "here")


def test_what_only_python_can_ask_for(address, sample_model, text, monkeypatch):
    lock, lines = threading.Lock(), lines_of(text[0])

    def cannot_be_pickled(pair):
        with lock:
            return len(pair.target) * pair.topics[0]

    plain = topicbtg.Translator.load(sample_model, weights={"words": 0.1})
    extended = topicbtg.Translator.load(
        sample_model, features={"own": cannot_be_pickled}, weights={"own": -1}
    )
    for translator in (plain, extended):
        for document in (lines[:3], lines, []):
            options = {"topics": [3, 0, 1, 0], "alternatives": 2}
            expected = translator.translate(document, **options)
            assert translator.translate(document, cluster=address, **options) == expected
    assert plain.nbest(lines[:3], 4, cluster=address) == plain.nbest(lines[:3], 4)


def test_a_killed_workers_documents_are_translated_again(cluster, address, toy_model):
    translator = topicbtg.Translator.load(toy_model)
    documents = [[source for source, _ in pairs] for pairs in toy_documents(60, 6)]
    frozen = threading.Event()

    def read():
        yield from documents[:20]
        frozen.wait()
        yield from documents[20:]

    lines = translator.stream(read(), cluster=address)
    early = list(islice(lines, 20 * 6))
    held = cluster.kill_once_it_holds_work()
    frozen.set()
    assert [*early, *lines] == list(translator.stream(documents))
    assert held.result()


def test_one_long_document_is_shared_by_the_workers(cluster, address, toy_model):
    translator, lines = topicbtg.Translator.load(toy_model), ["Le chat voit la clé."] * 100
    before = cluster.client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert translator.translate(lines, cluster=address) == translator.translate(lines)
    after = cluster.client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert [after[worker] > before[worker] for worker in after] == [True, True]


def test_an_endless_stream_is_read_only_a_little_ahead(address, toy_model):
    numbers = count()
    documents = (["Le chat voit la pomme rouge."] * 10 for _ in numbers)
    lines = topicbtg.Translator.load(toy_model).stream(documents, cluster=address)
    assert len(list(islice(lines, 300))) == 300
    assert 30 <= next(numbers) < 50
    lines.close()


def test_a_worker_loads_a_model_once_and_never_serves_a_stale_one(
    cli, cluster, address, train, toy, old_model
):
    def loads():
        return cluster.evaluate(
            "__import__('topicbtg.translation.resident').translation.resident._system.cache_info()[1]"
        )

    def translation():
        options = {"model": old_model, "docs": toy["docs"], "output_format": "jsonl"}
        lines = cli("translate", toy["source"], cluster=address, **options).lines
        assert lines == cli("translate", toy["source"], **options).lines
        return lines

    before, first = loads(), translation()
    weights = topicbtg.Translator.load(old_model).weights | {"lm": 7}
    (old_model / "weights").mkdir(exist_ok=True)
    write_lines(old_model / "weights" / "full.txt", [f"{name} {value}" for name, value in weights.items()])
    reweighted = translation()
    assert max(now - then for now, then in zip(loads(), before, strict=True)) == 1
    train(target=toy["source"]).ok()
    assert first != reweighted != translation()


def test_tuning(address, sample, model_copy):
    options = {"source": sample.dev.source, "references": sample.dev.target, "docs": sample.dev.docs}
    options |= {"rounds": 2, "nbest": 10, "beam": 5, "features": {"own": lambda pair: len(pair.source) % 2}}
    here, there = (topicbtg.tune(model_copy, cluster=cluster, **options) for cluster in (None, address))
    assert there.bleu > there.start_bleu
    assert (there.weights, there.bleu) == (here.weights, here.bleu)


def test_an_experiment(cli, cluster, address, toy_model, tmp_path):
    pairs = [[(s, t.replace("red", "pink")) for s, t in each] for each in toy_documents(3, 3, 2)]
    dev = write_parallel(tmp_path, "dev", pairs)
    options = {"source": dev["source"], "reference": dev["target"], "docs": dev["docs"], "table": "control"}
    options |= {"runs": 2, "rounds": 1, "beam": 5}
    for name, where in (("here", None), ("there", address)):
        model = shutil.copytree(toy_model, tmp_path / "model")  # the report names this path
        progress = cli("experiment", model=model, dir=tmp_path / name, cluster=where, **options).ok().err
        model.rename(tmp_path / f"model-{name}")
    assert [line.split(":")[0] for line in progress.splitlines() if line.startswith("Tuning")] == [
        "Tuning on the cluster"
    ]
    assert len(list((tmp_path / "there").rglob("tuning.json"))) == 6
    assert files_under(tmp_path / "there") == files_under(tmp_path / "here")


def test_training_from_given_links_with_a_worker_killed(cluster, address, tmp_path):
    documents = toy_documents(40, 8)
    files = write_parallel(tmp_path, "train", documents)
    links = write_lines(tmp_path / "links", ["0-0 1-1 2-2 3-3 4-5 5-4 6-6"] * 320)
    options = {"source_lang": "fr", "target_lang": "en", "alignments": links, "settings": QUICK} | files
    killed = []

    class Killer(topicbtg.Reporter):
        @contextmanager
        def task(self, name):
            if "phrase" in name.lower() and not killed:
                killed.append(cluster.kill_once_it_holds_work())
            yield lambda share: None

    topicbtg.train(tmp_path / "here", threads=1, **options)
    topicbtg.train(tmp_path / "there", threads=1, cluster=address, reporter=Killer(), **options)
    assert killed[0].result()
    assert contents(tmp_path / "there") == contents(tmp_path / "here")
    assert not (tmp_path / "there" / "parts" / "scratch").exists()
