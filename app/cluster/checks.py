"""What a worker must see on the shared disk. These run on the worker."""

import os
from pathlib import Path

from topicbtg.cluster.tasks import Unfit
from topicbtg.data.errors import ModelError
from topicbtg.model_folder import ModelFolder

_SHARE = "Put the model on a disk that every worker has under the same path."


def require_same_model(ours: ModelFolder) -> None:
    try:
        seen = ModelFolder.open(ours.path).parts
    except (ModelError, OSError):
        raise Unfit(f"cannot see the model {ours.path}. {_SHARE}") from None
    if any(name not in seen or seen[name].files != part.files for name, part in ours.parts.items()):
        raise Unfit(
            f"sees another model at {ours.path}. If it was retrained, load it again. If not: {_SHARE}"
        )


def require_same_scratch(model: Path, witness: Path) -> None:
    """`witness` is a new file in the model's scratch folder."""
    if not os.access(witness, os.R_OK):
        raise Unfit(f"cannot see the model {model}, or sees another folder there. {_SHARE}")
    if not os.access(witness.parent, os.W_OK):
        raise Unfit(f"cannot write to {witness.parent}. Run it as a user who can.")
