"""What passes between a format's module and the reader: options in; unchecked records and counts out."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, cast

from polyevent.corpora.sources import Source
from polyevent.document import Document, Sentence
from polyevent.errors import PolyeventError

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    text_column: str | None = None
    id_column: str | None = None
    lang_column: str | None = None
    utf16: bool | None = None  # whether the file's character offsets count UTF-16 units; None: not declared
    annotator: str | None = None  # whose labels to read: a Label Studio user or an ACE annotation pass
    empty_is_negative: bool = False  # a doccano text with no label was read and has no events
    texts: Path | None = None  # where the source texts are, for formats that keep them apart
    tokens: Path | None = None  # where the token tables of a token-based .tbf file are
    standoff: bool = False  # for scoring: a .tbf file gives `Standoff` documents, and needs no texts
    labels: bool = True  # False reads the texts alone: nothing is checked, and `triggers` is None
    label_column: str | None = None  # the tag column, layer, control, key or table column that holds the event types
    trigger_column: str | None = None  # the table column that holds the trigger's words
    sheet: str | None = None  # which sheet of a workbook
    tag_names: tuple[str, ...] | str | None = None  # of integer tags, from 0 up: a list, or one string with commas
    crlf_length: Literal[1, 2] | None = None  # how many characters a CRLF line end counts in doccano's offsets
    suggestions: bool = False  # read the events of brat texts that are still marked as not checked
    lines: bool = False  # each line of a text file is a document
    leading_columns: tuple[str, ...] = ()  # such as a title: paragraphs to put before the text column's
    new_ids: bool = False  # ids are made from the texts, so the file's own may repeat
    feed: bool = False  # a record with no usable text, id or language is kept and marked, and does not end the reading


@dataclass(slots=True)
class ReadLog:
    """What reading found. One log may be passed to several reads, and adds them up."""

    documents: int = 0
    triggers: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    bad: list[str] = field(default_factory=list)  # a message with its place for each bad annotation, up to 1,000 a read


class Mark(NamedTuple):
    """A trigger as a file states it, or an argument with its role as `type`. Any value may be wrong."""

    start: Any
    end: Any
    text: Any  # None where the file does not quote it
    type: Any
    score: Any = None
    fragments: Any = ()
    realis: Any = None
    place: str | None = None  # where it differs from the record's
    fault: str | None = None  # what the format's module has already found wrong
    arguments: "list[Mark] | None" = None
    attributes: Any = None

    @classmethod
    def bad(cls, fault: str, place: str | None = None) -> "Mark":
        return cls(0, 0, None, None, place=place, fault=fault)


def argument_marks(items: Any, mark: Callable[[Any], Mark]) -> list[Mark] | None:
    """The mark of each item. One that `mark` cannot read is a bad mark, since an argument never stops the reading."""
    if items is None:
        return None
    if not isinstance(items, list):
        return [Mark.bad(f"the arguments are {shown(items)}. Give a list.")]
    marks = []
    for item in items:
        try:
            marks.append(mark(item))
        except (LookupError, TypeError, ValueError, AttributeError):
            marks.append(Mark.bad(f"the argument {shown(item)} lacks a role, or a span in this text. Add it."))
    return marks


@dataclass(slots=True)
class Record:
    """A document as a file states it."""

    place: str
    id: Any  # None: make one from the text
    text: Any
    marks: list[Mark] | None = None
    lang: Any = None
    fields: dict[str, Any] = field(default_factory=dict)
    sentences: tuple[Sentence, ...] | None = None
    derived: bool = False  # the offsets were worked out from tokens or tags, not stated by the file
    trim: bool = False  # spans were dragged with a mouse, and may have caught a space
    standoff: Document | None = None  # what to give in place of the checked document
    source: Source | None = None  # its file, in a folder of several formats
    marked: tuple[str, ...] = ()  # the fields in which a feed has said what is odd about it


@dataclass
class Reading:
    """One read in progress, as a format's module sees it."""

    options: ReadOptions
    sources: list[Source]  # the files being read
    others: list[Source]  # the rest of the folder or archive, and the folder of texts
    skipped: Counter[str]
    used: set[str] = field(default_factory=set)  # the names of the other files that were read
    is_format_named: bool = False  # by the user, who thus accepts columns that only look like labels
    _surveys: dict[Any, Any] = field(default_factory=dict)

    def survey(self, question: Callable[..., T], *arguments: Any) -> T:
        """The answer to a question about all the files, `question(reading, *arguments)`, worked out once."""
        if (key := (question, *arguments)) not in self._surveys:
            self._surveys[key] = question(self, *arguments)
        return cast(T, self._surveys[key])

    @cached_property
    def _stems(self) -> Counter[str]:
        return Counter(stem for _, stem in {(source.path.parent, source.stem) for source in self.sources})

    @cached_property
    def _others(self) -> dict[str, list[Source]]:
        by_name = defaultdict(list)
        for source in self.others:
            by_name[source.file_name.lower()].append(source)
        return by_name

    def file_id(self, source: Source) -> str:
        """The id of a document that is a whole file: its stem, with its folders if another file shares that."""
        return source.stem if self._stems[source.stem] == 1 else str(source.path.parent / source.stem)

    def companion(self, source: Source, names: Iterable[str]) -> Source | None:
        """The file with one of these names that goes with `source`: beside it, or else the nearest."""

        def nearness(other: Source) -> int:
            return len(set(other.path.parents) & set(source.path.parents))

        for name in names:
            found = source.beside(name) or max(self._others.get(name.lower(), ()), key=nearness, default=None)
            if found and found.name != source.name:
                self.used.add(found.name)
                return found
        return None

    def text_file(self, source: Source, names: Sequence[str]) -> Source:
        """The companion that holds the text which `source` annotates."""
        if found := self.companion(source, names):
            return found
        raise PolyeventError(
            f"{source.name}: its text, {shown(names[0])}, is missing. "
            "Put it beside this file, or name its folder with --texts."
        )


def no_annotator(source: Source, wanted: str, annotators: Iterable[str]) -> PolyeventError:
    return PolyeventError(
        f"{source.name}: nothing is by annotator {shown(wanted)}. Choose from {shown(sorted(annotators))}."
    )


@lru_cache(maxsize=1024)
def fold_name(name: str) -> str:
    """A column's name without regard to case, spaces and hyphens."""
    return "_".join(name.lower().replace("-", " ").split())


def find_name(names: Collection[str], wanted: Iterable[str]) -> str | None:
    """The first of `wanted` that is among `names`, as they spell it. An exact match goes before a folded one."""
    for name in wanted:
        if name in names:
            return name
        if found := next((other for other in names if fold_name(other) == fold_name(name)), None):
            return found
    return None


def whole_id(value: Any) -> str | None:
    """The id that a whole number stands for. None for any other value."""
    is_whole = type(value) is int or (type(value) is float and value.is_integer() and abs(value) < 2**53)
    return str(int(value)) if is_whole else None


def shown(value: Any) -> str:
    """A value from a file, fit for a one-line message."""
    text = json.dumps(value[:81] if isinstance(value, str) else value, ensure_ascii=False, default=str)
    return text if len(text) <= 80 else f"{text[:77]}..."
