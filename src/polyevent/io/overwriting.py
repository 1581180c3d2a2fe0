"""The guard that keeps an output from replacing an input, whatever paths lead to the two.

A writer opens `protecting_inputs`. The corpus readers call `check_input` for each file that they come upon, so the
guard also covers a glob's matches, an archive, and a file that is read beside another, such as brat's `.ann`.
"""

import os
import posixpath
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from polyevent.errors import PolyeventError
from polyevent.io.remote import filesystem, is_local, is_url, redact_url, wrap_storage_errors

Location = str | os.PathLike[str]
Identity = tuple[int, int] | tuple[str, str]  # a device and an inode, or a store and a path

_outputs: ContextVar[tuple[tuple[str, set[Identity]], ...]] = ContextVar("outputs", default=())


def refuse_overwrite(output: Location | None, *inputs: Location | None) -> None:
    """Refuse now, if `output` is or holds a file of these files and folders."""
    with protecting_inputs(output):
        check_input(*inputs)


@contextmanager
def protecting_inputs(output: Location | None) -> Iterator[None]:
    """Refuse each corpus file that the block reads, if `output` is or holds it. None or `-` is standard output."""
    if output is None or str(output) == "-":
        name, files = "standard output", set(_stream_identity(sys.stdout))
    else:
        name, files = redact_url(output), set(_identities(output))
    token = _outputs.set((*_outputs.get(), (name, files)) if files else _outputs.get())
    try:
        yield
    finally:
        _outputs.reset(token)


def check_input(*inputs: Location | None) -> None:
    """Refuse a file or folder that an output in progress would write over. `-` is standard input."""
    for location in filter(None, inputs):
        if str(location) == "-":
            _check("standard input", _stream_identity(sys.stdin))
        elif _outputs.get():
            _check(location, _identities(location))


def check_remote_input(system: Any, path: str) -> None:
    _check(system.unstrip_protocol(path), [_remote_identity(system, path)])


def _check(name: Location, identities: Iterable[Identity]) -> None:
    for identity in identities:
        for output, files in _outputs.get():
            if identity in files:
                raise PolyeventError(
                    f"{output}: would write over an input ({redact_url(name)}). "
                    "Name another output, outside any folder that is read."
                )


def _identities(location: Location) -> Iterator[Identity]:
    """Of a file, or of a folder's files. A remote folder is not listed, but asked for any output that lies under it."""
    if is_url(location):
        system, path = filesystem(str(location).rpartition("::")[2])  # a chain ends with the file that is stored
        if not is_local(system):
            yield (remote := _remote_identity(system, path))
            for file in (file for _, files in _outputs.get() for file in files if file[0] == remote[0]):
                with wrap_storage_errors(location):
                    inside = str(file[1]).startswith(f"{remote[1]}/") and system.exists(file[1])
                if inside:
                    yield file
            return
        location = path
    pending, visited = [Path(os.path.realpath(location))], set()  # `new/../a` is `a`, once a writer has made `new`
    while pending:
        with suppress(OSError):  # its reader or writer reports that
            status = (entry := pending.pop()).stat()
            yield from _file_identity(status)
            if stat.S_ISDIR(status.st_mode) and (status.st_dev, status.st_ino) not in visited:
                visited.add((status.st_dev, status.st_ino))
                pending += entry.iterdir()


def _remote_identity(system: Any, path: str) -> Identity:
    return f"{system.protocol} {system.storage_options.get('host')}", posixpath.normpath(path)


def _stream_identity(stream: Any) -> list[Identity]:
    try:
        return _file_identity(os.fstat(stream.fileno()))
    except (AttributeError, OSError, ValueError):  # closed, or not a real file
        return []


def _file_identity(status: os.stat_result) -> list[Identity]:
    """A terminal, a pipe or an empty file has nothing to lose."""
    return [(status.st_dev, status.st_ino)] if stat.S_ISREG(status.st_mode) and status.st_size else []
