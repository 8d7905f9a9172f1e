import pytest

import topicbtg
from support.server import serving


@pytest.fixture(scope="session")
def translator(toy_model):
    return topicbtg.Translator.load(toy_model, unknown="copy")


@pytest.fixture(scope="module")
def server(translator):
    with serving(translator) as server:
        yield server


@pytest.fixture(scope="module")
def keyed_server(translator):
    with serving(translator, api_key="sesame") as server:
        yield server


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    """Third-party clients would send even a request for loopback through the user's proxy."""
    monkeypatch.setenv("no_proxy", "*")
