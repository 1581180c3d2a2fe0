"""A disk cache of slow models' results, by text. The stages use it; tagging stores nothing unless asked."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import Any

from polyevent.errors import PolyeventError
from polyevent.io.downloads import cache_folder

FILE = "sentences.sqlite"
VARIABLE = "POLYEVENT_KEEP_SENTENCES"
_enabled = ContextVar("cache_enabled", default=False)

Compute = Callable[[list[str]], Iterable[dict[str, Any]]]  # gives its results, by text, a batch at a time


@contextmanager
def using_cache() -> Iterator[None]:
    """Inside this block, `cached_map` reads and writes the cache."""
    token = _enabled.set(True)
    try:
        yield
    finally:
        _enabled.reset(token)


def cached_map(texts: Sequence[str], compute: Compute, model_fingerprint: Callable[[], str]) -> list[Any]:
    """Each text's result. Only new texts go to `compute`, and each batch is saved as it comes."""
    distinct = list(dict.fromkeys(texts))
    if not distinct:
        return []
    if _enabled.get() or os.environ.get(VARIABLE) == "1":
        results = _through_cache(distinct, compute, model_fingerprint())
    else:
        results = {text: result for batch in compute(distinct) for text, result in batch.items()}
    return [results[text] for text in texts]


def _through_cache(texts: list[str], compute: Compute, model_fingerprint: str) -> dict[str, Any]:
    path, results = cache_folder() / FILE, {}
    keys = {
        text: hashlib.sha256(f"{model_fingerprint}{text}".encode(errors="surrogatepass")).digest() for text in texts
    }
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PolyeventError(f"{path.parent}: cannot be written. Set POLYEVENT_CACHE to another folder.") from error
    try:
        with closing(sqlite3.connect(path, timeout=120)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, json TEXT)")
            for text, key in keys.items():
                if row := database.execute("SELECT json FROM results WHERE key = ?", [key]).fetchone():
                    results[text] = json.loads(row[0])
            new = [text for text in texts if text not in results]
            for batch in compute(new) if new else ():
                with database:
                    rows = [(keys[text], json.dumps(result)) for text, result in batch.items()]
                    database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows)
                results |= batch
    except sqlite3.Error as error:
        raise PolyeventError(f"{path}: {error}. Delete the file, or set POLYEVENT_CACHE to another folder.") from error
    return results
