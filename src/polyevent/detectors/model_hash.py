"""What tells one model from another: its folder's name, and a hash of its files."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from polyevent.document import Document
from polyevent.io.fingerprints import fingerprint, sha256_of

FIELD = "polyevent_model"  # of tagged output
SELECTOR = "selector.safetensors"
NOT_FOR_TAGGING = ("choices.parquet", SELECTOR)  # models up to 0.3.0 hold the first


def model_name(folder: str | os.PathLike[str], content: str | None = None) -> str:
    """Such as `fast@3fa2c1d09b7e`. `content` is the folder's `content_hash`, where that is known."""
    name = os.fsencode(Path(folder).resolve().name).decode(errors="replace")
    return f"{name}@{(content or content_hash(folder))[:12]}"


def with_model_name(documents: Iterable[Document], name: str | None) -> Iterator[Document]:
    for document in documents:
        document.fields.pop(FIELD, None)  # from an earlier tagging
        if name:
            document.fields[FIELD] = name
        yield document


def content_hash(folder: str | os.PathLike[str]) -> str:
    """Of every byte that tagging may read."""
    return fingerprint([(name, sha256_of(path)) for name, path in _files(Path(folder))])


def _files(folder: Path) -> Iterator[tuple[bytes, Path]]:
    for path in sorted(folder.rglob("*")):
        inner = path.relative_to(folder)
        if path.is_file() and str(inner) not in NOT_FOR_TAGGING and not any(p.startswith(".") for p in inner.parts):
            yield os.fsencode(inner), path
