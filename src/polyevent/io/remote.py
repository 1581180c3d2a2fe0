"""Remote locations that fsspec reaches, such as `s3://bucket/news`. fsspec is imported only when one is used."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from polyevent.errors import PolyeventError, TransientError, causes, http_status, transient_cause
from polyevent.io.files import atomic_output

_URL = re.compile(r"(?:[\w+*./-]+::)*[a-zA-Z][\w+.-]*://")
_PASSWORD = re.compile(r"(://[^/\s:@]*):(?!\d+/)\S+@")
_QUERY = re.compile(r"(https?://[^\s?]*)\?[^\s'\"]*")  # where a signed link has its signature


class LocationError(PolyeventError):
    """The storage failed, which says nothing about the data in it."""


class TransientLocationError(LocationError, TransientError):
    pass


def is_url(location: object) -> bool:
    return isinstance(location, str) and bool(_URL.match(location))


def redact_url(text: object) -> str:
    """Without the secrets that a URL in it may hold."""
    return _QUERY.sub(r"\1", _PASSWORD.sub(r"\1:***@", str(text)))


@contextmanager
def wrap_storage_errors(location: object) -> Iterator[None]:
    """Turn a failure of the storage into one clear error. Its cause is left off, since that may quote a secret."""
    try:
        yield
    except PolyeventError:
        raise
    except Exception as error:  # each file system has its own client, with its own errors
        if (cause := transient_cause(error)) is not None:
            raise TransientLocationError(f"{redact_url(location)}: {_reason(cause)}. Try again later.") from None
        # Over HTTP, fsspec calls a file "not found" whatever the server said.
        refusal = next((cause for cause in causes(error) if http_status(cause) not in (None, 404)), error)
        remedy = "Check the location" + (", and the credentials in the environment." if is_url(location) else ".")
        raise LocationError(f"{redact_url(location)}: {_reason(refusal)}. {remedy}") from None


def _reason(error: BaseException) -> str:
    if isinstance(error, FileNotFoundError):
        return "not found"
    return f"{type(error).__name__}: {redact_url(error):.300}".rstrip(".: ")


def filesystem(location: str) -> tuple[Any, str]:
    """The fsspec file system of a URL or a path, and the path within it."""
    import fsspec

    if _PASSWORD.search(location):
        raise PolyeventError(
            f"{redact_url(location)}: holds a password, which logs would show. Give it in the environment instead, "
            "as AWS_SECRET_ACCESS_KEY or FSSPEC_SFTP_PASSWORD."
        )
    with wrap_storage_errors(location):
        if not is_url(location):  # fsspec would take `::` in a name for a chain of file systems
            path = Path(location).expanduser()  # a link to a file keeps its name, which tells the format
            return fsspec.filesystem("file"), str(
                path.resolve() if path.is_dir() else path.parent.resolve() / path.name
            )
        system, inner = fsspec.url_to_fs(location)
        system.invalidate_cache()  # a process may outlive its listings
    return system, inner


def is_local(system: Any) -> bool:
    return "file" in (system.protocol if isinstance(system.protocol, tuple | list) else [system.protocol])


def files_under(system: Any, folder: str, pattern: Sequence[str] = ()) -> dict[str, dict[str, Any]]:
    """The details of each file under `folder`, or under its matches of a glob that is split at its slashes.

    fsspec's own `glob` and `find` pass over a folder whose listing fails, and so would lose its files without a word.
    """
    from fsspec.utils import glob_translate

    if pattern and pattern[0] == "**":
        wanted = re.compile("|".join(glob_translate("/".join((*pattern, *rest))) for rest in ((), ("**",))))
        found = files_under(system, folder)
        return {name: info for name, info in found.items() if wanted.match(name.removeprefix(folder).lstrip("/"))}
    if not pattern and "s3" in system.protocol:  # one flat listing, which does report its failure
        return {name: info for name, info in system.find(folder, detail=True).items() if not name.endswith("/")}
    found = {}
    for info in system.ls(folder, detail=True):
        name = info["name"].rstrip("/")
        if name != folder.rstrip("/") and (not pattern or fnmatchcase(name.rpartition("/")[2], pattern[0])):
            if info["type"] == "directory":
                found |= files_under(system, name, pattern[1:])
            elif len(pattern) <= 1:
                found[name] = info
    return found


def url_file_name(location: str) -> str:
    return PurePosixPath(redact_url(location).partition("::")[0].partition("://")[2]).name or "unnamed"


@contextmanager
def uploading(url: str) -> Iterator[Path]:
    """Yield a scratch file, which is sent to `url` only if the block succeeds."""
    system, path = filesystem(url)
    if is_local(system):
        with atomic_output(Path(path)) as scratch:
            yield scratch
        return
    with tempfile.TemporaryDirectory() as folder:
        yield (scratch := Path(folder, url_file_name(url)))
        with wrap_storage_errors(url):
            system.put_file(str(scratch), path)


def download_folder(url: str, into: Path, without: tuple[str, ...] = ()) -> Path:
    """A copy of the folder at `url`, under its own name."""
    system, root = filesystem(url)
    with wrap_storage_errors(url):
        if not (paths := files_under(system, root)):
            raise FileNotFoundError
        for path in paths:
            inner = PurePosixPath(path.removeprefix(root).lstrip("/"))
            if inner.name and inner.name not in without and ".." not in inner.parts:
                (copy := into / url_file_name(url) / inner).parent.mkdir(parents=True, exist_ok=True)
                system.get_file(path, str(copy))
    return into / url_file_name(url)
