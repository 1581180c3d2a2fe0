"""How far a training document's labels can be trusted, when several corpora are learnt from together."""

from dataclasses import replace
from typing import NamedTuple

from polyevent.document import Document

FIELD = "supervision"


class Supervision(NamedTuple):
    """The settings of the input that a document came from."""

    covers: tuple[str, ...] | None = None  # an unlabelled word may still be a trigger of any other type
    exhaustive: bool = True
    weight: float = 1.0

    @property
    def is_complete(self) -> bool:
        """Whether every unlabelled word is known to be no trigger."""
        return self.covers is None and self.exhaustive

    def looked_for(self, event_type: str) -> bool:
        return self.covers is None or event_type in self.covers


FULL = Supervision()


def with_supervision(document: Document, supervision: Supervision) -> Document:
    """A training document, which keeps no other field."""
    return replace(document, fields={} if supervision == FULL else {FIELD: supervision._asdict()})


def supervision_of(document: Document) -> Supervision:
    stored = Supervision(**document.fields.get(FIELD, {}))
    return stored._replace(covers=stored.covers and tuple(stored.covers))
