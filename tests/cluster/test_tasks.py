import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from topicbtg.cluster import tasks


@pytest.mark.parametrize(("edit", "is_accepted"), [("", True), ("# a change\n", False)])
def test_a_worker_takes_a_task_only_from_the_same_code(tmp_path, edit, is_accepted):
    """The copy has no links and no compiled files, and lies elsewhere. None of that makes it other code."""
    copy = tmp_path / "topicbtg"
    shutil.copytree(Path(tasks.__file__).parents[1], copy, ignore=shutil.ignore_patterns("*.so", "*.pyc"))
    with (copy / "decoder" / "systems.py").open("a") as file:
        file.write(edit)
    worker = subprocess.run(
        [sys.executable, "-c", "import pickle, sys; sys.path.insert(0, '.'); pickle.load(sys.stdin.buffer)"],
        input=tasks.packed("run", pickle.dumps(int), int),
        capture_output=True,
        cwd=tmp_path,
    )
    assert (worker.returncode == 0, b"Install the same version" in worker.stderr) == (
        is_accepted,
        not is_accepted,
    )
