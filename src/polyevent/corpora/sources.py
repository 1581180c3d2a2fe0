"""The files behind a path: one file, a folder, an archive or a part of one. Nothing is unpacked by name to disk."""

import errno
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeVar

from polyevent.errors import PolyeventError
from polyevent.io.files import wrap_read_errors
from polyevent.io.overwriting import check_input

MAX_RECORD = 64 << 20  # characters in one line, one JSON record or one document
FREE_UNPACKED = 128 << 20  # bytes that any compressed file may unpack to
MAX_RATIO = 300  # beyond that, how many times its own size
HEAD = 1 << 13  # characters from which a format is recognised
MAX_MEMBERS = 500_000
ARCHIVES = (".zip", ".tar.gz", ".tgz", ".tar")
STDIN = "-"
PAPERWORK = re.compile(r"(readme|licen[cs]e|notice|copying)(\.\w+)?", re.IGNORECASE)
SUCCESS_MARKER, REJECTS = "_SUCCESS", "_rejects.jsonl"  # beside the parts that a tagging job writes

T = TypeVar("T")
Opener = Callable[[], Any]  # gives a context manager of a binary stream
Reject = Callable[[str, PolyeventError], None]  # takes an unreadable record's place, and what is wrong with it


class UnreadableRecord(PolyeventError):
    """With what was read of it: its line, its cells or its object."""

    def __init__(self, error: PolyeventError, content: Any) -> None:
        super().__init__(str(error))
        self.content = content


def too_long(place: str, limit: int = MAX_RECORD) -> PolyeventError:
    return PolyeventError(f"{place}: one record of over {limit:,} characters. Split it into smaller documents.")


