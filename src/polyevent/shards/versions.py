"""The installed code that a shard's result depends on."""

import functools
from importlib import metadata
from pathlib import Path

from polyevent.io.fingerprints import fingerprint_files

PACKAGE = Path(__file__).resolve().parents[1]
# They decide results.
LIBRARIES = ("icu4py", "onnxruntime", "opencc", "sentencex", "stanza", "tokenizers", "torch", "transformers")


@functools.cache
def installed_versions() -> dict[str, str]:
    """Of Polyevent, as a hash of its code, and of those LIBRARIES that are installed."""
    code = (path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(PACKAGE / "workspace" / "files"))
    found = {"polyevent": fingerprint_files(sorted(code))[:12]}
    for name in LIBRARIES:
        for installed in metadata.distributions(name=name):
            found.setdefault(name, installed.version.partition("+")[0])  # without a build's name, such as +cpu
    return found
