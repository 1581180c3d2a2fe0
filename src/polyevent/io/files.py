"""Reading text, and writing outputs atomically."""

import gzip
import json
import os
import stat
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from polyevent.errors import MAKE_ROOM, NO_ROOM, PolyeventError, causes
from polyevent.io.scratch_folders import SUFFIX, scratch_folder

FLUSHING_THREADS = 16  # the disk takes their files in one go: twenty times as fast for a folder of small files


@contextmanager
def wrap_read_errors(name: object) -> Iterator[None]:
    """Turn a failure to read or decode `name` into one clear error."""
    try:
        yield
    except UnicodeDecodeError as error:
        byte = error.object[error.start]
        raise PolyeventError(f"{name}: byte 0x{byte:02x} is not UTF-8. Save the file as UTF-8.") from error
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise PolyeventError(f"{name}: damaged or cut short ({error}). Get the file again.") from error
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise PolyeventError(f"{name}: {error.strerror}. Check the path.") from error


@contextmanager
def open_text(path: Path, newline: str | None = "") -> Iterator[IO[str]]:
    """Open UTF-8 text, gzipped if its name says so. A BOM is dropped; line ends are kept as they are."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with wrap_read_errors(path), opener(path, "rt", encoding="utf-8-sig", newline=newline) as stream:
        yield stream


@contextmanager
def atomic_output(path: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or folder, which takes the place of `path` only if the block succeeds.

    It lies in a folder that only its writer can open, and then takes the permissions of what it replaces.
    """
    if path.is_fifo() or path.is_char_device() or path.parent in (Path("/dev"), Path("/dev/fd")):
        yield path  # a device or a pipe cannot be replaced
        return
    path = path.resolve() if path.is_symlink() else path
    with _wrap_disk_full(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(path) as (new, old):
            yield new
            _flush_all(new)
            _keep_permissions(path, new)
            if new.is_dir() and path.is_dir():
                old.parent.mkdir()
                path.rename(old)
            new.replace(path)
            _flush(path.parent)


def _keep_permissions(old: Path, new: Path) -> None:
    """Also those of each file in a folder that has a successor."""
    if new.is_symlink() or not old.exists() or old.is_dir() != new.is_dir():
        return
    for child in new.iterdir() if new.is_dir() else ():
        _keep_permissions(old / child.name, child)
    before = old.stat()
    mode = stat.S_IMODE(before.st_mode)
    with suppress(OSError):  # only root can give a file away
        os.chown(new, before.st_uid if os.geteuid() == 0 else -1, before.st_gid)
    if new.stat().st_gid != before.st_gid:  # another group gets no more than everybody has
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    if mode != stat.S_IMODE(new.stat().st_mode):  # a file system without modes refuses every change
        new.chmod(mode)


@contextmanager
def _wrap_disk_full(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Found by its words, since libraries written in Rust or C++ raise other errors that only quote them.
        said = " ".join(map(str, causes(error)))
        reason = next((words for words in map(os.strerror, NO_ROOM) if words in said), None)
        # An error that names another output is clear already, unless that is a part of this one.
        if reason is None or (isinstance(error, PolyeventError) and f"{SUFFIX}{os.sep}" not in str(error)):
            raise
        raise PolyeventError(f"{path}: not written ({reason}). {MAKE_ROOM}") from error


def _flush_all(path: Path) -> None:
    """Onto the disk, so that after a power cut the new name does not lead to empty files."""
    if not path.is_dir():
        _flush(path)
        return
    with ThreadPoolExecutor(FLUSHING_THREADS) as pool:
        list(pool.map(_flush, [path, *(entry for entry in path.rglob("*") if not entry.is_symlink())]))


def _flush(path: Path) -> None:
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError:
        if not path.is_dir():  # not every file system can flush a folder
            raise


def write_json(content: Any, path: Path) -> None:
    with atomic_output(path) as scratch:
        scratch.write_text(json.dumps(content, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    with open_text(path) as stream:
        try:
            return json.load(stream)
        except json.JSONDecodeError as error:
            raise PolyeventError(f"{path}:{error.lineno}: not JSON ({error.msg}). Restore the file.") from error
