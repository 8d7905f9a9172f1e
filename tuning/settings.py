"""The settings of a tuning run."""

from dataclasses import dataclass

from topicbtg.data.errors import InputError

OPTIMIZERS = ("mert", "mira")


@dataclass(frozen=True)
class TuningSettings:
    optimizer: str = "mert"
    rounds: int = 10
    """The most times that a run optimises, and decodes with the result."""

    restarts: int = 6
    """MERT: climbs a round. The first starts from the current weights, the others near them."""
    average_restarts: bool = True
    """MERT: take the mean of the climbs' ends, which generalises better than the best of them."""
    random_directions: int = 12
    """MERT: directions searched besides each feature's own, drawn anew each round."""
    sweeps: int = 3
    """MERT: the most passes that a climb makes over the directions."""
    reach: float = 0.5
    """MERT: the longest step, as its effect on model scores over the spread that they have now."""
    scatter: float = 0.25
    """MERT: how far from the current weights a restart begins, in the units of `reach`."""
    smoothing: float = 0.1
    """MERT: the metric is averaged this far to either side of a step, in the units of `reach`. 0 is Och's rule."""

    epochs: int = 60
    """MIRA: passes over the pool each round."""
    max_step: float = 0.01
    """MIRA: the cap C on one update."""
    decay: float = 0.999
    """MIRA: the share of the background statistics that survives each line."""

    def __post_init__(self) -> None:
        if self.optimizer not in OPTIMIZERS:
            raise InputError(f"There is no --optimizer {self.optimizer!r}. Choose {' or '.join(OPTIMIZERS)}.")
        if not hasattr(self.rounds, "__index__") or self.rounds < 1:
            raise InputError(f"--rounds is {self.rounds!r}; use a whole number of 1 or more.")
