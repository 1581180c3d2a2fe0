"""The registry of formats.

A format's module has `read(source, reading)`, which yields the records of one file, and may have
`write(documents, out, losses)`, where `out` is a binary stream or, for a format of many files, a new folder.
"""

import importlib
from types import ModuleType
from typing import NamedTuple

from polyevent.errors import PolyeventError


class Format(NamedTuple):
    module: str
    suffixes: tuple[str, ...]  # of the files that `read` takes from a folder
    writes: str | None = None  # "file" or "folder"
    lacks: tuple[str, ...] = ()  # the parts of a document that its writer has no place for


JSON = (".jsonl", ".json", ".ndjson")

FORMATS = {
    "jsonl": Format("jsonl", JSON, "file"),
    "text": Format("text", (".txt", ".text")),
    "parquet": Format("parquet", (".parquet", ".pq"), "file"),
    "minion": Format("minion", JSON),
}
WRITABLE = [name for name, entry in FORMATS.items() if entry.writes]


def known(name: str) -> str:
    """A format's name as the registry spells it."""
    if name.lower() not in FORMATS:
        raise PolyeventError(f"unknown format {name!r}. Choose from: {', '.join(FORMATS)}.")
    return name.lower()


def by_suffix(file_name: str) -> str | None:
    """The first format that takes files named like this."""
    name = file_name.lower().removesuffix(".gz")
    return next((key for key, entry in FORMATS.items() if name.endswith(entry.suffixes)), None)


def load(name: str) -> ModuleType:
    return importlib.import_module(f"polyevent.corpora.{FORMATS[name].module}")
