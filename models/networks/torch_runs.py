"""How the networks' training uses torch, and which documents it holds out."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import ParallelCorpus

_DOCUMENTS_FOR_ONE_HELD_OUT = 100
_MOST_HELD_OUT_DOCUMENTS = 50


def held_out_split(corpus: ParallelCorpus) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the training sentences and the held-out ones. The split ignores the seed, so reports are comparable."""
    sizes = np.diff(corpus.document_offsets)
    count = min(len(sizes) // _DOCUMENTS_FOR_ONE_HELD_OUT, _MOST_HELD_OUT_DOCUMENTS)
    # Never hold out a very long document: it may be most of the corpus.
    ordinary = np.flatnonzero(sizes <= 5 * sizes.mean())
    is_held_out = np.repeat(
        np.isin(np.arange(len(sizes)), np.random.default_rng(0).permutation(ordinary)[:count]), sizes
    )
    return np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)


def has_bfloat16() -> bool:
    """Whether the CPU has bfloat16 instructions.

    With them a network trains at least twice as fast in bfloat16 as in float32; without them, slower.
    """
    probe = getattr(torch.cpu, "_is_avx512_bf16_supported", None)  # Not every torch has it.
    return bool(probe and probe())


@contextmanager
def seeded_on_one_thread(seed: int) -> Iterator[None]:
    """Run torch seeded and on one thread, for reproducibility, then restore the caller's threads and random state."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)
