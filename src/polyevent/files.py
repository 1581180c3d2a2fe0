"""Reading text, and writing outputs that appear whole or not at all."""

import gzip
import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from polyevent.errors import PolyeventError


@contextmanager
def reading(name: object) -> Iterator[None]:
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
    with reading(path), opener(path, "rt", encoding="utf-8-sig", newline=newline) as stream:
        yield stream


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or folder, which takes the place of `path` only if the block succeeds."""
    if path.is_fifo() or path.is_char_device() or path.parent in (Path("/dev"), Path("/dev/fd")):
        yield path  # a device or a pipe cannot be replaced
        return
    path = path.resolve() if path.is_symlink() else path
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name[:64]}.", suffix=".partial", dir=path.parent))
    try:
        new = scratch / path.name
        yield new
        if new.is_dir() and path.is_dir():
            path.rename(scratch / f"old-{os.getpid()}")
        new.replace(path)
    finally:
        shutil.rmtree(scratch)


def write_json(content: Any, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(content, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    with open_text(path) as stream:
        try:
            return json.load(stream)
        except json.JSONDecodeError as error:
            raise PolyeventError(f"{path}:{error.lineno}: not JSON ({error.msg}). Restore the file.") from error
