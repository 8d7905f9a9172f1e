"""The model folder and its manifest. docs/model-folder.md describes the format."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from topicbtg.data.errors import ModelError
from topicbtg.data.files.atomic import replacing
from topicbtg.data.text._word_list import WordList
from topicbtg.data.text.habits import Habits
from topicbtg.data.text.tokenizer import OLDEST_TOKENIZER_VERSION, TOKENIZER_VERSION, Tokenizer
from topicbtg.data.text.vocabulary import Vocabulary, unpack_words
from topicbtg.models.phrases.table import PhraseTable
from topicbtg.models.store.model_files import MANIFEST as MANIFEST
from topicbtg.models.store.model_files import PARTS as PARTS
from topicbtg.models.store.model_files import WEIGHTS
from topicbtg.models.store.part import REMEDY, Part

FORMAT_VERSION = 2
"""Format 1 is read by the same code: each part's list of files tells which layout it has."""


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    source_language: str
    target_language: str
    """Both are bare languages, such as `pt`. See `language_tags`."""
    pretokenized: bool
    settings: dict[str, Any]
    parts: dict[str, Part]
    tags: tuple[str, str] = ("", "")
    """The two languages as training was given them, such as `pt-BR`. Release 0.1.0 did not record them."""
    tokenizer_version: int = TOKENIZER_VERSION
    packed_system: str | None = None
    """The one system of a folder that `pack` wrote."""

    @classmethod
    def open(cls, path: Path) -> Self:
        file = path / MANIFEST
        if not file.is_file():
            if (path / PARTS).is_dir():
                raise ModelError(
                    f"{file} is missing, so training did not finish. Rerun the same `topicbtg train`."
                )
            raise ModelError(f"{path} is not a model folder: {file} is missing. `topicbtg train` makes one.")
        try:
            manifest = json.loads(file.read_bytes())
            if manifest["format"] > FORMAT_VERSION or manifest["tokenizer"]["version"] > TOKENIZER_VERSION:
                raise ModelError(
                    f"{file} was written in a newer format than this topicbtg reads. Upgrade topicbtg."
                )
            if (version := manifest["tokenizer"]["version"]) < OLDEST_TOKENIZER_VERSION:
                raise ModelError(
                    f"{file} names tokeniser {version}, whose rules no release has. Train the model again."
                )
            return cls(
                path,
                str(manifest["source_language"]),
                str(manifest["target_language"]),
                manifest["tokenizer"]["name"] == "none",
                dict(manifest["settings"]),
                {name: read_part(path, described) for name, described in manifest["parts"].items()},
                (str(manifest.get("source_tag", "")), str(manifest.get("target_tag", ""))),
                version,
                str(manifest["pack"]["system"]) if "pack" in manifest else None,
            )
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise ModelError(f"{file} cannot be read as a manifest ({error}). {REMEDY}") from None

    def save(self) -> None:
        manifest = {
            "format": FORMAT_VERSION,
            "source_language": self.source_language,
            "target_language": self.target_language,
            "source_tag": self.language_tags[0],
            "target_tag": self.language_tags[1],
            "tokenizer": {
                "name": "none" if self.pretokenized else "topicbtg",
                "version": self.tokenizer_version,
            },
            "settings": self.settings,
            "parts": {name: part.describe() for name, part in self.parts.items()},
        }
        if self.packed_system:
            manifest["pack"] = {"system": self.packed_system}
        with replacing(self.path / MANIFEST) as file:
            json.dump(manifest, file, indent=1)

    @property
    def language_tags(self) -> tuple[str, str]:
        """The source and target languages in BCP 47 form, with any script and region that training was given."""
        return self.tags[0] or self.source_language, self.tags[1] or self.target_language

    @property
    def holds_text(self) -> bool:
        """Whether the training text's sentences can be read from the folder."""
        return "target_words.npy" in self.part("text").files

    @property
    def disclosure(self) -> str:
        """What the folder tells about its training text, for its owner to know before handing it on."""
        if not self.holds_text:
            return "The folder holds the training text's words and short phrases, but not its running text."
        remedy = "" if self.packed_system else " `topicbtg pack` makes a small copy without it."
        return f"The folder holds the whole training text, and anyone who has it can read that.{remedy}"

    def require_unpacked(self, purpose: str) -> None:
        if self.packed_system:
            raise ModelError(
                f"{self.path} is a pack of the system {self.packed_system}, and lacks {purpose}. "
                "Use the folder that `topicbtg train` made."
            )

    @property
    def part_folders(self) -> set[Path]:
        return {part.folder for part in self.parts.values()}

    def resolved(self) -> Self:
        """The same model under its real path, which means the same to every process."""
        path = self.path.resolve()
        parts = {
            name: replace(part, folder=path / PARTS / part.folder.name) for name, part in self.parts.items()
        }
        return replace(self, path=path, parts=parts)

    def part(self, name: str) -> Part:
        if name not in self.parts:
            self.require_unpacked(f"the part {name}")
            raise ModelError(f"{self.path / MANIFEST} lists no part named {name}. {REMEDY}")
        return self.parts[name]

    def tokenizers(self, pretokenized: bool = False) -> tuple[Tokenizer, Tokenizer]:
        skip = self.pretokenized or pretokenized
        source, target = (Tokenizer(tag, skip, self.tokenizer_version) for tag in self.language_tags)
        return source, target

    def words(self, name: str, part_name: str = "text") -> list[str]:
        part = self.part(part_name)
        try:
            return unpack_words(part.array(name))
        except UnicodeDecodeError:
            raise ModelError(f"{part.folder / name}.npy is damaged. {REMEDY}") from None

    def mapped_words(self, name: str) -> WordList:
        """The same words, left in their file. That opens at once, and suits a caller who needs only some of them."""
        part = self.part("text")
        try:
            return WordList(part.array(name))
        except (UnicodeDecodeError, TypeError):
            raise ModelError(f"{part.folder / name}.npy is damaged. {REMEDY}") from None

    def phrase_table(self) -> PhraseTable:
        """A table with no target text of its own points into the training text."""
        part = self.part("phrases")
        if "target_text.npy" in part.files:
            return part.load(PhraseTable)
        return PhraseTable(
            part.array("nodes"), part.array("options"), self.part("text").array("target_words")
        )

    def habits(self) -> Habits:
        return Habits.read(self._rules("habits", "text"))

    def form_rules(self) -> list[str]:
        """The lines of `FormRules`."""
        return self._rules("form_rules", "phrases")

    def _rules(self, name: str, part_name: str) -> list[str]:
        """The lines of a file of rules. A model of release 0.1.0 has no such file, and so no rules."""
        part = self.part(part_name)
        if f"{name}.npy" not in part.files:
            return []
        # The file is small, and a changed letter would otherwise show only when some line needs that rule.
        part.verify(f"{name}.npy")
        return self.words(name, part_name)

    def vocabularies(self) -> tuple[Vocabulary, Vocabulary]:
        return Vocabulary(self.words("source_vocabulary")), Vocabulary(self.words("target_vocabulary"))

    def weights_path(self, system: str) -> Path:
        return self.path / WEIGHTS / f"{system}.txt"


def read_part(model: Path, described: dict[str, Any]) -> Part:
    """Reads a part's description. Paths are cut to their last name, so a manifest cannot point outside its folder."""
    files = {
        Path(name).name: {"size": int(file["size"]), "sha256": str(file["sha256"])}
        for name, file in described["files"].items()
    }
    return Part(
        model / PARTS / Path(described["folder"]).name,
        files,
        dict(described["settings"]),
        dict(described["report"]),
        float(described["seconds"]),
    )
