"""Fingerprints of the inputs and code that many variants share, each file being read once."""

import functools
from collections.abc import Iterable
from pathlib import Path

from polyevent.io.files import read_json
from polyevent.io.fingerprints import fingerprint, sha256_of
from polyevent.stages.harness.code_files import files_used_by
from polyevent.stages.harness.layout import FINGERPRINTS


@functools.cache
def _file_digest(path: Path, size: int, modified: int) -> str:
    return sha256_of(path)


def _of_file(path: Path) -> str:
    if path.parent.match(str(FINGERPRINTS)):
        # Its params are as they were spelt. An experiment compares what they mean.
        return fingerprint(read_json(path) | {"params": None})
    status = path.stat()
    return _file_digest(path.resolve(), status.st_size, status.st_mtime_ns)


def fingerprint_paths(root: Path, names: Iterable[str | Path]) -> str:
    """Of the names and contents of these files, and of all the files in these folders."""
    files = (file for name in names for file in [root / name, *(root / name).rglob("*")] if file.is_file())
    return fingerprint(
        {str(file.relative_to(root)): _of_file(file) for file in files if "__pycache__" not in file.parts}
    )


@functools.cache  # so that an upgrade during an experiment does not rename its finished results
def fingerprint_code(module: str) -> str:
    return fingerprint(sorted(map(_of_file, files_used_by(module))))
