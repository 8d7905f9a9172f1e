"""Translates a folder into a folder. Pictures, style sheets and the like are copied, so that a site still works."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self

from topicbtg.cluster.streaming import map_in_threads
from topicbtg.data.errors import InputError
from topicbtg.data.files.atomic import replacing
from topicbtg.data.formats import LOCALE_FORMATS, TEXT, UnsupportedError, format_of, uncompressed
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.locales.partners import is_locale_file
from topicbtg.data.formats.plain import files_under
from topicbtg.data.progress import Reporter
from topicbtg.models.store.model_files import require_outside_models
from topicbtg.translation.file_translation import TranslatedFile, documents_in
from topicbtg.translation.tally import Tally

Translate = Callable[[InputFile], TranslatedFile]

_FOR_PROGRAMS = re.compile(
    r".*\.(?:sh|bash|bat|ps1|cfg|conf|cmake|gradle|gemspec)"
    r"|(?:Make|Docker|Gem|Rake|Proc|Pip)file|CNAME|CODEOWNERS|_redirects|_headers|go\.(?:mod|sum)"
    r"|(?:robots|CMakeLists|requirements[\w-]*)\.txt",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Folder:
    """The files of a folder, all parsed before any is written, so that a bad one leaves the output as it was."""

    root: Path
    files: Mapping[Path, InputFile | None]
    """By path from the root. None for a file to copy."""
    has_locale_files_left: bool

    @classmethod
    def read(cls, like: InputFile, root: Path, include: Sequence[str] = ()) -> Self:
        """Sorts and parses the files. JSON, YAML and Android files may be settings, so they must be asked for."""
        paths = [path.relative_to(root) for path in files_under(root)]
        for pattern in include:
            if not any(_matches(path, pattern) for path in paths):
                raise InputError(f"--include {pattern!r} matches no file in {root}. Check the pattern.")
        files: dict[Path, InputFile | None] = dict.fromkeys(paths)
        has_left = False
        for path in paths:
            is_included = any(_matches(path, pattern) for pattern in include)
            try:
                file = _with_format(like, root / path)
                if is_included or file.named_format or not is_locale_file(file):
                    if not _is_for_programs(file):
                        documents_in(file)
                        files[path] = file
                else:
                    has_left = True
            except UnsupportedError:
                if is_included:
                    raise
        return cls(root, files, has_left)

    def translations(
        self, translate: Translate, at_once: int
    ) -> Generator[tuple[Path, TranslatedFile], None, None]:
        paths = [path for path, file in self.files.items() if file]
        with closing(map_in_threads(translate, filter(None, self.files.values()), at_once)) as translated:
            yield from zip(paths, translated, strict=True)

    def write(
        self, output: Path, renames: Mapping[str, str], translate: Translate, at_once: int, reporter: Reporter
    ) -> Tally:
        """Translates or copies each file into `output`. `renames` changes the endings of translated files' paths."""
        destinations, tally = self._destinations(output, renames), Tally()
        translations = self.translations(translate, at_once)
        with reporter.task(f"Translating {self.root}") as advance, closing(translations):
            for destination, path in destinations.items():
                destination.parent.mkdir(parents=True, exist_ok=True)
                with replacing(destination) as stream:
                    if self.files[path]:
                        _, translated = next(translations)
                        translated.write(stream)
                        tally.add(translated.tally)
                    else:
                        with (self.root / path).open("rb") as original:
                            shutil.copyfileobj(original, stream.buffer)
                advance(1 / len(destinations))
        self.report_untranslated("Copied", reporter)
        if any(destination.suffix.lower() == ".pot" for destination in destinations):
            reporter.notice("Templates keep their names. To get catalogues, add --rename .pot=.po.")
        return tally

    def report_untranslated(self, verb: str, reporter: Reporter) -> None:
        if not (left := [path for path, file in self.files.items() if file is None]):
            return
        kinds = Counter(uncompressed(path).suffix.lower() or "without an extension" for path in left)
        counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
        advice = (
            " To translate JSON, YAML or Android files, name them with --include."
            * self.has_locale_files_left
        )
        reporter.notice(
            f"{verb} {len(left):,} of {len(self.files):,} files untranslated, such as {self.root / left[0]}: "
            f"{counts}.{advice}"
        )

    def _destinations(self, output: Path, renames: Mapping[str, str]) -> dict[Path, Path]:
        """The file that each output comes from."""
        plan: dict[Path, Path] = {}
        for path, file in self.files.items():
            destination = output / (_renamed(uncompressed(path), renames) if file else path)
            if destination in plan:
                first, second = self.root / plan[destination], self.root / path
                raise InputError(f"{first} and {second} would both become {destination}. Remove one.")
            plan[destination] = path
        root, inputs = self.root.resolve(), {(self.root / path).resolve() for path in self.files}
        for destination in plan:
            require_outside_models("--output", destination)
            if destination.resolve() in inputs or destination.resolve().is_relative_to(root):
                raise InputError(
                    f"--output {output} would write into the input, {self.root}. Choose a folder beside it."
                )
        if output.exists() and not output.is_dir():
            raise InputError(f"--output {output} is a file, but the input is a folder. Name a folder.")
        return plan


def _matches(path: Path, pattern: str) -> bool:
    """Whether the pattern names the file or a folder above it, at any depth."""
    pattern = pattern.removeprefix("./").removeprefix("**/").rstrip("/")
    return any(fnmatchcase(f"/{path.as_posix()}", f"*/{pattern}{below}") for below in ("", "/*"))


def _with_format(like: InputFile, path: Path) -> InputFile:
    """The file to read. `--format json` asks for a folder's JSON files, and makes no JSON of its pages."""
    named = like.named_format and format_of(None, like.named_format)
    is_other = named in LOCALE_FORMATS and format_of(path) not in (named, TEXT)
    return replace(like, path=path, named_format=None if is_other else like.named_format)


def _is_for_programs(file: InputFile) -> bool:
    """Whether it is a script or a setting. Outside a folder `.sh` is taken for a language's code, as `.en` is."""
    return file.named_format is None and _FOR_PROGRAMS.fullmatch(Path(file.name).name) is not None


def _renamed(path: Path, renames: Mapping[str, str]) -> Path:
    name = f"/{path.as_posix()}"
    old = next((ending for ending in renames if name.endswith(ending)), None)
    return path if old is None else Path((name.removesuffix(old) + renames[old]).lstrip("/"))
