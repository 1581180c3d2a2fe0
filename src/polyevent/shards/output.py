"""A tagging job's output folder, and its record of what has been done.

A shard's file is its own marker: its name holds the shard's fingerprint and the file's size, so one that is cut short
is never taken as complete. New ones wait in a hidden folder until all are done, and the last output stands until then.
"""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from polyevent.corpora.sources import REJECTS, SUCCESS_MARKER, is_clutter
from polyevent.errors import PolyeventError
from polyevent.io.fingerprints import LENGTH
from polyevent.shards.folder import Folder

STATE = ".shards"
MANIFEST, LOCKS = f"{STATE}/manifest.json", f"{STATE}/turn"
FORMAT_VERSION = 1
_STORED = re.compile(rf"(?:{re.escape(STATE)}/|[\w.-]+-\d{{6,}}-)([0-9a-f]{{{LENGTH}}})-(\d+)\.(?:parquet|jsonl)")


class FileGroup(BaseModel):
    """Input files that are read together: one large file, or small ones that add up to about a shard."""

    files: dict[str, str | None]  # the stamp of each when it was read; None if it must be read again
    parts: list[str] = []  # fingerprints, in order
    rejects: list[str] = []
    documents: int = 0
    rejected: int = 0
    complete: bool = True  # False if a file could not be read to its end


class Manifest(BaseModel):
    format: int = FORMAT_VERSION
    source: str = ""
    settings: str = ""  # the fingerprint of the model, the options and the code
    groups: list[FileGroup] = []


class _Version(BaseModel):
    format: int


def check_output_folder(folder: Folder) -> None:
    names = folder.sizes()
    foreign = [name for name in names if not is_clutter(name) and not _STORED.fullmatch(name)]
    if foreign and STATE not in names:
        raise PolyeventError(f"{folder}: holds {foreign[0]}, and no job's output. Name a new or empty folder.")


class Output:
    """Open it, and use it, only while holding the output's lock."""

    def __init__(self, folder: Folder, check_lock: Callable[[], None]) -> None:
        self._folder, self._check_lock = folder, check_lock
        self._found = folder.sizes(STATE) | folder.sizes()
        matches = ((_STORED.fullmatch(name), size) for name, size in self._found.items())
        self._stored = {match[1]: match[0] for match, size in matches if match and int(match[2]) == size}
        self.last = self._read_manifest()

    def _read_manifest(self) -> Manifest:
        content = self._folder.read(MANIFEST) or b""
        try:
            if (version := _Version.model_validate_json(content).format) > FORMAT_VERSION:
                raise PolyeventError(
                    f"{self._folder}/{MANIFEST}: format {version} is newer than {FORMAT_VERSION}. Upgrade polyevent."
                )
            return Manifest.model_validate_json(content)
        except ValidationError:  # without it, the input is read again, and the shards are found by their names
            return Manifest()

    def has(self, key: str) -> bool:
        return key in self._stored

    def add(self, key: str, content: bytes, suffix: str) -> None:
        self._folder.write(name := f"{STATE}/{key}-{len(content)}.{suffix}", content)
        self._stored[key] = name

    def read(self, key: str) -> bytes:
        if (content := self._folder.read(self._stored[key])) is None:
            raise PolyeventError(f"{self._folder}/{self._stored[key]}: was removed during the job. Run it again.")
        return content

    def commit(self, manifest: Manifest) -> None:
        """Make the folder hold just these groups' parts. It lacks WHOLE while they change, or a file is unread."""
        folder = self._folder
        names = {key: self._name(group, at, key) for group in manifest.groups for at, key in enumerate(group.parts)}
        rejects = [key for group in manifest.groups for key in group.rejects]
        needed = {self._stored[key] for key in (*names, *rejects)}
        stale = [name for name in self._found if _STORED.fullmatch(name) and name not in needed]
        moves = {self._stored[key]: name for key, name in names.items() if self._stored[key] != name}
        self._check_lock()
        complete = all(group.complete for group in manifest.groups)
        if not complete or stale or moves or rejects != [key for group in self.last.groups for key in group.rejects]:
            folder.remove(SUCCESS_MARKER)
        for name in stale:
            folder.remove(name)
        for old, new in moves.items():
            folder.move(old, new)
        self._write_rejects(rejects)
        if manifest != self.last:
            folder.write(MANIFEST, manifest.model_dump_json().encode())
        for name in self._found:
            if name.rpartition("/")[2].startswith(".") and name.endswith(".partial"):  # left by a killed job
                folder.remove(name, recursive=True)
        self._check_lock()
        if complete:
            folder.write(SUCCESS_MARKER, b"")

    def _name(self, group: FileGroup, number: int, key: str) -> str:
        """Parts sort by their first input file, and then as its records come."""
        label = re.sub(r"[^A-Za-z0-9.-]+", "-", next(iter(group.files), "empty"))[:120]
        return f"part-{label}-{number:06}-{key}-{self._stored[key].rpartition('-')[2]}"

    def _write_rejects(self, keys: list[str]) -> None:
        if not keys:
            self._folder.remove(REJECTS)
            return
        with tempfile.NamedTemporaryFile() as joined:
            joined.writelines(map(self.read, keys))
            joined.flush()
            self._folder.write(REJECTS, Path(joined.name))
