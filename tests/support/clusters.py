"""A real `dask scheduler` and its workers, as processes on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from distributed import Client

from support.commands import PATIENCE

# Without a host, Dask listens on every interface and connects a socket to a public address to learn its own.
_ON_LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._folder, self._workers = folder, {}
        self.scheduler = self._start("scheduler", "--port", "0")
        self.address = self.client = None

    def ready(self, workers):
        """Starts workers until there are this many, and gives the address."""
        for name in map(
            "worker-{}".format, range(len(self._workers), len(self._workers) + workers - self._alive)
        ):
            options = "--name", name, "--nthreads", "1", "--no-nanny", "--memory-limit", "0"
            self._workers[name] = self._start("worker", *options)
        if self.client is None:
            self.address = wait_until(self._written_address)
            self.client = self.enter_context(Client(self.address, set_as_default=False, timeout=PATIENCE))
        wait_until(lambda: len(self.client.nthreads()) == workers)
        return self.address

    def execute(self, code):
        """Runs Python source in the workers."""
        self.client.run(_evaluate, f"exec({code!r})")

    def evaluate(self, expression):
        return list(self.client.run(_evaluate, expression).values())

    def kill_once_it_holds_work(self):
        """Freezes a worker now, and kills it once it has a task. The future gives those tasks."""
        address, worker = next(iter(self.client.scheduler_info(-1)["workers"].items()))
        frozen = self._workers[worker["name"]]
        frozen.send_signal(signal.SIGSTOP)

        def kill():
            try:
                return wait_until(lambda: self.client.processing()[address])
            finally:
                frozen.kill()
                frozen.wait()

        return self.enter_context(ThreadPoolExecutor(1)).submit(kill)

    @property
    def _alive(self):
        return sum(process.poll() is None for process in self._workers.values())

    def _written_address(self):
        try:
            return json.loads((self._folder / "scheduler.json").read_bytes())["address"]
        except (FileNotFoundError, ValueError):
            return None

    def _start(self, role, *options):
        command = [sys.executable, "-m", "dask", role, *_ON_LOOPBACK, *options]
        command += ["--scheduler-file", str(self._folder / "scheduler.json")]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self._folder)}
        log = self.enter_context((self._folder / "log").open("ab"))
        process = self.enter_context(subprocess.Popen(command, stderr=log, env=environment, cwd=self._folder))
        self.callback(process.kill)
        return process


# A lambda travels by value, and the workers cannot import this module.
_evaluate = lambda source: eval(source)  # noqa: E731
