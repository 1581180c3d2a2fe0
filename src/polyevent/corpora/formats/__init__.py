"""The registry of formats.

A format's module has `read(source, reading)`, which yields the records of one file, and may have
`write(documents, out, losses)`, where `out` is a binary stream or, for a format of many files, a new folder.

It may also have `recognises(source, options)`, which says from a file's start whether the file is in its format. The
formats that take the file's suffix are asked in the registry's order. If none says yes, the first of them reads it.
"""

import importlib
import re
from collections.abc import Iterable
from types import ModuleType
from typing import NamedTuple

from polyevent.errors import PolyeventError
from polyevent.io import format_plugins


class Format(NamedTuple):
    module: str | None  # relative to this package. None: `format_plugins` loads it
    suffixes: tuple[str, ...]  # of the files that `read` takes from a folder. Empty if it is only written
    writes: str | None = None  # "file" or "folder"
    lacks: tuple[str, ...] = ()  # the parts of a document that its writer has no place for


JSON = (".jsonl", ".json", ".ndjson")
EXTRAS = ("other fields", "set-aside triggers", "dependency trees")
TAGS_LACK = ("scores", "realis values", "arguments", "attributes", *EXTRAS)

FORMATS = {
    "jsonl": Format("json.jsonl", JSON, "file"),
    "text": Format("plain_text", (".txt", ".text")),
    "parquet": Format("tabular.parquet", (".parquet", ".pq"), "file"),
    "csv": Format("tabular.csv_file", (".csv",), "file", ("set-aside triggers", "dependency trees")),
    "tsv": Format("tabular.tsv_file", (".tsv", ".tab"), "file", ("set-aside triggers", "dependency trees")),
    "xlsx": Format("tabular.xlsx", (".xlsx", ".xlsm")),
    "brat": Format("brat", (".ann", ".a1", ".a2", ".txt"), "folder", ("languages", *EXTRAS)),
    "bkee": Format("bkee", (".ann", ".txt")),
    "webanno": Format("token_per_line.webanno", (".tsv",)),
    "conll": Format(
        "token_per_line.conll",
        (".conll", ".iob", ".iob2", ".bio", ".bioes", ".bmes", ".txt", ".tsv"),
        "file",
        TAGS_LACK,
    ),
    "conllu": Format("token_per_line.conllu", (".conllu", ".conllup")),
    "ace": Format("xml.ace", (".apf.xml",)),
    "ere": Format("xml.ere", (".rich_ere.xml", ".event_hoppers.xml", ".event_nuggets.xml")),
    "tbf": Format("tbf", (".tbf",), "file", ("languages", "arguments", "attributes", *EXTRAS)),
    "cec": Format("xml.cec", (".xml",)),
    "timeml": Format("xml.timeml", (".tml", ".xml")),
    "xmi": Format("xml.xmi", (".xmi", ".xml")),
    "minion": Format("json.tagged_tokens", JSON),
    "huggingface": Format("json.tagged_tokens", JSON),
    "oneie": Format("json.oneie", JSON),
    "textee": Format("json.oneie", JSON),
    "dygie": Format("json.dygie", JSON),
    "maven": Format("json.maven", JSON),
    "duee": Format("json.duee", JSON),
    "fewfc": Format("json.fewfc", JSON),
    "m2e2": Format("json.m2e2", JSON),
    "wikievents": Format("json.wikievents", JSON),
    "labelstudio": Format("json.labelstudio", JSON),
    "doccano": Format("json.doccano", JSON),
    "prodigy": Format("json.prodigy", JSON),
    "html": Format(None, (".html", ".htm"), "file", EXTRAS),
    "events": Format("events.files", (), "file", ("set-aside triggers",)),
}
READABLE = [name for name, entry in FORMATS.items() if entry.suffixes]
WRITABLE = [name for name, entry in FORMATS.items() if entry.writes]


def canonical_name(name: str) -> str:
    """A format's name as the registry spells it."""
    key = re.sub(r"[\W_]", "", name.lower())
    if key not in FORMATS:
        raise PolyeventError(f"unknown format {name!r}. Choose from: {', '.join(FORMATS)}.")
    return key


def formats_for_file(file_name: str, among: Iterable[str] = FORMATS) -> list[str]:
    """The formats that take files named like this."""
    name = file_name.lower().removesuffix(".gz")
    return [key for key in among if name.endswith(FORMATS[key].suffixes)]


def by_suffix(file_name: str, among: Iterable[str] = FORMATS) -> str | None:
    return next(iter(formats_for_file(file_name, among)), None)


def load(name: str) -> ModuleType:
    module = FORMATS[name].module
    return importlib.import_module(f".{module}", __package__) if module else format_plugins.LOADERS[name]()
