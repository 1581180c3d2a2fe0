"""Short names for settings and files, which change when they do."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

LENGTH = 24


def fingerprint(settings: object, content: bytes = b"") -> str:
    """`settings` are read as JSON, and anything else in them as its text."""
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode() + b"\n")
    digest.update(content)
    return digest.hexdigest()[:LENGTH]


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def fingerprint_files(paths: Iterable[Path]) -> str:
    """Of their names and bytes, in order, wherever they lie. Folders among them are passed over."""
    return fingerprint([(path.name, sha256_of(path)) for path in paths if path.is_file()])
