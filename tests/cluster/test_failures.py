"""Whatever is wrong with a cluster, the run ends with one message."""

import os
import shutil
import signal
import socket
import sys
from functools import partial
from pathlib import Path

import pytest

import topicbtg
from support.clusters import Cluster, wait_until
from support.commands import PATIENCE
from topicbtg.cluster import executor
from topicbtg.cluster.workers import open_workers, require_cluster
from topicbtg.options import require_range


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(executor, "START_SECONDS", 1)
    monkeypatch.setattr(executor, "LOST_SECONDS", 1)


@pytest.fixture
def translate(cli, toy_model):
    return partial(cli, "translate", model=toy_model, stdin="Le chat.\n")


@pytest.fixture
def own_cluster(tmp_path):
    with Cluster(tmp_path) as running:
        yield running


@pytest.mark.parametrize(
    "address",
    ["", "Local", "head", "head:", ":8786", "head:0", "head:99999", "http://head:1", "inproc://a:1", 8786],
)
def test_a_malformed_address(address):
    with pytest.raises(topicbtg.InputError, match="tcp://head:8786"):
        require_cluster(address)


def test_well_formed_addresses():
    for address in ("local", "head:8786", "tls://a-1.example.org:65535", "tcp://10.0.0.1:1", "[::1]:8786"):
        assert require_cluster(address) is None


def test_every_command_names_the_missing_extra(cli, train, translate, toy, toy_model, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    tuning = {"model": toy_model, "source": toy["source"], "reference": toy["target"]}
    for command in (train, translate, partial(cli, "tune", **tuning), partial(cli, "experiment", **tuning)):
        command(cluster="local").assert_refused("pip install '.[cluster]'")
    assert not model.exists()


def test_threads_are_not_silently_ignored(translate, address):
    translate(cluster=address, threads=2).assert_refused("Leave out --threads")


@pytest.mark.parametrize("listens", [False, True], ids=["closed port", "silent listener"])
def test_an_unreachable_scheduler(translate, impatient, caplog, listens):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        translate(cluster=address).assert_refused("No Dask scheduler answers", address)
    assert not caplog.records


def test_a_worker_that_cannot_see_the_model_or_sees_another(address, old_model, sample_model):
    translator = topicbtg.Translator.load(old_model)
    assert translator.translate(["chat"], cluster=address)[0].text == "cat"
    # This process keeps the files open, as if it had a disk that the workers lack.
    shutil.rmtree(old_model)
    with pytest.raises(topicbtg.InputError, match=f"The worker tcp://.* cannot see the model {old_model}"):
        translator.translate(["chat"], cluster=address)
    shutil.copytree(sample_model, old_model)
    with pytest.raises(topicbtg.InputError, match=f"The worker tcp://.* sees another model at {old_model}"):
        translator.translate(["chat"], cluster=address)


def test_training_needs_the_shared_disk_before_any_work(train, address, model, monkeypatch):
    # What this process creates does not appear to the workers.
    monkeypatch.setattr(Path, "touch", lambda path: None)
    train(cluster=address).assert_refused("The worker tcp://", f"cannot see the model {model}")
    assert not list((model / "parts").iterdir())


def test_a_tasks_exception_arrives_as_itself(address):
    with open_workers(address, 1, int) as workers:
        with pytest.raises(topicbtg.InputError, match=r"^--beam is 0; use a whole number from 1 to 9\.$"):
            workers.executor.submit(require_range, "--beam", 0, 1, 9).result()
        with pytest.raises(FileNotFoundError):
            workers.executor.submit(os.stat, "no such file").result()


def test_unfit_workers_and_none(translate, own_cluster, tmp_path, monkeypatch):
    address = own_cluster.ready(0)
    with monkeypatch.context() as patch:
        patch.setattr(executor, "START_SECONDS", 1)
        translate(cluster=address).assert_refused("has no workers", f"dask worker {address}")

    own_cluster.ready(1)
    own_cluster.execute("import sys; sys.modules['topicbtg'] = None")
    translate(cluster=address).assert_refused("The worker tcp://", "cannot run topicbtg")

    (tmp_path / "topicbtg-0.0.1.dist-info").mkdir()
    (tmp_path / "topicbtg-0.0.1.dist-info" / "METADATA").write_text("Name: topicbtg\nVersion: 0.0.1\n")
    own_cluster.execute(f"import sys; del sys.modules['topicbtg']; sys.path.insert(0, {str(tmp_path)!r})")
    translate(cluster=address).assert_refused("The worker tcp://", "has topicbtg 0.0.1")


def test_a_worker_that_was_not_checked_at_the_start_is_refused_too(cluster, address):
    with open_workers(address, 1, int) as workers:
        cluster.execute("import sys; sys.kept = sys.modules['topicbtg.cluster.tasks']")
        cluster.execute("import sys; sys.modules['topicbtg.cluster.tasks'] = None")
        try:
            with pytest.raises(topicbtg.InputError, match="A worker cannot run topicbtg"):
                workers.executor.submit(int).result()
        finally:
            cluster.execute("import sys; sys.modules['topicbtg.cluster.tasks'] = sys.kept")


@pytest.mark.parametrize("count", [1, 2], ids=["the only worker", "one that holds a task"])
def test_a_worker_that_dask_has_paused(tmp_path, monkeypatch, count):
    # Stealing takes some of a paused worker's tasks, but not reliably all.
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__WORK_STEALING", "False")
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__WORKER_SATURATION", "inf")
    monkeypatch.setattr(executor, "LOST_SECONDS", 1)
    gate = tmp_path / "gate"
    waiting = f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.02)"
    with Cluster(tmp_path) as cluster, open_workers(cluster.ready(count), 1, int) as workers:
        futures = [workers.executor.submit(exec, waiting, {}) for _ in range(2 * count - 1)]
        wait_until(lambda: sum(map(len, cluster.client.processing().values())) == len(futures))
        paused = max((held := cluster.client.processing()), key=lambda address: len(held[address]))
        cluster.client.run(
            lambda dask_worker: setattr(dask_worker, "status", type(dask_worker.status).paused),
            workers=[paused],
        )
        gate.touch()
        with pytest.raises(topicbtg.InputError, match=f"The worker {paused} has paused .* --memory-limit 0"):
            for future in futures:
                future.result(PATIENCE)
            workers.executor.submit(int).result(PATIENCE)


