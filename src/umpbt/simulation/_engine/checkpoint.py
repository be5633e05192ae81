"""A study's finished work in one SQLite file, whose transactions make every save all or nothing."""

from __future__ import annotations

import json
import os
import reprlib
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from umpbt._config import __version__
from umpbt.simulation._engine.description import Description, fingerprint
from umpbt.simulation._engine.records import Record, progress_record, read_description, read_progress
from umpbt.simulation._engine.tally import Progress

APPLICATION_ID = int.from_bytes(b"UMPB")
FORMAT = 1
STUDY = -1  # the id of the study's own record; a source's is its index
SAVE_EVERY = 0.5  # seconds


class Stored(NamedTuple):
    """All that a file holds."""

    description: Description
    seed: int
    progress: dict[int, Progress]

    def require_same(self, description: Description, seed: int | None, replicates: int, path: Path) -> None:
        """Refuse to go on with any study but this one. No seed means the stored one."""
        seeds = ("seed", self.seed), ("seed", self.seed if seed is None else seed)
        for (name, stored), (_, given) in [*zip(self.description.parts(), description.parts(), strict=False), seeds]:
            if fingerprint(stored) != fingerprint(given):
                difference = f"its {name} is {reprlib.repr(stored)}, not {reprlib.repr(given)}"
                raise ValueError(f"checkpoint {path} is from another study: {difference}")
        if (most := max((done.replicates for done in self.progress.values()), default=0)) > replicates:
            raise ValueError(f"checkpoint {path} already holds {most} replicates, which cannot be cut to {replicates}")


class Checkpoint:
    """An open file. Use `opened`, or `read_stored`."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path, self.connection = path, connection
        self.unsaved: set[int] = set()
        self.saved_at = time.monotonic()

    def lock(self) -> None:
        """Keep every other connection out until this one closes, or its process dies."""
        with _explained(self.path):
            self.connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            self.connection.execute("BEGIN EXCLUSIVE")
            self.connection.rollback()

    def read(self) -> Stored | None:
        """The checked contents, or None if the file is empty."""
        with _explained(self.path), self._transaction():
            application, version = self._pragma("application_id"), self._pragma("user_version")
            if not self.path.stat().st_size:
                return None
            if application != APPLICATION_ID:
                raise ValueError(f"{self.path} is not a checkpoint of umpbt")
            if version != FORMAT:
                raise ValueError(f"checkpoint {self.path} has format {version}, but this umpbt reads only {FORMAT}")
            if (verdict := self._pragma("integrity_check")) != "ok":
                raise sqlite3.DatabaseError(verdict)
            rows = self.connection.execute("SELECT id, CAST(json AS BLOB), crc32 FROM records")
            progress = {}
            study = None
            for key, text, crc in rows:
                if not isinstance(text, bytes) or crc != _checksum(key, text):
                    raise sqlite3.DatabaseError(f"record {key} fails its checksum")
                if key == STUDY:
                    study = json.loads(text)
                else:
                    progress[key] = read_progress(json.loads(text))
            if study is None:
                raise sqlite3.DatabaseError("the study's own record is gone")
        return Stored(read_description(study), int(study["seed"]), progress)

    def create(self, description: Description, seed: int) -> None:
        """Make an empty file this study's."""
        with _explained(self.path), self._transaction():
            self.connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            self.connection.execute(f"PRAGMA user_version = {FORMAT}")
            self.connection.execute("CREATE TABLE records (id INTEGER PRIMARY KEY, json TEXT, crc32 INTEGER)")
            self._write(STUDY, {**vars(description), "seed": str(seed), "umpbt": __version__})

    def save(self, progress: Mapping[int, Progress]) -> None:
        """Write the progress of the `unsaved` sources."""
        with _explained(self.path), self._transaction():
            for index in self.unsaved & progress.keys():
                self._write(index, progress_record(progress[index]))
        self.unsaved.clear()
        self.saved_at = time.monotonic()

    def save_if_due(self, progress: Mapping[int, Progress]) -> None:
        """The same, unless the last save was a moment ago."""
        if time.monotonic() - self.saved_at >= SAVE_EVERY:
            self.save(progress)

    def _write(self, key: int, record: Record) -> None:
        text = json.dumps(record, separators=(",", ":"))
        self.connection.execute("REPLACE INTO records VALUES (?, ?, ?)", (key, text, _checksum(key, text.encode())))

    def _pragma(self, name: str) -> Any:
        return self.connection.execute(f"PRAGMA {name}").fetchone()[0]

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self.connection.rollback()  # of one that Ctrl-C left open
        with self.connection:
            self.connection.execute("BEGIN")
            yield


@contextmanager
def opened(name: str | os.PathLike[str]) -> Iterator[Checkpoint]:
    """The file, which is made if there is none."""
    path = Path(name).expanduser().absolute()  # never one of SQLite's special names, such as ":memory:"
    with _explained(path):
        connection = sqlite3.connect(path, timeout=0, isolation_level=None)
    with closing(connection):
        yield Checkpoint(path, connection)


def read_stored(name: str | os.PathLike[str]) -> Stored:
    """The contents of a file that must exist."""
    with opened(Path(name).expanduser().resolve(strict=True)) as checkpoint:
        if (stored := checkpoint.read()) is None:
            raise ValueError(f"checkpoint {checkpoint.path} is empty")
    return stored


def _checksum(key: int, text: bytes) -> int:
    """SQLite checks its structure, but not the bytes of a value."""
    return zlib.crc32(f"{key} ".encode() + text)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into ones that say what is wrong with the file."""
    try:
        yield
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # the primary code
        if code == sqlite3.SQLITE_BUSY:
            raise ValueError(f"checkpoint {path} is in use by another run") from None
        if code == sqlite3.SQLITE_NOTADB:
            raise ValueError(f"{path} is not a checkpoint of umpbt, or is damaged") from None
        if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            raise OSError(f"checkpoint {path} cannot be opened for writing: {error}") from None
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise OSError(f"checkpoint {path} could not be written ({error}); it keeps its last save") from None
        raise ValueError(f"checkpoint {path} is damaged: {error}") from None
