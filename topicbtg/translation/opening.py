"""Opens what a pipeline is made of, for `Translator.load` and `tune`: the model, and what the caller adds to it.

Each addition's code is imported only when there is one, so that plain translation starts quickly.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from topicbtg.data.errors import ModelError
from topicbtg.data.progress import Reporter
from topicbtg.model_folder import ModelFolder
from topicbtg.options import PathLike
from topicbtg.translation.choice import Rescorer
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.pipeline import Pipeline
from topicbtg.translation.text_steps import TextSteps

if TYPE_CHECKING:
    from topicbtg.data.terms.glossary import Glossary
    from topicbtg.data.terms.translation_memory import TranslationMemory
    from topicbtg.translation.phrase_features import PhraseFeature, PhraseFeatures
    from topicbtg.translation.python_rescorers import CandidateScorer


def with_files_open(folder: ModelFolder, make: Callable[[ModelFolder], Pipeline]) -> Pipeline:
    """Makes a pipeline and opens all its files, so that it outlives a retraining, which deletes them.

    If a training run publishes new parts meanwhile, the pipeline is made again from those.
    """
    while True:
        try:
            pipeline = make(folder)
            _ = pipeline.decoder
            break
        except (ModelError, FileNotFoundError):
            tried, folder = folder, ModelFolder.open(folder.path)
            if folder.part_folders == tried.part_folders:
                raise
    with suppress(ModelError):
        _ = pipeline.system.embedding_arrays  # `embed` needs them even where the search does not
    return pipeline


def stop_list_of(
    path: PathLike | None, folder: ModelFolder, pretokenized: bool, encoding: str
) -> tuple[str, ...]:
    if path is None:
        return ()
    from topicbtg.translation.given_files import read_stop_words

    return read_stop_words(Path(path), folder.tokenizers(pretokenized)[0], encoding)


def glossary_of(paths: list[Path], lexicon: Lexicon, encoding: str, reporter: Reporter) -> "Glossary | None":
    if not paths:
        return None
    from topicbtg.data.terms.glossary_files import read_glossary

    tokenizers = lexicon.source_tokenizer, lexicon.target_tokenizer
    vocabularies = lexicon.source_vocabulary, lexicon.target_vocabulary
    return read_glossary(paths, tokenizers, vocabularies, encoding, reporter)


def memory_of(paths: list[Path], folder: ModelFolder, encoding: str) -> "TranslationMemory | None":
    if not paths:
        return None
    from topicbtg.data.terms.translation_memory import read_memory

    return read_memory(paths, *folder.language_tags, encoding)


def python_features(
    features: "Mapping[str, PhraseFeature] | None",
    rescorers: "Mapping[str, CandidateScorer] | None",
    system: LoadedSystem,
    text: TextSteps,
    remember: bool = False,
) -> "tuple[PhraseFeatures | None, list[Rescorer]]":
    """Checks the caller's functions and wraps them for a pipeline. `remember` is that of `PythonRescorer`."""
    if not (features or rescorers):
        return None, []
    from topicbtg.translation.phrase_features import PhraseFeatures
    from topicbtg.translation.python_rescorers import PythonRescorer

    of_phrases = PhraseFeatures(features, system, text.lexicon) if features else None
    taken = [*system.default_weights, *(features or ())]
    return of_phrases, [PythonRescorer(rescorers, taken, text.writer, remember)] if rescorers else []
