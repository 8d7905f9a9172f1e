"""The one place that opens workers: threads, processes on this machine, or a Dask cluster."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec

from topicbtg.data.errors import InputError
from topicbtg.data.records import record
from topicbtg.options import thread_pool

LOCAL = "local"
_ADDRESS = r"(?:(?:tcp|tls)://)?(?:[\w-]+(?:\.[\w-]+)*\.?|\[[0-9a-fA-F:.]+\]):([0-9]{1,5})"


@record
class Workers:
    executor: Executor
    slots: int
    """How many tasks the executor runs at once."""


def require_cluster(cluster: str | None) -> None:
    """Raise `InputError` if `--cluster` is malformed, or is given when Dask is not installed."""
    if cluster is None:
        return
    address = re.fullmatch(_ADDRESS, cluster) if isinstance(cluster, str) else None
    if cluster != LOCAL and not (address and 0 < int(address[1]) < 2**16):
        raise InputError(
            f"--cluster is {cluster!r}; use {LOCAL}, or a Dask scheduler's address such as tcp://head:8786."
        )
    if find_spec("distributed") is None:
        raise InputError(
            "--cluster needs Dask, which is not installed. Install topicbtg with its `cluster` extra: "
            "in a checkout, pip install '.[cluster]'."
        )


@contextmanager
def open_workers(cluster: str | None, threads: int, check: Callable[[], None]) -> Iterator[Workers]:
    """Open a pool of `threads` threads or, if `cluster` is given, a Dask executor.

    On a cluster, tasks must be picklable and may run twice. Each worker runs `check` before its first task, and `check`
    raises `Unfit` to end the run.
    """
    require_cluster(cluster)
    with ExitStack() as stack:
        if cluster is None:
            yield Workers(stack.enter_context(thread_pool(threads)), threads)
            return
        from topicbtg.cluster.local import local_cluster

        is_local = cluster == LOCAL
        address = stack.enter_context(local_cluster(threads)) if is_local else lambda: cluster
        # Import Dask only now, so that this slow import overlaps with the same import in the child processes.
        from topicbtg.cluster.executor import DaskExecutor

        executor = stack.enter_context(DaskExecutor(check))
        yield Workers(executor, executor.connect(address()))
