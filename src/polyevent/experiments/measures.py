"""What the extra measures share: the form of a figure, and their public data."""

import logging
from pathlib import Path
from typing import NamedTuple

from polyevent.corpora import downloads
from polyevent.errors import PolyeventError
from polyevent.files import read_json

log = logging.getLogger(__name__)

PINS = Path(__file__).with_name("pins.json")


class Figure(NamedTuple):
    language: str
    measure: str
    value: float | None  # None where it could not be measured, which the note explains
    words: int | None = None
    note: str | None = None


def is_pinned(name: str) -> bool:
    return name in read_json(PINS)


def fetch(name: str) -> Path:
    """A local copy of the file that a mirror keeps as `name`."""
    pin = read_json(PINS)[name]
    log.warning("Using %s.", pin["terms"])
    if not (path := downloads.mirrored(name)):
        return downloads.fetch_url(f"{downloads.HOST}/{pin['path']}", pin["sha256"])
    if not path.is_file():
        raise PolyeventError(f"{path}: not in the mirror. Put the file there, or unset POLYEVENT_MIRROR to download.")
    return path
