"""`--cluster local`: a scheduler and workers as child processes.

Dask's own LocalCluster imports the caller's main module again in every worker, which reruns a plain script.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from topicbtg.data.errors import InputError

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@contextmanager
def local_cluster(workers: int) -> Iterator[Callable[[], str]]:
    """Start a scheduler and `workers` workers without waiting for them, and kill them on exit.

    Yields a function that waits until every process is ready, and returns the scheduler's address.
    """
    with ExitStack() as stack:
        folder = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="topicbtg-", ignore_cleanup_errors=True)
        )
        log = Path(folder, "log")
        errors = stack.enter_context(log.open("ab"))
        # PYTHONPATH lets the children import the same modules as this process.
        environment = os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}

        def start(role: str) -> subprocess.Popen[bytes]:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "topicbtg.cluster.node", role, folder],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=environment,
                start_new_session=True,  # Ctrl-C is for this process to handle
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        def address_of(process: subprocess.Popen[bytes]) -> bytes:
            assert process.stdout
            if line := process.stdout.readline():
                return line
            *_, reason = "it was killed", *log.read_text(errors="replace").strip().splitlines()
            raise InputError(f"A process of --cluster local did not start ({reason}). Run without --cluster.")

        scheduler, *others = map(start, ["scheduler", *["worker"] * workers])

        def ready() -> str:
            address = address_of(scheduler)
            for worker in others:
                assert worker.stdin
                with suppress(BrokenPipeError):
                    worker.stdin.write(address)
            for worker in others:
                address_of(worker)
            return address.decode().strip()

        yield ready
