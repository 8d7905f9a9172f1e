"""CPU time of the training stages that other tools also do, each beside a peer's command if one is given."""

import tempfile
import time
from pathlib import Path
from typing import Annotated

import typer
from timing import Job, run

from topicbtg.data.progress import Reporter
from topicbtg.model_folder import ModelFolder
from topicbtg.training.language_model import estimated_lm
from topicbtg.training.memory import memory_bytes, open_workspace
from topicbtg.training.parts import PartStore, building
from topicbtg.training.phrases import extracted_phrases
from topicbtg.training.reordering import reordering_model
from topicbtg.training.settings import TrainingSettings
from topicbtg.training.stages import Stages


def main(
    model: Annotated[
        Path, typer.Option(help="Gives the tokenised text and the word links. It is not changed.")
    ],
    peer_lm: Annotated[str | None, typer.Option(help="From text to a binary language model.")] = None,
    peer_table: Annotated[
        str | None, typer.Option(help="From links to a binary phrase and reordering table.")
    ] = None,
) -> None:
    folder = ModelFolder.open(model)
    links, languages = folder.part("links"), (folder.source_language, folder.target_language)
    with (
        tempfile.TemporaryDirectory() as scratch,
        building(Path(scratch)),
        open_workspace(Path(scratch), memory_bytes(None), 2) as workspace,
    ):
        store = PartStore(Path(scratch), Reporter())
        stages = Stages(store, folder.part("text"), languages, TrainingSettings(), 1, workspace, Reporter())
        for name, build, peer in (
            ("Language model", lambda: estimated_lm(stages), peer_lm),
            (
                "Phrase table and reordering model",
                lambda: (extracted_phrases(stages, links), reordering_model(stages, links)),
                peer_table,
            ),
        ):
            started = time.process_time()
            build()
            ours = time.process_time() - started
            print(f"{name}: {ours:.0f} CPU s")
            if peer:
                theirs = run(Job(peer))[0].cpu_seconds
                print(f"  the peer: {theirs:.0f} CPU s, {theirs / ours:.1f} times ours")


if __name__ == "__main__":
    typer.run(main)
