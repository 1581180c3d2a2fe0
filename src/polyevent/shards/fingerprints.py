"""Short names for what a shard's result depends on."""

import functools
import hashlib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

import orjson

PACKAGE = Path(__file__).resolve().parents[1]
LENGTH = 24
LIBRARIES = ("icu4py", "opencc", "sentencex", "stanza", "tokenizers", "torch", "transformers")  # they decide results


def fingerprint(settings: object, content: bytes = b"") -> str:
    digest = hashlib.sha256(orjson.dumps(settings, str, orjson.OPT_SORT_KEYS) + b"\n")
    digest.update(content)
    return digest.hexdigest()[:LENGTH]


def of_files(paths: Iterable[Path]) -> str:
    digests = []
    for path in paths:
        with path.open("rb") as stream:
            digests.append((path.name, hashlib.file_digest(stream, "sha256").hexdigest()))
    return fingerprint(digests)


@functools.cache
def versions() -> dict[str, str]:
    """Of Polyevent, as a hash of its code, and of those LIBRARIES that are installed."""
    code = (path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(PACKAGE / "workspace" / "files"))
    found = {"polyevent": of_files(sorted(code))[:12]}
    for name in LIBRARIES:
        for installed in metadata.distributions(name=name):
            found.setdefault(name, installed.version.partition("+")[0])  # without a build's name, such as +cpu
    return found
