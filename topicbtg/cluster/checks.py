"""Opens workers that first check that they share the model folder with the calling machine."""

import os
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from topicbtg.cluster.tasks import Unfit
from topicbtg.cluster.workers import Workers, open_workers
from topicbtg.data.errors import ModelError
from topicbtg.model_folder import ModelFolder
from topicbtg.models.store.workspace import new_file

_SHARE = "Put the model on a disk that every worker has under the same path."


def model_workers(cluster: str | None, threads: int, folder: ModelFolder) -> AbstractContextManager[Workers]:
    """Open workers for translating or tuning. Each checks that it sees this same model at the same path."""
    return open_workers(cluster, threads, partial(_require_same_model, folder.resolved()))


def building_workers(
    cluster: str | None, threads: int, model: Path, scratch: Path
) -> AbstractContextManager[Workers]:
    """Open workers for training. Each checks that it sees a new marker file in `scratch`, and may write there."""
    witness = new_file(scratch)
    if cluster:
        witness.touch()
    return open_workers(cluster, threads, partial(_require_same_scratch, model.resolve(), witness))


def _require_same_model(ours: ModelFolder) -> None:
    try:
        seen = ModelFolder.open(ours.path).parts
    except (ModelError, OSError):
        raise Unfit(f"cannot see the model {ours.path}. {_SHARE}") from None
    if any(name not in seen or seen[name].files != part.files for name, part in ours.parts.items()):
        raise Unfit(
            f"sees another model at {ours.path}. If it was retrained, load it again. If not: {_SHARE}"
        )


def _require_same_scratch(model: Path, witness: Path) -> None:
    if not os.access(witness, os.R_OK):
        raise Unfit(f"cannot see the model {model}, or sees another folder there. {_SHARE}")
    if not os.access(witness.parent, os.W_OK):
        raise Unfit(f"cannot write to {witness.parent}. Run it as a user who can.")
