import io
import shutil
import sys
from pathlib import Path

import pytest

import topicbtg
from support.commands import Result, toy_documents
from support.corpora import QUICK, write_parallel
from topicbtg.cli.main import run
from topicbtg.data.demo.sample import write_sample


@pytest.fixture(scope="session")
def shared_data():
    """Real corpora that may not be redistributed, when they lie beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real corpora are not here")
    return folder


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return write_sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="session")
def sample_model(sample, tmp_path_factory):
    """An untuned model of the bundled sample. Tests that change it take `model_copy`."""
    model = tmp_path_factory.mktemp("trained") / "model"
    settings = {"topics.topics": 4, "phrases.options": 3, "tbrae.min_steps": 40, "tbrae.max_steps": 40}
    settings["context.min_tokens"] = 1
    topicbtg.train(model, source_lang="zh", target_lang="en", **vars(sample.train), settings=settings)
    return model


@pytest.fixture
def model_copy(sample_model, tmp_path):
    return shutil.copytree(sample_model, tmp_path / "copy")


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command in this process. Options are keywords: `mono_docs=[a, b]` repeats `--mono-docs`."""

    def command(*arguments, stdin="", **options):
        words = list(arguments)
        for name, values in options.items():
            for value in values if isinstance(values, list) else [values]:
                if value is not None:
                    words += ["--" + name.replace("_", "-"), *([] if value is True else [value])]
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        capsys.readouterr()
        return Result(run(list(map(str, words))), *capsys.readouterr())

    return command


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """The `source`, `target` and `docs` files of a corpus that trains in a moment."""
    return write_parallel(tmp_path_factory.mktemp("toy"), "toy", toy_documents())


@pytest.fixture(scope="session")
def toy_model(toy, tmp_path_factory):
    model = tmp_path_factory.mktemp("toy") / "model"
    topicbtg.train(model, source_lang="fr", target_lang="en", **toy, settings=QUICK, threads=1)
    return model


@pytest.fixture
def model(tmp_path):
    """Where `train` trains."""
    return tmp_path / "model"


@pytest.fixture
def old_model(toy_model, model):
    """`model`, already trained on the toy corpus."""
    return shutil.copytree(toy_model, model)


@pytest.fixture
def train(cli, toy, model):
    """Runs the command that made `toy_model`, but for the options given."""

    def command(settings=(), **options):
        changes = [*(f"{name}={value}" for name, value in QUICK.items()), *settings]
        usual = {"model": model, "source_lang": "fr", "target_lang": "en", "set": changes, "threads": 1}
        return cli("train", **usual | toy | options)

    return command
