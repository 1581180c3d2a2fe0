"""Hashes of input files and folders. A file is read again only when its size or times change."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from polyevent.errors import PolyeventError
from polyevent.io.files import read_json, wrap_read_errors, write_json
from polyevent.io.fingerprints import fingerprint, sha256_of
from polyevent.stages.harness import layout

SETTLED_SECONDS = 2  # the coarsest file times: a newer file could change again without its times doing so


def files_in(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """The file, or the folder's files at any depth. Links are followed, unless they lead back up."""
    if path.is_file():
        yield path
    elif path.is_dir() and (real := path.resolve()) not in above:
        with wrap_read_errors(path):
            children = sorted(path.iterdir())
        for child in children:
            if not child.name.startswith(".") and child.name != "__pycache__":
                yield from files_in(child, (*above, real))


def file_stamp(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


class FileHashes:
    def __init__(self) -> None:
        self._stored: dict[str, list[object]] = {}
        with suppress(PolyeventError):  # a missing or damaged cache is made again
            self._stored = read_json(layout.HASHES)
        self._new: dict[str, list[object]] = {}

    def of(self, path: Path) -> str:
        """Of the contents, and of the names inside a folder."""
        return fingerprint([(file.relative_to(path).as_posix(), self._of_file(file)) for file in files_in(path)])

    def _of_file(self, file: Path) -> object:
        key, now = str(file.resolve()), file_stamp(file)
        entry = self._new.get(key) or self._stored.get(key)
        if not entry or entry[0] != now:
            settled = time.time() - now[-1] / 1e9 > SETTLED_SECONDS
            with wrap_read_errors(file):
                entry = [now, sha256_of(file)]
            if settled:
                self._new[key] = entry
        return entry[1]

    def save(self) -> None:
        if self._new:
            kept = {key: entry for key, entry in self._stored.items() if Path(key).exists()}
            write_json(kept | self._new, layout.HASHES)
