"""A part of a model: the folder that one training stage writes.

Its arrays are never pickled, so opening a part runs no code.
"""

import io
import math
import mmap
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import ModelError
from topicbtg.models.store.disk_arrays import HEADER_LOCK, StoredArray

Record = TypeVar("Record")
REMEDY = "Copy the model again, or rerun its `topicbtg train` command, which rebuilds only what is damaged."


def save_arrays(folder: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", np.ascontiguousarray(array), allow_pickle=False)


def save_compressed(folder: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Save arrays that only training reads, and reads whole. `Part.array` unpacks them into memory."""
    import gzip

    for name, array in arrays.items():
        # With no time stamp, the same array gives the same file.
        with gzip.GzipFile(folder / f"{name}.npy.gz", "wb", compresslevel=3, mtime=0) as file:
            np.lib.format.write_array(file, np.ascontiguousarray(array), allow_pickle=False)


def checksum(path: Path) -> str:
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Part:
    """A part's folder, with what the manifest records about it."""

    folder: Path
    files: dict[str, dict[str, Any]]
    """The size and SHA-256 of each file."""
    settings: dict[str, Any] = field(default_factory=dict)
    report: dict[str, float] = field(default_factory=dict)
    """Figures from training, such as held-out accuracy."""
    seconds: float = 0.0

    def path(self, name: str) -> Path:
        """Return a file's path after checking its size, so that native code cannot read past the end."""
        path = self.folder / name
        if name not in self.files or not path.is_file():
            raise ModelError(f"{path} is missing. {REMEDY}")
        size, expected = path.stat().st_size, self.files[name]["size"]
        if size != expected:
            raise ModelError(f"{path} has {size} bytes and should have {expected}. {REMEDY}")
        return path

    def verify(self, *names: str) -> None:
        """Raise `ModelError` unless these files, or else all of them, have their recorded checksums."""
        for name in names or self.files:
            if checksum(self.path(name)) != self.files[name]["sha256"]:
                raise ModelError(f"{self.folder / name} has changed since it was written. {REMEDY}")

    def array(self, name: str) -> NDArray[Any]:
        """Return the array `name`, read-only. Raises `ModelError` if its file is missing or damaged."""
        is_compressed = f"{name}.npy.gz" in self.files
        path = self.path(f"{name}.npy.gz" if is_compressed else f"{name}.npy")
        try:
            if is_compressed:
                import gzip

                content = gzip.decompress(path.read_bytes())
                return _array_in(content, io.BytesIO(content))
            with path.open("rb", buffering=0) as file:
                return _array_in(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), file)
        except Exception as error:  # numpy's header parser raises errors of many types
            raise ModelError(f"{path} is damaged ({error}). {REMEDY}") from None

    def stored(self, name: str) -> StoredArray:
        """Return the array `name` as a handle that other processes can open, and read in pieces."""
        return StoredArray(self.path(f"{name}.npy").resolve())

    def arrays(self) -> dict[str, NDArray[Any]]:
        names = [name.rpartition(".npy")[0] for name in self.files if name.endswith((".npy", ".npy.gz"))]
        return {name: self.array(name) for name in names}

    def load(self, kind: type[Record]) -> Record:
        """Build the dataclass `kind`, filling each field with the array of the same name."""
        return kind(**{name: self.array(name) for name in kind.__annotations__})

    def describe(self) -> dict[str, Any]:
        """Return the part's entry in the manifest."""
        return vars(self) | {"folder": self.folder.name}


def _array_in(content: bytes | mmap.mmap, file: BinaryIO) -> NDArray[Any]:
    """View the content of a `.npy` file as its array, without copying. `file` reads the same bytes from their start."""
    np.lib.format.read_magic(file)
    with HEADER_LOCK:
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
    start = file.tell()
    # A damaged header can give the same bytes another shape or alignment.
    if start + math.prod(shape) * dtype.itemsize != len(content) or start % 16:
        raise ValueError("its header does not fit its size")
    return np.frombuffer(content, dtype, offset=start).reshape(shape, order="F" if is_fortran else "C")
