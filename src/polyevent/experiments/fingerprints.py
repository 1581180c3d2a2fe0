"""Short names for settings, inputs and code, which change when they do."""

import functools
import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from polyevent.stages.code import files_used_by


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()[:20]


@functools.cache
def _file_digest(path: Path, size: int, modified: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _of_file(path: Path) -> str:
    status = path.stat()
    return _file_digest(path.resolve(), status.st_size, status.st_mtime_ns)


def of_paths(root: Path, names: Iterable[str | Path]) -> str:
    """Of the names and contents of these files, and of all the files in these folders."""
    files = (file for name in names for file in [root / name, *(root / name).rglob("*")] if file.is_file())
    return digest({str(file.relative_to(root)): _of_file(file) for file in files if "__pycache__" not in file.parts})


def of_code(module: str) -> str:
    return digest(sorted(map(_of_file, files_used_by(module))))
