"""Looking up and grouping more records than memory should hold, in a temporary SQLite database."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain, groupby
from operator import itemgetter
from typing import TYPE_CHECKING, TypeVar

from polyevent.errors import PolyeventError

if TYPE_CHECKING:
    import sqlite3

T = TypeVar("T")

MAX_IN_MEMORY = 1 << 15  # entries that stay in memory
ROWS_AT_ONCE = 256  # in one statement


@contextmanager
def _database(table: str) -> Iterator["sqlite3.Connection"]:
    """SQLite keeps it in a small cache, and beyond that in a file with no name."""
    import sqlite3

    try:
        # A lazy reader may be advanced by one thread and then by another.
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            database.executescript(f"PRAGMA temp_store = FILE; PRAGMA journal_mode = OFF; CREATE TABLE {table}")
            yield database
    except sqlite3.OperationalError as error:
        raise PolyeventError(f"cannot use a temporary file ({error}). Set TMPDIR to a folder with room.") from error


class SpillingDict(ExitStack):
    """Strings by key, of which only the latest are in memory. Use it in a `with` block."""

    def __init__(self) -> None:
        super().__init__()
        self._latest: dict[str, str] = {}
        self._database: sqlite3.Connection | None = None

    def get(self, key: str) -> str | None:
        value = self._latest.get(key)
        if value is None and self._database:
            (value,) = self._database.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone() or (None,)
        return value

    def __setitem__(self, key: str, value: str) -> None:
        self._latest[key] = value
        if len(self._latest) >= MAX_IN_MEMORY:
            self._spill()

    def _spill(self) -> None:
        if not self._database:
            self._database = self.enter_context(_database("entries (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID"))
        keys = sorted(self._latest)
        # `executemany` would hand the interpreter to other threads after every row.
        for start in range(0, len(keys), ROWS_AT_ONCE):
            part = keys[start : start + ROWS_AT_ONCE]
            cells = list(chain.from_iterable(zip(part, map(self._latest.__getitem__, part), strict=True)))
            self._database.execute(f"REPLACE INTO entries VALUES {', '.join(['(?, ?)'] * len(part))}", cells)
        self._latest.clear()


def group_on_disk(items: Iterable[T], key: Callable[[T], str]) -> Iterator[Iterator[T]]:
    """The items of each key together, in the order of first appearance. Only pickles that it wrote are ever loaded."""
    with _database("runs (key TEXT, run BLOB)") as database:
        runs = ((name, pickle.dumps(list(run))) for name, run in groupby(items, key))
        database.executemany("INSERT INTO runs VALUES (?, ?)", runs)
        ordered = database.execute(
            "SELECT first, run FROM (SELECT rowid AS position, min(rowid) OVER (PARTITION BY key) AS first FROM runs) "
            "JOIN runs ON runs.rowid = position ORDER BY first, position"
        )
        for _, group in groupby(ordered, itemgetter(0)):
            yield chain.from_iterable(pickle.loads(run) for _, run in group)
