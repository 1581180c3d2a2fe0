"""A folder on any fsspec file system, with the few things that a job does to it."""

from contextlib import suppress
from pathlib import Path

from polyevent.io.files import atomic_output
from polyevent.io.remote import filesystem, is_local, redact_url, wrap_storage_errors


class Folder:
    def __init__(self, location: str) -> None:
        self._system, root = filesystem(location)
        self._location, self._root = location, root.rstrip("/")
        self.local = Path(root) if is_local(self._system) else None
        self.url = redact_url(self._system.unstrip_protocol(self._root))

    def __str__(self) -> str:
        return redact_url(self._location).rstrip("/")

    def _path(self, name: str) -> str:
        return f"{self._root}/{name}".rstrip("/")

    def sizes(self, inner: str = "") -> dict[str, int | None]:
        """What a subfolder holds now, by name from the top. A folder's size is None."""
        self._system.invalidate_cache()
        with wrap_storage_errors(self._location), suppress(FileNotFoundError):
            found = {info["name"].rstrip("/"): info for info in self._system.ls(self._path(inner), detail=True)}
            entry = found.pop(self._path(inner), None)  # on S3, an empty object may stand for the folder
            if entry and entry["type"] != "directory" and (self.local or entry["size"]):
                raise NotADirectoryError("it is a file, and a folder is needed")
            return {
                f"{inner}/{path.rpartition('/')[2]}".lstrip("/"): None if info["type"] == "directory" else info["size"]
                for path, info in found.items()
            }
        return {}

    def read(self, name: str) -> bytes | None:
        with wrap_storage_errors(self._location), suppress(FileNotFoundError):
            return bytes(self._system.cat_file(self._path(name)))
        return None

    def make(self, inner: str) -> None:
        if "s3" not in self._system.protocol:  # which has no folders, and would make a misspelt bucket
            with wrap_storage_errors(self._location):
                self._system.makedirs(self._path(inner), exist_ok=True)

    def write(self, name: str, content: bytes | Path) -> None:
        """Atomic on a disk and in an object store; elsewhere, a kill may leave it short."""
        with wrap_storage_errors(self._location):
            if self.local:
                with atomic_output(self.local / name) as scratch:
                    self._put(str(scratch), content)
            else:
                self._put(self._path(name), content)

    def _put(self, path: str, content: bytes | Path) -> None:
        if isinstance(content, Path):
            self._system.put_file(str(content), path)
        else:
            self._system.pipe_file(path, content)

    def move(self, name: str, new: str) -> None:
        with wrap_storage_errors(self._location):
            self._system.mv(self._path(name), self._path(new))

    def remove(self, name: str, recursive: bool = False) -> None:
        with wrap_storage_errors(self._location), suppress(FileNotFoundError):
            if recursive:
                self._system.rm(self._path(name), recursive=True)
            else:
                self._system.rm_file(self._path(name))
