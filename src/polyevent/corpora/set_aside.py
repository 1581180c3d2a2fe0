"""Gold triggers whose offsets do not match their text.

They are kept out of `Document.triggers`, so nothing trains on them, and in one of the document's fields, so that they
survive JSON Lines and Parquet and scoring can still count them.
"""

from collections.abc import Iterable
from dataclasses import replace

from polyevent.corpora import trigger_codec
from polyevent.corpora.records import shown
from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError

FIELD = "set_aside_triggers"


def set_aside(document: Document) -> tuple[Trigger, ...]:
    """The triggers that were set aside, with the offsets and text that their file gave."""
    items = document.fields.get(FIELD) or ()
    try:
        return tuple(map(trigger_codec.decode, items))
    except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
        raise PolyeventError(
            f"document {shown(document.id)}: {FIELD} holds {shown(items)}, not triggers. Remove that field."
        ) from error


def with_set_aside(document: Document, triggers: Iterable[Trigger]) -> Document:
    """A copy of the document with these, and no others, set aside."""
    fields = {key: value for key, value in document.fields.items() if key != FIELD}
    if items := [trigger_codec.encode(trigger) for trigger in triggers]:
        fields[FIELD] = items
    return replace(document, fields=fields)


def gold_triggers(document: Document) -> tuple[Trigger, ...]:
    """Every trigger that recall is measured against."""
    return (document.triggers or ()) + set_aside(document)
