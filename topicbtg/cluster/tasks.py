"""How a task travels to a worker, and what the worker checks before it runs one.

Dask is only ever asked to run `pickle.loads` on bytes, and unpickling them makes the call. So the scheduler needs no
topicbtg, and a worker without it fails with a plain error. Never rename `_arrive` or change its first argument: a
worker of any other release must get as far as refusing the version.
"""

import hashlib
import os
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import metadata
from pathlib import Path
from typing import Any


class Unfit(Exception):
    """A worker cannot serve this run. The message continues "The worker ...", and ends with the remedy."""


@dataclass(frozen=True)
class _Call:
    """An object whose unpickling calls `function(*arguments)` and gives the result."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


def packed(run: str, check: bytes, task: Callable[[], Any]) -> bytes:
    """Serialise `task` so that `pickle.loads` on a worker runs it and returns its pickled result.

    `check` is a pickled function, which each worker calls once for each `run`, an id of the executor.
    """
    return pickle.dumps(_Call(_arrive, (_version(), run, check, pickle.dumps(task))))


def _arrive(version: str, *arguments: Any) -> bytes:
    """Run a task on a worker, after checking the topicbtg version and running the run's check."""
    if version != _version():
        raise Unfit(f"has topicbtg {_version()}, not {version}. Install the same version, and restart it.")
    run, check, task = arguments
    _admit(run, check)
    # Pickle the result here. Dask's own serialisation would visit every item, and make arrays read-only.
    return pickle.dumps(pickle.loads(task)())


@lru_cache(64)
def _admit(run: str, check: bytes) -> None:
    """Run `check`. The cache makes that happen once for each run, unless the check raises."""
    pickle.loads(check)()


@cache
def _version() -> str:
    """The release and a digest of its Python code, for two checkouts of one release can differ."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    # A checkout links to its other folders. Compiled files are left out, as they differ from machine to machine.
    found = (Path(folder, name) for folder, _, names in os.walk(package, followlinks=True) for name in names)
    for path in sorted(each for each in found if each.suffix == ".py" and each.stem.isidentifier()):
        digest.update(path.read_bytes())
    return f"{metadata.version('topicbtg')} (code {digest.hexdigest()[:8]})"
