"""What `info` tells about a model."""

from pathlib import Path
from typing import Any

from topicbtg.data.progress import Reporter
from topicbtg.decoder.systems import find_system
from topicbtg.model_folder import ModelFolder
from topicbtg.translation.loaded_system import LoadedSystem, available_systems
from topicbtg.translation.topic_words import source_topic_words


def describe_model(model: Path, verify: bool) -> dict[str, Any]:
    folder = ModelFolder.open(model)
    if verify:
        for part in folder.parts.values():
            part.verify()
    return {
        "source_language": folder.source_language,
        "target_language": folder.target_language,
        "pretokenized": folder.pretokenized,
        "packed_system": folder.packed_system,
        "holds_text": folder.holds_text,
        "disclosure": folder.disclosure,
        "settings": folder.settings,
        "parts": {
            name: {
                "bytes": sum(part.path(file).stat().st_size for file in part.files),
                "seconds": part.seconds,
                "report": part.report,
            }
            for name, part in folder.parts.items()
        },
        "systems": {name: _describe_system(LoadedSystem(folder, name)) for name in available_systems(folder)},
        "topic_words": source_topic_words(folder, find_system(folder.packed_system or "baseline").topics),
    }


def _describe_system(system: LoadedSystem) -> dict[str, Any]:
    stored = system.stored_weights()
    if stored is None:
        state = "default"
    else:
        state = "tuned before the model was rebuilt" if system.is_stale(stored) else "tuned"
    return {"state": state, "weights": system.weights(Reporter())}
