"""What a slow model made of each text, kept on disk by the stages. Tagging keeps nothing unless asked."""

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
_keeping = ContextVar("keeping", default=False)

Work = Callable[[list[str]], Iterable[dict[str, Any]]]  # gives its results, by text, a batch at a time


@contextmanager
def keeping() -> Iterator[None]:
    """Inside this block, results are looked up and kept."""
    token = _keeping.set(True)
    try:
        yield
    finally:
        _keeping.reset(token)


def remembered(texts: Sequence[str], work: Work, maker: Callable[[], str]) -> list[Any]:
    """Each text's result. Only new texts go to `work`, and each batch is saved as it comes, under `maker`."""
    distinct = list(dict.fromkeys(texts))
    if not distinct:
        return []
    if _keeping.get() or os.environ.get(VARIABLE) == "1":
        results = _through_cache(distinct, work, maker())
    else:
        results = {text: result for batch in work(distinct) for text, result in batch.items()}
    return [results[text] for text in texts]


def _through_cache(texts: list[str], work: Work, maker: str) -> dict[str, Any]:
    path, results = cache_folder() / FILE, {}
    keys = {text: hashlib.sha256(f"{maker}{text}".encode(errors="surrogatepass")).digest() for text in texts}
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
            for batch in work(new) if new else ():
                with database:
                    rows = [(keys[text], json.dumps(result)) for text, result in batch.items()]
                    database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows)
                results |= batch
    except sqlite3.Error as error:
        raise PolyeventError(f"{path}: {error}. Delete the file, or set POLYEVENT_CACHE to another folder.") from error
    return results
