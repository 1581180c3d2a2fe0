"""What a process keeps and checks between shards."""

import socket
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from polyevent.errors import PolyeventError
from polyevent.shards.versions import installed_versions

T = TypeVar("T")

MAX_LOADED = 2  # models or parsers, so that two jobs can share a worker

_loaded: dict[object, Any] = {}
_loading = threading.Lock()


def check_versions(wanted: dict[str, str]) -> None:
    """A library that only one side has installed is one that the work does not use, or that fails by itself."""
    for name, version in installed_versions().items():
        if version != wanted.get(name, version):
            raise PolyeventError(
                f"{socket.gethostname()} has {name} {version}, and this run has {wanted[name]}. "
                "Install the same on both, and restart Dask there."
            )


def load_once(key: object, load: Callable[[], T]) -> T:
    """What `load` gives, shared by the process's threads and shards. The least recently used is freed first."""
    with _loading:
        if key not in _loaded and len(_loaded) >= MAX_LOADED:
            del _loaded[next(iter(_loaded))]
        _loaded[key] = _loaded.pop(key) if key in _loaded else load()
        return _loaded[key]


def worker_load_error(what: str, error: PolyeventError, remedy: str) -> PolyeventError:
    return type(error)(f"the worker on {socket.gethostname()} cannot load this run's {what}. {remedy} It met: {error}")
