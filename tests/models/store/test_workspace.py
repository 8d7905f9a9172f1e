import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest

from support.workspaces import PLENTY, workspace
from topicbtg.models.store.workspace import LARGEST_TASK, TaskProgress, Workspace


@pytest.fixture
def threads(tmp_path):
    with ThreadPoolExecutor(2) as executor:
        yield Workspace(executor, 2, 2, PLENTY, tmp_path)


def test_results_keep_the_order_of_the_jobs(threads):
    def task(job):
        if job == 0:
            assert second_done.wait(30)
        elif job == 2:
            second_done.set()
        return -job

    second_done = threading.Event()
    assert list(threads.map(task, range(20))) == [-job for job in range(20)]


def test_only_a_few_jobs_are_taken_ahead(tmp_path):
    jobs = count()
    assert list(islice(workspace(tmp_path).map(str, jobs), 3)) == ["0", "1", "2"]
    assert next(jobs) <= 3 + 2 * 2


def test_a_failure_is_raised_only_when_no_task_is_running(threads):
    def task(job):
        if job == 0:
            assert started.wait(30)
            raise ValueError("planted")
        started.set()
        raised.wait(0.2)
        finished.append(raised.is_set())

    started, raised, finished = threading.Event(), threading.Event(), []
    with pytest.raises(ValueError, match="planted"):
        list(threads.map(task, range(2)))
    raised.set()
    assert finished == [False]


def test_a_folder_is_as_open_as_the_scratch_and_goes_even_after_a_failure(tmp_path):
    def fail():
        with workspace(tmp_path).folder() as folder:
            assert folder.stat().st_mode == tmp_path.stat().st_mode
            (folder / "file").touch()
            raise ValueError("planted")

    tmp_path.chmod(0o770)
    with pytest.raises(ValueError, match="planted"):
        fail()
    assert not list(tmp_path.iterdir())


def test_the_threads_share_the_memory(tmp_path):
    assert workspace(tmp_path, 900, 3).task_memory == 300
    assert workspace(tmp_path, 10 * LARGEST_TASK, 3).task_memory == LARGEST_TASK


def test_a_task_reports_its_share_once_wherever_it_runs():
    shares = []
    here, away = TaskProgress(shares.append, 0.5), TaskProgress(shares.append, 0.5)
    here(0.25)
    pickle.loads(pickle.dumps(away))(0.25)
    here.finish()
    away.finish()
    assert shares == [0.125, 0.375, 0.5]
