"""The files at a location: a file, a folder or a glob, on this machine or behind an fsspec URL."""

import glob
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

from polyevent.corpora.sources import Source, in_folder, is_clutter, members_of, on_disk, opened
from polyevent.errors import transient_cause
from polyevent.io.files import reading
from polyevent.io.overwriting import check_input, check_remote_input
from polyevent.io.remote import files_under, filesystem, is_local, is_url, last_name, public, reaching

BLOCK = 8 << 20  # bytes in one request
# What fsspec's file systems call the part of a listing that changes with a file's content, the surest first.
VERSION_KEYS = ("ETag", "etag", "md5Hash", "generation", "sha", "mtime", "LastModified", "last_modified", "modify")
_WILDCARD = re.compile(r"[*?\[]")


@contextmanager
def opened_anywhere(location: str | PathLike[str]) -> Iterator[tuple[list[Source], bool]]:
    """As `sources.opened`, which takes no URL."""
    if not is_url(location):
        with opened(Path(location)) as found:
            yield found
        return
    check_input(location)
    files, single = listed(str(location))
    if not single:
        yield files, False
        return
    with members_of(files[0]) as found:
        yield found


def listed(location: str) -> tuple[list[Source], bool]:
    """The files, sorted, and whether the location names a single one. Their paths start where a glob's wildcards do."""
    system, path = filesystem(location)
    if is_local(system):
        with reading(location):
            return _on_this_machine(Path(path))
    with reaching(location):
        try:
            info = system.info(path)
        except FileNotFoundError as error:
            if not _WILDCARD.search(public(path)) or transient_cause(error) is not None:
                raise
            root = _before_wildcards(path)
        else:
            if info["type"] != "directory":
                return [_remote(system, path, info, public(location), last_name(location))], True
            root = path
        infos = files_under(system, root, PurePosixPath(path.removeprefix(root).lstrip("/")).parts)
    files = []
    for name, info in infos.items():
        inner = name.removeprefix(root).lstrip("/")
        if not any(map(is_clutter, inner.split("/"))):
            files.append(_remote(system, name, info, public(system.unstrip_protocol(name)), inner))
    by_path = {file.path: file for file in files}
    for file in files:
        file.beside = partial(_beside, by_path, file.path.parent)
    return sorted(files, key=lambda file: file.path.parts), False


def _beside(by_path: dict[PurePosixPath, Source], folder: PurePosixPath, name: str) -> Source | None:
    return by_path.get(folder / name)


def _before_wildcards(pattern: str) -> str:
    return _WILDCARD.split(pattern)[0].rpartition("/")[0]


def _on_this_machine(path: Path) -> tuple[list[Source], bool]:
    if path.is_dir():
        return in_folder(path), False
    if path.exists() or not _WILDCARD.search(str(path)):
        return [on_disk(path, path.parent)], True
    root = next(parent for parent in path.parents if parent.is_dir())
    root = root if _WILDCARD.search(str(root)) else Path(_before_wildcards(str(path)) or "/")
    files = {}
    for match in map(PurePosixPath, glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True)):  # noqa: PTH207
        if not any(map(is_clutter, match.parts)):
            is_folder = (root / match).is_dir()
            for file in in_folder(root / match) if is_folder else [on_disk(root / match, root)]:
                file.path = match / file.path if is_folder else file.path
                files[file.path.parts] = file
    return [files[parts] for parts in sorted(files)], False


def _remote(system: Any, path: str, info: dict[str, Any], name: str, inner: str) -> Source:
    check_remote_input(system, path)
    version = next((info[key] for key in VERSION_KEYS if info.get(key)), None)
    size = info.get("size") or 0

    def opener() -> io.BufferedReader:
        with reaching(name):
            return io.BufferedReader(_Remote(system.open(path, "rb", block_size=BLOCK), name), 1 << 16)

    return Source(name, PurePosixPath(inner), size, opener, stamp=f"{size} {version}" if version else None)


class _Remote(io.RawIOBase):
    """An fsspec file whose failures are the place's, so that a cut connection is not taken for a damaged file."""

    def __init__(self, file: Any, name: str) -> None:
        self._file, self._name = file, name

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return bool(self._file.seekable())

    def readinto(self, buffer: Any) -> int:
        with reaching(self._name):
            content = self._file.read(len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return int(self._file.seek(offset, whence))
        except ValueError as error:  # zipfile seeks before the start of a short file, and expects this kind
            raise OSError(str(error)) from error

    def tell(self) -> int:
        return int(self._file.tell())

    def close(self) -> None:
        self._file.close()
        super().close()
