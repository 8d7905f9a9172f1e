"""Training: word vectors, then a BRAE from them, then a TBRAE from that."""

import math
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from topicbtg.data.errors import InputError
from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.data.text.vocabulary import UNKNOWN
from topicbtg.models.tbrae.batches import Batch, Batcher, shuffled_batches, split_by_document
from topicbtg.models.tbrae.evaluation import Evaluator
from topicbtg.models.tbrae.examples import Side, TrainingPairs
from topicbtg.models.tbrae.initial import Arrays, initial_brae, initial_tbrae
from topicbtg.models.tbrae.network import Network
from topicbtg.models.tbrae.objective import Objective
from topicbtg.models.tbrae.settings import TbraeSettings
from topicbtg.models.tbrae.word_vectors import absent_rows, train_word_vectors

__all__ = ["Trained", "require_device", "train_brae", "train_tbrae", "train_word_vectors"]

_WORDS = ("_words",)
_AUTOENCODER = ("_compose_weight", "_compose_bias", "_reconstruct_weight", "_reconstruct_bias")
_PRETRAINING_SHARE = 0.05
_CHECKS = 8
_PATIENCE = 3
_MIN_ROWS_TO_STOP_EARLY = 2_000  # With fewer, the held-out error is too noisy to act on.
_MIN_BATCHES_IN_A_PASS = 8
_MIN_BATCH_SIZE = 64
_WORD_RATE = 0.5  # A share of the layers' rate, since Adam takes long steps on rows that it seldom sees.


@dataclass(frozen=True)
class Trained:
    arrays: Arrays
    """The parameters by name, as `TbraeParameters.from_arrays` takes them."""
    report: dict[str, float]


def require_device(name: str) -> None:
    """Raise InputError unless training can run on the device of that name."""
    kind, colon, number = name.partition(":")
    if name == "cpu":
        return
    if kind != "cuda" or (colon and not (number.isdecimal() and number == str(int(number)))):
        raise InputError(f"There is no device {name!r}; use cpu, cuda or cuda:N.")
    found = torch.cuda.device_count()
    if int(number or 0) >= found:
        raise InputError(f"The device {name!r} is absent: torch finds {found} CUDA devices. Use cpu.")


def train_brae(
    source: Side,
    target: Side,
    pairs: TrainingPairs,
    source_vectors: NDArray[np.float32],
    target_vectors: NDArray[np.float32],
    settings: TbraeSettings,
    *,
    seed: int,
    device: str = "cpu",
    threads: int = 1,
    advance: Advance = ignore_progress,
) -> Trained:
    """Pre-train each language's autoencoder alone, then train both under the bilingual constraint."""
    random = np.random.default_rng(seed)
    trainer = _Trainer(
        initial_brae(source_vectors, target_vectors, random), source, target, pairs, settings, random, device
    )
    with _one_torch_thread(), closing(trainer.batches(threads)) as batches:
        trainer.pretrain(batches)
        return trainer.train(batches, (), advance)


def train_tbrae(
    source: Side,
    target: Side,
    pairs: TrainingPairs,
    brae_arrays: Mapping[str, NDArray[np.float32]],
    settings: TbraeSettings,
    *,
    seed: int,
    device: str = "cpu",
    threads: int = 1,
    advance: Advance = ignore_progress,
) -> Trained:
    """Add topical contexts to a trained BRAE, whose arrays are left as they are."""
    random = np.random.default_rng([seed, 1])
    trainer = _Trainer(
        initial_tbrae(brae_arrays, source, target, random), source, target, pairs, settings, random, device
    )
    with _one_torch_thread(), closing(trainer.batches(threads)) as batches:
        return trainer.train(batches, _WORDS + _AUTOENCODER if settings.freeze else (), advance)


