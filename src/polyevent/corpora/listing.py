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

from polyevent.corpora.sources import (
    Source,
    file_source,
    folder_sources,
    is_clutter,
    open_members,
    open_sources,
    sibling,
)
from polyevent.errors import transient_cause
from polyevent.io.files import wrap_read_errors
from polyevent.io.overwriting import check_input, check_remote_input
from polyevent.io.remote import (
    files_under,
    filesystem,
    is_local,
    is_url,
    redact_url,
    url_file_name,
    wrap_storage_errors,
)

BLOCK = 8 << 20  # bytes in one request
# What fsspec's file systems call the part of a listing that changes with a file's content, the surest first.
VERSION_KEYS = ("ETag", "etag", "md5Hash", "generation", "sha", "mtime", "LastModified", "last_modified", "modify")
_WILDCARD = re.compile(r"[*?\[]")


@contextmanager
def open_location(location: str | PathLike[str]) -> Iterator[tuple[list[Source], bool]]:
    """As `sources.open_sources`, which takes no URL."""
    if not is_url(location):
        with open_sources(Path(location)) as found:
            yield found
        return
    check_input(location)
    files, single = list_sources(str(location))
    if not single:
        yield files, False
        return
    with open_members(files[0]) as found:
        yield found


def list_sources(location: str) -> tuple[list[Source], bool]:
    """The files, sorted, and whether the location names a single one. Their paths start where a glob's wildcards do."""
    system, path = filesystem(location)
    if is_local(system):
        with wrap_read_errors(location):
            return _local_sources(Path(path))
    with wrap_storage_errors(location):
        try:
            info = system.info(path)
        except FileNotFoundError as error:
            if not _WILDCARD.search(redact_url(path)) or transient_cause(error) is not None:
                raise
            root = _before_wildcards(path)
        else:
            if info["type"] != "directory":
                return [_remote_source(system, path, info, redact_url(location), url_file_name(location))], True
            root = path
        infos = files_under(system, root, PurePosixPath(path.removeprefix(root).lstrip("/")).parts)
    files = []
    for name, info in infos.items():
        inner = name.removeprefix(root).lstrip("/")
        if not any(map(is_clutter, inner.split("/"))):
            files.append(_remote_source(system, name, info, redact_url(system.unstrip_protocol(name)), inner))
    by_path = {file.path: file for file in files}
    for file in files:
        file.beside = partial(sibling, by_path, file.path.parent)
    return sorted(files, key=lambda file: file.path.parts), False


def _before_wildcards(pattern: str) -> str:
    return _WILDCARD.split(pattern)[0].rpartition("/")[0]


def _local_sources(path: Path) -> tuple[list[Source], bool]:
    if path.is_dir():
        return folder_sources(path), False
    if path.exists() or not _WILDCARD.search(str(path)):
        return [file_source(path, path.parent)], True
    root = next(parent for parent in path.parents if parent.is_dir())
    root = root if _WILDCARD.search(str(root)) else Path(_before_wildcards(str(path)) or "/")
    files = {}
    for match in map(PurePosixPath, glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True)):  # noqa: PTH207
        if not any(map(is_clutter, match.parts)):
            is_folder = (root / match).is_dir()
            for file in folder_sources(root / match) if is_folder else [file_source(root / match, root)]:
                file.path = match / file.path if is_folder else file.path
                files[file.path.parts] = file
    return [files[parts] for parts in sorted(files)], False


def _remote_source(system: Any, path: str, info: dict[str, Any], name: str, inner: str) -> Source:
    check_remote_input(system, path)
    version = next((info[key] for key in VERSION_KEYS if info.get(key)), None)
    size = info.get("size") or 0

    def opener() -> io.BufferedReader:
        with wrap_storage_errors(name):
            return io.BufferedReader(_RemoteFile(system.open(path, "rb", block_size=BLOCK), name), 1 << 16)

    return Source(name, PurePosixPath(inner), size, opener, stamp=f"{size} {version}" if version else None)


class _RemoteFile(io.RawIOBase):
    """An fsspec file whose failures are storage errors, so that a cut connection is not taken for a damaged file."""

    def __init__(self, file: Any, name: str) -> None:
        self._file, self._name = file, name

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return bool(self._file.seekable())

    def readinto(self, buffer: Any) -> int:
        with wrap_storage_errors(self._name):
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
