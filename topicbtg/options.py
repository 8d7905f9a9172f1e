"""Options that mean the same wherever they apply."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from topicbtg.data.errors import InputError
from topicbtg.data.files.descriptors import output_descriptor
from topicbtg.models.store.model_files import require_outside_models

PathLike = str | os.PathLike[str]
MOST_THREADS = 1024


def require_range(option: str, value: int, lowest: int, highest: int) -> None:
    if not hasattr(value, "__index__") or not lowest <= value <= highest:
        raise InputError(f"{option} is {value!r}; use a whole number from {lowest} to {highest}.")


def require_seed(seed: int) -> None:
    require_range("--seed", seed, 0, 2**31 - 1)


def require_documents_for_shares(topic_shares: PathLike | None, window: int | None) -> None:
    if topic_shares is not None and window is not None:
        raise InputError("--topic-shares are for documents, and --window has none. Give only one of them.")


def thread_count(threads: int | None) -> int:
    """Checks a number of threads. None means every core that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    require_range("--threads", threads, 1, MOST_THREADS)
    return threads


def optional_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)


def path_list(paths: PathLike | Sequence[PathLike]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def require_new_outputs(
    outputs: Mapping[str, PathLike | None],
    inputs: Mapping[str, Iterable[PathLike | None]],
    model: PathLike | None = None,
) -> None:
    """Refuses an output that would replace an input, a file in an input folder, another output or a model's file.

    The keys say in the message what each file is. `model` is the one that the command reads, if any.
    """
    taken = [(role, Path(path)) for role, paths in inputs.items() for path in paths if path is not None]
    for option, output in ((option, Path(path)) for option, path in outputs.items() if path is not None):
        require_outside_models(option, output, None if model is None else Path(model))
        is_replaced = output_descriptor(output) is None
        exists, real = output.exists(), Path(os.path.realpath(output))
        if exists and not output.is_file():
            continue  # a device or a folder is not replaced
        for role, path in taken:
            other = Path(os.path.realpath(path))
            if other == real or (exists and path.exists() and path.samefile(output)):
                raise InputError(f"{option} {output} would overwrite {role}. Choose another file.")
            if exists and other in real.parents:
                raise InputError(f"{option} {output} would overwrite a file of {role}. Choose another file.")
        if is_replaced:  # several outputs may share an open descriptor
            taken.append((option, output))


@contextmanager
def thread_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that drops unstarted work when the block ends early, and on Ctrl-C does not wait for the rest."""
    executor = ThreadPoolExecutor(threads)
    interrupted = False
    try:
        yield executor
    except KeyboardInterrupt:
        interrupted = True
        raise
    finally:
        executor.shutdown(wait=not interrupted, cancel_futures=True)
