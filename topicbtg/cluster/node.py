"""One process of `--cluster local`: `python -m topicbtg.cluster.node scheduler|worker FOLDER`.

A worker reads the scheduler's address from standard input. Each process prints its own address once it is ready. It
exits when its standard input closes, so that it cannot outlive a parent that was killed.
"""

import asyncio
import os
import shutil
import sys
from contextlib import suppress

import dask.config
from distributed import Scheduler, Worker

# Every listener names its host. Without one, Dask listens on all interfaces, and finds its own address by
# connecting a socket to a public one.
_HOST = "127.0.0.1"
_SETTINGS: dict[str, object] = {
    # Dask always opens an HTTP port. Without routes it serves nothing.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # On one machine a dead worker's socket closes, so a silent one is only busy.
    "distributed.scheduler.worker-ttl": None,
    "distributed.scheduler.idle-timeout": None,
    "distributed.worker.lifetime.duration": None,
    # Nobody reads these measurements, and they share the cores with the work.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.interval": "1h",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.tick.interval": "1s",
}


async def _serve(role: str) -> None:
    listeners = {"host": _HOST, "port": 0, "dashboard": False, "dashboard_address": f"{_HOST}:0"}
    if role == "scheduler":
        node = Scheduler(**listeners)
    elif address := sys.stdin.readline().strip():
        # Dask's memory limit counts the mapped pages of a model, and would pause the worker for good.
        node = Worker(address, nthreads=1, memory_limit=0, **listeners)
    else:
        return
    await node
    print(node.address, flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nothing reads the pipe any more
    await asyncio.to_thread(sys.stdin.read)


def main(role: str, folder: str) -> None:
    dask.config.set(_SETTINGS | {"temporary-directory": folder})
    loop = asyncio.new_event_loop()
    with suppress(BrokenPipeError):
        loop.run_until_complete(_serve(role))
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)  # without waiting for a task


if __name__ == "__main__":
    main(*sys.argv[1:])
