import pytest

from support.clusters import Cluster


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture
def address(cluster):
    """Of a scheduler with two workers, whatever an earlier test has killed."""
    return cluster.ready(2)


@pytest.fixture
def small_tasks(monkeypatch):
    """So that a short text makes many tasks, and some of its documents count as long."""
    monkeypatch.setattr("topicbtg.translation.on_cluster.TASK_TOKENS", 60)
    monkeypatch.setattr("topicbtg.translation.on_cluster.LONG_DOCUMENT", 180)
    monkeypatch.setattr("topicbtg.translation.source_document.BATCH_TOKENS", 40)