def not_utf8(place: str, text: str) -> PolyeventError | None:
    """The error for a byte that was escaped in reading `text`, if there is one."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return PolyeventError(f"{place}: byte 0x{ord(text[error.start]) & 0xFF:02x} is not UTF-8. Save it as UTF-8.")
    return None


def check_unpacked(name: object, unpacked: int, packed: int) -> None:
    if unpacked > max(FREE_UNPACKED, MAX_RATIO * packed):
        raise PolyeventError(
            f"{name}: unpacks to over {MAX_RATIO} times its {packed:,} bytes. If you trust it, unpack it yourself."
        )


class _Gunzipped(io.RawIOBase):
    """A gzip stream that stops when it has grown too much."""

    def __init__(self, stream: IO[bytes], name: str, size: int) -> None:
        self._stream, self._name, self._size = gzip.GzipFile(fileobj=stream, mode="rb"), name, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        check_unpacked(self._name, self._stream.tell(), self._size)
        return count


@contextmanager
def _wrap_archive_errors(name: object) -> Iterator[None]:
    try:
        with wrap_read_errors(name):
            yield
    except (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, NotImplementedError) as error:
        raise PolyeventError(f"{name}: a damaged or unsupported archive ({error}). Get the file again.") from error


@dataclass(slots=True)
class Source:
    """One input file."""

    name: str  # as messages show it
    path: PurePosixPath  # within the folder or archive
    size: int
    opener: Opener
    beside: Callable[[str], "Source | None"] = field(default=lambda name: None, repr=False)  # a file in its folder
    rereadable: bool = True  # False for a pipe
    stamp: str | None = None  # changes whenever the content does; None where the place gives no such thing
    reject: Reject | None = None  # None: an unreadable record ends the reading

    def refuse(self, place: str, error: PolyeventError, content: Any) -> None:
        """For a record that cannot be read, when the next one can still be found."""
        if self.reject is None:
            raise error
        self.reject(place, UnreadableRecord(error, content))

    def convert_each(self, rows: Iterable[tuple[str, Any]], convert: Callable[[str, Any], T]) -> Iterator[T]:
        """`convert(place, row)` for each row. One that fails is refused."""
        for place, row in rows:
            try:
                yield convert(place, row)
            except PolyeventError as error:
                self.refuse(place, error, row)

    @property
    def file_name(self) -> str:
        return re.sub(r"(?i)\.gz$", "", self.path.name)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.file_name).stem

    @property
    def is_archive(self) -> bool:
        return self.path.name.lower().endswith(ARCHIVES)

    def has_suffix(self, *suffixes: str) -> bool:
        return self.file_name.lower().endswith(suffixes)

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        with _wrap_archive_errors(self.name), self.opener() as stream:
            zipped = self.file_name != self.path.name
            yield io.BufferedReader(_Gunzipped(stream, self.name, self.size), 1 << 16) if zipped else stream

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        """UTF-8 text without its BOM. Line ends are kept as they are."""
        with self.binary() as stream:
            # An escaped byte costs only the record that holds it.
            text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape" if self.reject else "strict", newline="")
            try:
                yield text
            finally:
                if not stream.closed:
                    text.detach()  # standard input is not ours to close

    def head(self, size: int = HEAD) -> str:
        with self.open() as stream:
            return stream.read(size)

    def text(self, limit: int = MAX_RECORD) -> str:
        text = ""
        with self.open() as stream:
            for piece in iter(partial(stream.read, 1 << 20), ""):
                text += piece  # CPython grows it in place, so that a book is held once
                if len(text) > limit:
                    raise too_long(self.name, limit)
        return text

    def lines(self) -> Iterator[tuple[int, str]]:
        with self.open() as stream:
            yield from numbered_lines(stream, self.name)


def numbered_lines(stream: IO[str], name: str, first: int = 1) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(partial(stream.readline, MAX_RECORD + 1), ""), first):
        if len(line) > MAX_RECORD:
            raise too_long(f"{name}:{number}")
        yield number, line


@contextmanager
def open_sources(path: Path) -> Iterator[tuple[list[Source], bool]]:
    """The files that `path` names, sorted, and whether it names a single file rather than a collection."""
    if str(path) == STDIN:
        check_input(STDIN)
        opener = partial(nullcontext, sys.stdin.buffer)
        yield [Source("standard input", PurePosixPath("stdin.txt"), 0, opener, rereadable=False)], True
        return
    with ExitStack() as stack:
        with _wrap_archive_errors(path):
            archive = next((p for p in (path, *path.parents) if _is_archive(p)), None)
            if archive:
                part = PurePosixPath(path.relative_to(archive).as_posix())
                found = _in_archive(file_source(archive, archive.parent), part, stack)
            else:
                found = (folder_sources(path), False) if path.is_dir() else ([file_source(path, path.parent)], True)
        yield found


@contextmanager
def open_members(source: Source) -> Iterator[tuple[list[Source], bool]]:
    """As `open_sources`, for a file that may be an archive."""
    with ExitStack() as stack:
        with _wrap_archive_errors(source.name):
            found = _in_archive(source, PurePosixPath(), stack) if source.is_archive else ([source], True)
        yield found


def _is_archive(path: Path) -> bool:
    return path.name.lower().endswith(ARCHIVES) and path.is_file()


def is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", SUCCESS_MARKER, REJECTS)


def _printable(name: object) -> str:
    """A file name as valid Unicode, whatever the locale made of its bytes."""
    return str(name).encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def file_source(path: Path, root: Path) -> Source:
    def beside(name: str) -> Source | None:
        other = path.parent / os.fsdecode(name.encode())
        return file_source(other, root) if other.parent == path.parent and os.path.isfile(other) else None  # noqa: PTH113

    labels = (".ann", ".a1", ".a2") if path.suffix.lower() == ".txt" else ()  # kept, even if only the text is read
    check_input(path.absolute(), *map(path.with_suffix, labels))
    inner = PurePosixPath(_printable(path.relative_to(root).as_posix()))
    status = path.stat()
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return Source(_printable(path), inner, status.st_size, partial(path.open, "rb"), beside, path.is_file(), stamp)


def folder_sources(root: Path) -> list[Source]:
    def refuse(error: OSError) -> None:
        raise error

    sources, visited = [], set()
    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        visited.add(Path(folder).resolve())
        subfolders[:] = [n for n in subfolders if not is_clutter(n) and Path(folder, n).resolve() not in visited]
        for file in (Path(folder, name) for name in names if not is_clutter(name)):
            with wrap_read_errors(file):
                sources.append(file_source(file, root))
    return sorted(sources, key=lambda source: source.path.parts)


def _zip_members(source: Source, stack: ExitStack) -> Iterator[tuple[str, int, Opener]]:
    archive, bundle = source.name, stack.enter_context(zipfile.ZipFile(stack.enter_context(source.opener())))
    check_unpacked(archive, sum(member.file_size for member in bundle.infolist()), source.size)
    for member in bundle.infolist():
        if member.flag_bits & 1:
            raise PolyeventError(f"{archive}: {member.filename!r} is encrypted. Unpack the archive yourself.")
        if member.header_offset < 0 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile inflates the other methods without a bound on memory.
            raise NotImplementedError(f"{member.filename!r} is neither stored nor deflated")
        if not member.filename.endswith("/"):
            yield member.filename, member.file_size, partial(bundle.open, member)


def _tar_members(source: Source, stack: ExitStack) -> Iterator[tuple[str, int, Opener]]:
    archive, stream = source.name, stack.enter_context(source.opener())
    if source.path.suffix.lower() != ".tar":  # gzip cannot seek, and a corpus is read out of order
        packed, stream = stream, stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(_Gunzipped(packed, archive, source.size), stream)
        stream.seek(0)
    try:
        bundle = stack.enter_context(tarfile.open(fileobj=stream, mode="r:", encoding="utf-8"))  # noqa: SIM115
        for member in bundle:
            if member.isreg() and not member.issparse() and member.size >= 0:
                yield member.name, member.size, partial(bundle.extractfile, member)
            elif not member.isdir():
                raise PolyeventError(f"{archive}: {member.name!r} is a link or special file. Pack plain files only.")
    except (ValueError, IndexError, OverflowError, MemoryError, RecursionError, OSError) as error:
        raise tarfile.HeaderError("a header is corrupt") from error  # tarfile trusts the sizes that headers state


def sibling(sources: dict[PurePosixPath, Source], folder: PurePosixPath, name: str) -> Source | None:
    return sources.get(folder / name)


def _in_archive(source: Source, part: PurePosixPath, stack: ExitStack) -> tuple[list[Source], bool]:
    archive = source.name
    members: dict[PurePosixPath, Source] = {}

    listing = _zip_members if source.path.suffix.lower() == ".zip" else _tar_members
    for count, (name, size, opener) in enumerate(listing(source, stack)):
        path = PurePosixPath(_printable(name).replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:/", str(path)):
            raise PolyeventError(f"{archive}: {name!r} points outside the archive. Pack it with relative paths.")
        if count >= MAX_MEMBERS:
            raise PolyeventError(f"{archive}: holds over {MAX_MEMBERS:,} files. Unpack it yourself.")
        if path in members:
            raise PolyeventError(f"{archive}: holds {name!r} twice. Pack it again.")
        if not any(map(is_clutter, path.parts)):
            members[path] = Source(f"{archive}/{path}", path, size, opener, partial(sibling, members, path.parent))
    paths = sorted(members, key=lambda path: path.parts)
    # Most archives wrap everything in one top folder, which the user need not name.
    tops = {path.parts[:1] for path in paths}
    for prefix in [part, *([PurePosixPath(*tops.pop(), part)] if len(tops) == 1 else [])]:
        if chosen := [members[path] for path in paths if path.is_relative_to(prefix)]:
            return chosen, prefix in members
    if not part.parts:
        return [], False
    held = sorted({"/".join(path.parts[:2]) for path in paths})
    raise FileNotFoundError(errno.ENOENT, f"not in the archive, which holds {', '.join(held[:8])}")
