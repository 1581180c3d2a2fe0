"""The types that every part passes around. Offsets are code points into the unchanged text, end excluded."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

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


@dataclass(slots=True, init=False)
class Document:
    """A text and what is known of it. An id is unique only within one language."""

    id: str  # empty: it has none, and `with_ids` gives it its position
    text: str
    lang: str | None = None
    triggers: tuple[Trigger, ...] | None = None  # None: not labelled. Empty: labelled, with no events
    sentences: tuple[Sentence, ...] | None = None  # the corpus's own trees, where it has them
    fields: dict[str, Any] = field(default_factory=dict)  # a record's other fields, passed through

    def __init__(  # a generated one could not require `text` after an optional `id`
        self,
        id: str | None = None,
        text: str | None = None,
        lang: str | None = None,
        triggers: tuple[Trigger, ...] | None = None,
        sentences: tuple[Sentence, ...] | None = None,
        fields: dict[str, Any] | None = None,
    ) -> None:
        if text is None:
            raise TypeError('a Document needs a text. Write Document(text="...") or Document(id, text).')
        self.id = "" if id is None else id
        self.text = text
        self.lang = lang
        self.triggers = triggers
        self.sentences = sentences
        self.fields = {} if fields is None else fields

    if TYPE_CHECKING:  # `polyevent/__init__.py` attaches these, since their code lies in a higher layer

        def to_dict(self) -> dict[str, Any]: ...

        @staticmethod
        def from_dict(record: Mapping[str, Any], *, labels: bool = True, place: str = "the record") -> "Document": ...


def with_ids(documents: Iterable[Document]) -> Iterator[Document]:
    """Each document, or if it has no id, a copy whose id is its position from 0."""
    for position, document in enumerate(documents):
        yield replace(document, id=str(position)) if document.id == "" else document


def sentence_alone(text: str, tree: Sentence) -> tuple[str, Sentence]:
    """A sentence's own text, and its tree with offsets into that."""
    offset = tree[0].start
    moved = tuple(token._replace(start=token.start - offset, end=token.end - offset) for token in tree)
    return text[offset : tree[-1].end], moved
