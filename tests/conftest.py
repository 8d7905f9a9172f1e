import shutil
from pathlib import Path

import pytest

import topicbtg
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
