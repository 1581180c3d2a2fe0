"""Corpus formats whose modules lie above `corpora`. `polyevent/__init__.py` adds them, without importing either."""

from collections.abc import Callable
from types import ModuleType

LOADERS: dict[str, Callable[[], ModuleType]] = {}  # by the format's name in the registry
