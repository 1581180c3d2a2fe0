"""What tells one model from another: its folder's name, and a hash of its files."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from polyevent.fingerprints import fingerprint, sha256_of

FIELD = "polyevent_model"  # of tagged output
SELECTOR = "selector.safetensors"
NOT_FOR_TAGGING = ("choices.parquet", SELECTOR)
BLOCK, BLOCKS = 4096, 256


def model_name(folder: str | os.PathLike[str]) -> str:
    """Such as `fast@3fa2c1d09b7e`. Training changes weights all over a file, so a large one is only sampled."""
    folder, digest = Path(folder).resolve(), hashlib.sha256()
    for name, path in _files(folder):
        with path.open("rb", buffering=0) as stream:
            size = os.fstat(stream.fileno()).st_size
            digest.update(b"%b\0%d\0" % (name, size))
            for start in [*range(0, size, max(BLOCK, size // BLOCKS)), max(size - BLOCK, 0)]:
                digest.update(os.pread(stream.fileno(), BLOCK, start))
    return f"{os.fsencode(folder.name).decode(errors='replace')}@{digest.hexdigest()[:12]}"


def content_hash(folder: str | os.PathLike[str]) -> str:
    """Of every byte that tagging may read."""
    return fingerprint([(name, sha256_of(path)) for name, path in _files(Path(folder))])


def _files(folder: Path) -> Iterator[tuple[bytes, Path]]:
    for path in sorted(folder.rglob("*")):
        inner = path.relative_to(folder)
        if path.is_file() and str(inner) not in NOT_FOR_TAGGING and not any(p.startswith(".") for p in inner.parts):
            yield os.fsencode(inner), path
