"""The types that every part passes around. Offsets are code points into the unchanged text, end excluded."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Argument:
    """The words that fill one role of an event: who, where or when."""

    start: int
    end: int
    text: str
    role: str
    score: float | None = None
    fragments: tuple[Span, ...] = ()  # as a trigger's

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.fragments or ((self.start, self.end),)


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
    arguments: tuple[Argument, ...] | None = None  # None: not labelled. Empty: labelled, and this event has none
    attributes: Mapping[str, str] | None = field(default=None, hash=False)  # other than realis

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.fragments or ((self.start, self.end),)

    @property
    def all_attributes(self) -> dict[str, str]:
        """With realis among them."""
        return ({"realis": self.realis} if self.realis else {}) | dict(self.attributes or {})

    def merged(self, *repeats: "Trigger") -> "Trigger":
        """With its arguments and those of its repeats, sorted and distinct. An attribute keeps its first value."""
        listed = [each.arguments for each in (self, *repeats) if each.arguments is not None]
        by_key = {(a.start, a.end, a.role, a.fragments): a for each in reversed(listed) for a in reversed(each)}
        attributes = {name: value for t in (*reversed(repeats), self) for name, value in (t.attributes or {}).items()}
        arguments = tuple(by_key[key] for key in sorted(by_key)) if listed else None
        return replace(self, arguments=arguments, attributes=attributes or None)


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


def sentence_alone(text: str, tree: Sentence) -> tuple[str, Sentence]:
    """A sentence's own text, and its tree with offsets into that."""
    offset = tree[0].start
    moved = tuple(token._replace(start=token.start - offset, end=token.end - offset) for token in tree)
    return text[offset : tree[-1].end], moved
