"""Reading and writing corpora. Each format is a module, imported only when it is used."""

from polyevent.corpora.event_frame import events
from polyevent.corpora.formats import FORMATS, READABLE, WRITABLE
from polyevent.corpora.reader import read
from polyevent.corpora.records import ReadLog, ReadOptions
from polyevent.corpora.set_aside import gold_triggers, set_aside, with_set_aside
from polyevent.corpora.writer import write

__all__ = [
    "FORMATS",
    "READABLE",
    "WRITABLE",
    "ReadLog",
    "ReadOptions",
    "events",
    "gold_triggers",
    "read",
    "set_aside",
    "with_set_aside",
    "write",
]