def test_a_task_that_kills_its_workers(tmp_path, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    with (
        Cluster(tmp_path) as cluster,
        open_workers(cluster.ready(1), 1, int) as workers,
        pytest.raises(topicbtg.InputError, match="Workers keep dying on one task, the last at tcp://"),
    ):
        workers.executor.submit(os._exit, 1).result(PATIENCE)


def test_losing_every_worker_and_then_the_scheduler(own_cluster, monkeypatch, caplog):
    address = own_cluster.ready(1)
    monkeypatch.setattr(executor, "LOST_SECONDS", 1)
    with (
        open_workers(address, 1, int) as first,
        open_workers(address, 1, int) as second,
        open_workers(address, 1, int) as third,
    ):
        own_cluster.kill_once_it_holds_work()
        with pytest.raises(topicbtg.InputError, match="has no workers"):
            first.executor.submit(int).result()
        own_cluster.client.close()

        own_cluster.scheduler.send_signal(signal.SIGSTOP)
        with pytest.raises(topicbtg.InputError, match=f"The scheduler at {address} was lost"):
            second.executor.submit(int).result()

        monkeypatch.undo()
        waiting = third.executor.submit(int)
        own_cluster.scheduler.kill()
        for future in (waiting, third.executor.submit(int)):
            with pytest.raises(topicbtg.InputError, match=f"The scheduler at {address} was lost"):
                future.result()
    assert not caplog.records
