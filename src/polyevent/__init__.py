"""Polyevent: event labels in one language in, an event detector for other languages out."""

from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError

__all__ = ["Document", "PolyeventError", "Trigger"]
