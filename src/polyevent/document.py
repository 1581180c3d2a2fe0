"""The types that every part passes around. Offsets are code points into the unchanged text, end excluded."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Trigger:
    """The words that express one event of one type."""

    start: int
    end: int
    text: str
    type: str
    score: float | None = None
    # Set only when discontinuous: `start` and `end` then bound the fragments, and `text` joins them with a space.
    fragments: tuple[Span, ...] = ()
    realis: str | None = None

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.fragments or ((self.start, self.end),)


class Token(NamedTuple):
    """A surface token: one that a treebank splits into several words ("del") is still one token."""

    start: int
    end: int
    lemma: str | None
    upos: str | None
    head: int  # 1-based position of the governor in the sentence; 0 for the root
    deprel: str | None


Sentence = tuple[Token, ...]


@dataclass(slots=True)
class Document:
    """A text and what is known of it. An id is unique only within one language."""

    id: str
    text: str
    lang: str | None = None
    triggers: tuple[Trigger, ...] | None = None  # None: not labelled. Empty: labelled, with no events
    sentences: tuple[Sentence, ...] | None = None  # the corpus's own trees, where it has them
    fields: dict[str, Any] = field(default_factory=dict)  # a record's other fields, passed through
