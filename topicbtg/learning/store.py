"""The corrections, in one SQLite file. docs/learn.md describes its tables.

The file keeps SQLite's rollback journal, not a write-ahead log. So between transactions it is whole by itself: it
can be copied, and read from a folder that cannot be written.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from topicbtg.data.errors import ModelError
from topicbtg.data.terms.translation_memory import is_same_form, memory_key

_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"tBTG")
_PATIENCE = 60
"""How many seconds to wait for another process's transaction."""
_TABLES = (
    """CREATE TABLE pairs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, target TEXT NOT NULL, context TEXT NOT NULL,
        time INTEGER NOT NULL, key TEXT NOT NULL, rules TEXT NOT NULL, words TEXT NOT NULL, forms TEXT NOT NULL)""",
    "CREATE INDEX pairs_by_key ON pairs (key)",
    "CREATE TABLE about (languages TEXT NOT NULL, edition INTEGER NOT NULL)",
    f"PRAGMA user_version = {_VERSION}",
    f"PRAGMA application_id = {_APPLICATION_ID}",
)


class Correction(NamedTuple):
    id: int
    source: str
    target: str
    context: str
    time: int
    """When it was learnt, in seconds since 1970."""


class Analysis(NamedTuple):
    """What is derived from a pair. It can be derived again, so a change of the rules loses nothing."""

    rules: str
    """Names the tokeniser that it was made with."""
    words: str
    """The folded source words, the folded target words and the word links, between tabs."""
    forms: str
    """Each target word that the model would write in another case, as `folded written`, between spaces."""


@dataclass(frozen=True)
class State:
    edition: int = 0
    """A random number that changes whenever a pair is forgotten. Within an edition the file only grows."""
    last_id: int = 0
    last_pair: tuple[str, str] | None = None
    """Its source and target. A backup that is copied over the file gives the same ids to other pairs."""