class _Trainer:
    def __init__(
        self,
        arrays: Arrays,
        source: Side,
        target: Side,
        pairs: TrainingPairs,
        settings: TbraeSettings,
        random: np.random.Generator,
        device: str,
    ) -> None:
        require_device(device)
        self._settings = settings
        self._random = random
        self._network = Network(arrays, torch.device(device))
        self._objective = Objective(self._network, source, target, settings)
        embedded = len(arrays["source_words"]), len(arrays["target_words"])
        self._absent = {
            "source_words": absent_rows(source.words, embedded[0]),
            "target_words": absent_rows(target.words, embedded[1]),
        }
        self._batcher = Batcher(source, target, pairs, embedded, torch.device(device))
        self._rows, self._held_out = split_by_document(pairs.document)
        rows = len(self._rows)
        self._batch_size = min(settings.batch_size, max(rows // _MIN_BATCHES_IN_A_PASS, _MIN_BATCH_SIZE))
        steps = max(math.ceil(settings.passes * rows / self._batch_size), settings.min_steps)
        self._steps = min(steps, settings.max_steps) if rows else 0

    def batches(self, threads: int) -> Generator[Batch, None, None]:
        """Yield training batches for ever, the same for any `threads`. A second thread builds the next one ahead."""
        ranking = self._settings.objective == "ranking"
        build = self._batcher.with_all_rivals if ranking else self._batcher.with_one_rival
        random = self._random
        batches = (build(rows, random) for rows in shuffled_batches(self._rows, self._batch_size, random))
        if threads < 2:
            yield from batches
            return
        with ThreadPoolExecutor(1) as pool:
            ahead = pool.submit(batches.__next__)
            while True:
                batch, ahead = ahead.result(), pool.submit(batches.__next__)
                yield batch

    def pretrain(self, batches: Iterator[Batch]) -> None:
        """Train the autoencoders on the reconstruction error alone, with the word vectors fixed."""
        steps = int(self._steps * _PRETRAINING_SHARE)
        tensors = self._network.tensors
        descent = _Descent(
            {n: t for n, t in tensors.items() if n.endswith(_AUTOENCODER)}, self._settings, steps
        )
        for _ in range(steps):
            descent.step(self._network.embed(next(batches)).reconstruction_error.mean())

    def train(self, batches: Iterator[Batch], frozen: tuple[str, ...], advance: Advance) -> Trained:
        """Train with early stopping, and return the best state. Tensors whose names end in `frozen` stay fixed."""
        network, objective = self._network, self._objective
        tensors = {name: tensor for name, tensor in network.tensors.items() if not name.endswith(frozen)}
        tensors["table_weight"] = objective.table_weight
        descent = _Descent(tensors, self._settings, self._steps)
        evaluator = Evaluator(self._batcher, self._held_out)
        held_out = evaluator.size
        if not held_out:
            evaluator = Evaluator(self._batcher, self._rows)

        best_arrays, best_error, best_step = network.arrays(), math.inf, 0
        interval = math.ceil(self._steps / _CHECKS) if held_out >= _MIN_ROWS_TO_STOP_EARLY else self._steps
        step = 0
        while step < self._steps and step - best_step < _PATIENCE * interval:
            descent.step(objective(next(batches)))
            step += 1
            advance(1 / (self._steps + 1))
            if (self._steps - step) % interval == 0:
                error = evaluator.error(network, beside_table=self._settings.objective == "ranking")
                if error < best_error:
                    best_arrays, best_error, best_step = network.arrays(), error, step

        for name, rows in self._absent.items():
            best_arrays[name][rows] = best_arrays[name][UNKNOWN]
        report = evaluator.report(Network(best_arrays, objective.table_weight.device))
        report |= {"training_pairs": len(self._rows), "held_out_pairs": held_out, "steps": best_step}
        advance(1 - step / (self._steps + 1))
        return Trained(best_arrays, {name: float(value) for name, value in report.items()})


class _Descent:
    """Adam, with a learning rate that falls linearly to 0 over `steps`. Word vectors get sparse updates."""

    def __init__(self, tensors: Mapping[str, Tensor], settings: TbraeSettings, steps: int) -> None:
        for tensor in tensors.values():
            tensor.requires_grad_()
        words = [tensor for name, tensor in tensors.items() if name.endswith(_WORDS)]
        layers = [tensor for name, tensor in tensors.items() if not name.endswith(_WORDS)]
        rate = settings.learning_rate
        self._optimisers: list[torch.optim.Optimizer] = [
            torch.optim.Adam(layers, rate, weight_decay=settings.l2_weight, fused=True)
        ]
        if words:
            self._optimisers.append(torch.optim.SparseAdam(words, rate * _WORD_RATE))
        self._steps = self._steps_left = steps

    def step(self, error: Tensor) -> None:
        # A batch of single words has no node for pre-training to reconstruct.
        if error.requires_grad:
            torch.autograd.backward(error)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * self._steps_left / self._steps
            optimiser.step()
            optimiser.zero_grad()
        self._steps_left -= 1


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    """Run torch on one thread.

    A step is thousands of tiny operations, and parallelising each makes it ten times slower on a busy machine.
    """
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
