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
    roles: tuple[str, ...] = ()  # that the input has anywhere: a word outside its arguments may have any other
    attributes: tuple[str, ...] = ()  # likewise
    heads_only: bool = False  # its arguments are head words, and say nothing of where their phrases end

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
    covers = stored.covers and tuple(stored.covers)
    return stored._replace(covers=covers, roles=tuple(stored.roles), attributes=tuple(stored.attributes))
