"""How a task travels to a worker, and what the worker checks before it runs one.

Dask is only ever asked to run `pickle.loads` on bytes, and unpickling them makes the call. So the scheduler needs
no topicbtg, and a worker without it fails with a plain error. Workers of every release must understand
`_arrive` well enough to refuse it: keep its name and its first argument.
"""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import metadata
from typing import Any


class Unfit(Exception):
    """Why a worker cannot serve this run, as the rest of a sentence about it, and the remedy."""


@dataclass(frozen=True)
class _Call:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


def packed(run: str, check: bytes, task: Callable[[], Any]) -> bytes:
    """`check` is a pickled function, which each worker calls once in a `run`."""
    return pickle.dumps(_Call(_arrive, (_version(), run, check, pickle.dumps(task))))


def _arrive(version: str, *arguments: Any) -> bytes:
    if version != _version():
        raise Unfit(f"has topicbtg {_version()}, not {version}. Install the same version, and restart it.")
    run, check, task = arguments
    _admit(run, check)
    # Dask would walk through every item of a result, and hand over read-only arrays.
    return pickle.dumps(pickle.loads(task)())


@lru_cache(64)
def _admit(run: str, check: bytes) -> None:
    pickle.loads(check)()


@cache
def _version() -> str:
    return metadata.version("topicbtg")
