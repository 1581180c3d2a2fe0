"""A table that gives a list of strings for a key: a word's translations, its synonyms, a character's radicals."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from polyevent.io.tables import declare, read_table

LOOKUP = declare("lookup", [("key", pa.string()), ("values", pa.list_(pa.string()))])


def lookup_table(entries: Mapping[str, Sequence[str]]) -> pa.Table:
    return pa.table([list(entries), list(entries.values())], schema=LOOKUP)


class Lookup:
    """Values become Python objects only when they are asked for."""

    def __init__(self, path: Path) -> None:
        table = read_table(path, LOOKUP)
        self._rows = {key: row for row, key in enumerate(table["key"].to_pylist())}
        self._values = table["values"].combine_chunks()

    def __call__(self, key: str) -> list[str]:
        row = self._rows.get(key)
        return [] if row is None else self._values[row].as_py()