class CorrectionStore:
    """Threads may share one. The file is made by the first pair that is learnt."""

    def __init__(self, path: Path, source_language: str, target_language: str) -> None:
        self.path, self._languages = path.absolute(), f"{source_language} to {target_language}"
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._opened_file: tuple[int, int] | None = None

    @contextmanager
    def reading(self) -> Iterator["Snapshot | None"]:
        """The corrections as they are now, which no writer changes until the block ends. None without a file."""
        with self._transaction(writes=False) as connection:
            yield Snapshot(connection) if connection else None

    def add(self, pairs: Iterable[tuple[str, str, str, Analysis]]) -> list[int]:
        """Stores all the pairs or none, and returns their ids once they are on the disk.

        A pair that repeats the newest correction of its source and context is not stored again.
        """
        ids = []
        with self._transaction(writes=True) as connection:
            assert connection
            for source, target, context, analysis in pairs:
                key = memory_key(source)
                newest = connection.execute(
                    "SELECT id, target FROM pairs WHERE key = ? AND context = ? ORDER BY id DESC LIMIT 1",
                    (key, context),
                ).fetchone()
                if newest and newest[1] == target:
                    ids.append(newest[0])
                    continue
                row = (source, target, context, int(time.time()), key, *analysis)
                ids.append(
                    connection.execute("INSERT INTO pairs VALUES (NULL,?,?,?,?,?,?,?,?)", row).lastrowid
                )
        return ids

    def forget(self, ids: Sequence[int]) -> int:
        """Deletes these pairs, and returns how many there were."""
        if not ids:
            return 0
        with self._transaction(writes=True) as connection:
            assert connection
            count = connection.executemany(
                "DELETE FROM pairs WHERE id = ?", [(each,) for each in ids]
            ).rowcount
            connection.execute("UPDATE about SET edition = random()")
        return count

    def corrections(self) -> list[Correction]:
        """All of them, oldest first."""
        with self.reading() as snapshot:
            return snapshot.corrections() if snapshot else []

    @contextmanager
    def _transaction(self, writes: bool) -> Iterator[sqlite3.Connection | None]:
        with self._lock:
            try:
                if (connection := self._connect(writes)) is None:
                    yield None
                    return
                connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                try:
                    yield connection if self._has_tables(connection, writes) else None
                    connection.execute("COMMIT")
                finally:
                    with suppress(sqlite3.Error):
                        connection.rollback()
            except sqlite3.Error as error:
                raise ModelError(f"{self.path} cannot be used: {error}. {_remedy(error, writes)}") from None

    def _connect(self, creates: bool) -> sqlite3.Connection | None:
        """Opens the file again if it has been deleted or replaced, as when a backup is restored."""
        if self._connection and self._opened_file != self._identity():
            self._connection.close()
            self._connection = None
        if self._connection is None and (creates or self._identity()):
            connection = sqlite3.connect(self.path, _PATIENCE, isolation_level=None, check_same_thread=False)
            # EXTRA also syncs the folder, without which a power cut could bring the journal back.
            for setting in ("synchronous = EXTRA", "secure_delete = ON", "trusted_schema = OFF"):
                connection.execute(f"PRAGMA {setting}")
            self._connection, self._opened_file = connection, self._identity()
        return self._connection

    def _identity(self) -> tuple[int, int] | None:
        try:
            status = os.stat(self.path)  # noqa: PTH116 - this runs for every document
        except (FileNotFoundError, NotADirectoryError):
            return None
        return status.st_dev, status.st_ino

    def _has_tables(self, connection: sqlite3.Connection, creates: bool) -> bool:
        """Raises `ModelError` if the file is not ours to use."""
        application, version, is_empty = connection.execute(
            "SELECT *, NOT EXISTS (SELECT 1 FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if is_empty:
            if creates:
                for statement in _TABLES:
                    connection.execute(statement)
                connection.execute("INSERT INTO about VALUES (?, random())", (self._languages,))
            return creates
        if application != _APPLICATION_ID:
            raise ModelError(f"{self.path} is another program's database. Name another file for corrections.")
        if version > _VERSION:
            raise ModelError(f"{self.path} was written by a newer topicbtg. Upgrade topicbtg.")
        (languages,) = connection.execute("SELECT max(languages) FROM about").fetchone()
        if languages != self._languages:
            raise ModelError(
                f"{self.path} holds corrections from {languages}, but the model translates {self._languages}. "
                "Move the file away, or name another."
            )
        return True


class Snapshot:
    """The queries of one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def state(self) -> State:
        edition, last_id = self._execute(
            "SELECT edition, (SELECT ifnull(max(id), 0) FROM pairs) FROM about"
        ).fetchone()
        return State(edition, last_id, self.pair(last_id))

    def pair(self, number: int) -> tuple[str, str] | None:
        found: tuple[str, str] | None = self._execute(
            "SELECT source, target FROM pairs WHERE id = ?", (number,)
        ).fetchone()
        return found

    def corrections(self, after: int = 0) -> list[Correction]:
        rows = self._execute(
            "SELECT id, source, target, context, time FROM pairs WHERE id > ? ORDER BY id", (after,)
        )
        return list(map(Correction._make, rows))

    def analyses(self, after: int, rules: str) -> tuple[Sequence[int], bytes, str] | None:
        """The ids of the later pairs, their `words` a line each, and their `forms`. None if any has other rules."""
        # A range of ids is read in their order. Saying so would take a subquery, which doubles the time.
        count, words, forms, is_current = self._execute(
            "SELECT count(*), CAST(group_concat(words, x'0a') AS BLOB), "
            "group_concat(forms, ' ') FILTER (WHERE forms != ''), min(rules = ?) FROM pairs NOT INDEXED WHERE id > ?",
            (rules, after),
        ).fetchone()
        return (self._ids(after, count), words, forms or "") if is_current else None

    def _ids(self, after: int, count: int) -> Sequence[int]:
        """The ids of the `count` later pairs. They have gaps only where pairs were forgotten."""
        if self.state().last_id == after + count:
            return range(after + 1, after + count + 1)
        return [
            number for (number,) in self._execute("SELECT id FROM pairs WHERE id > ? ORDER BY id", (after,))
        ]

    def targets(self, source: str, context: str) -> list[str]:
        """The translations of exactly this source: those of this context first, and then the newest first."""
        rows = self._execute(
            "SELECT target, context FROM pairs WHERE key = ? "
            "ORDER BY context = ? DESC, context = '' DESC, id DESC LIMIT 32",
            (memory_key(source), context),
        )
        return [target for target, own in rows if is_same_form(own, context)]


def _remedy(error: sqlite3.Error, writes: bool) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return "Restore it from a copy, or move it away."
    if name.startswith("SQLITE_BUSY"):
        return "Another program is holding it. Try again."
    if not writes:
        return "Check that it can be read."
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return "Nothing was changed. Make room on the disk, and try again."
    return "Nothing was changed. Make it and its folder writable, or name another file with --corrections."
