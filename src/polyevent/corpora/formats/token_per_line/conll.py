"""CoNLL columns: a token a line, with its tags in any other columns.

Comments carry what columns cannot, so that a written file reads back with the same text and triggers.
"""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise, tee
from typing import IO, Any

from polyevent.corpora import trigger_codec
from polyevent.corpora.formats.json.objects import loads
from polyevent.corpora.formats.token_per_line import blocks, columns
from polyevent.corpora.formats.tokens import TAG, Tokens
from polyevent.corpora.native import dumps
from polyevent.corpora.records import Reading, ReadOptions, Record, shown
from polyevent.corpora.sources import HEAD, Source
from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError
from polyevent.languages import UNSPACED_RANGES

logger = logging.getLogger(__name__)

SAMPLE = 2000  # lines, from which the columns are told
_PUNCTUATION = r"!-/:-@\[-`{-~¡«»¿،؛؟।\u2010-\u205e\u3001-\u3004\u3008-\u3020\uff01-\uff0f\uff1a-\uff20\ufeff"
_WORD = re.compile(rf"[^\s{_PUNCTUATION}{UNSPACED_RANGES}]+|\S")
_SENTENCE_END = re.compile(r"\s*\n|(?<=[。！？])|(?<=\w\w\w[.!?]) +[^\Wa-z\d]")


Rows = list[tuple[str, list[str]]]  # a sentence: each line's place and cells
TagReaders = dict[int, Callable[[str], str]]


@dataclass
class _TagColumns:
    """What a corpus's tag columns hold. Several are read together only if they are levels of nested spans."""

    types: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    uncovered: set[int] = field(default_factory=set)  # columns with a tag where the columns before have none

    def add(self, rows: Iterable[list[str]], readers: TagReaders) -> None:
        for row in rows:
            tags = sorted((column, tag) for column, reader in readers.items() if (tag := reader(row[column])) != "O")
            for column, tag in tags:
                self.types[column].add(tag[2:])
            self.uncovered.update(column for column, _ in tags[:1])

    def check(self, layout: columns.Layout, place: str) -> None:
        used = sorted(self.types)
        if any(column in self.uncovered or self.types[column].isdisjoint(self.types[used[0]]) for column in used[1:]):
            choices = " or ".join(f"{layout.name(c)} ({', '.join(sorted(self.types[c])[:3])})" for c in used)
            raise PolyeventError(
                f"{place}: which column holds the events: {choices}? Name it with --label-column, "
                f"or read them all with --label-column {','.join(str(column + 1) for column in used)}."
            )


def _tag_columns(reading: Reading) -> dict[tuple[int, ...], _TagColumns]:
    return defaultdict(_TagColumns)


def _sample(lines: Iterable[tuple[int, str]], name: str) -> list[blocks.Block]:
    return [block for document in blocks.documents(lines, name, columns.is_comment) for block in document]


def recognises(source: Source, options: ReadOptions) -> bool:
    head = source.head()
    sample = _sample(enumerate(head.splitlines()[: None if len(head) < HEAD else -1], 1), source.name)
    layout = columns.layout_of(sample)
    lines = [line for block in sample for number, line in block.rows if number > layout.header_line]
    if options.text_column or not layout.tags or len(lines) < (2 if "\t" in head else 3) or is_conllu(head):
        return False
    first = layout.names or layout.split(lines[0])
    has_prefixes = any(map(TAG.fullmatch, layout.values[layout.tags[0]]))
    if "text" in map(str.lower, first) and not (has_prefixes or any(map(columns.is_tag, first))):
        return False  # a table of texts
    rows = []
    for line in lines:
        with suppress(PolyeventError):
            rows.append(layout.row(line, source.name))
    tags = [row[layout.tags[0]] for row in rows if len(row[layout.token]) < 20]
    tagged = sum(tag == "_" or columns.is_tag(tag) for tag in tags)
    if "\t" in head:  # reading will name a stray line
        return not {"O", "_"}.isdisjoint(tags) and 4 * tagged >= len(lines) and 2 * len(rows) > len(lines)
    # Prose may have a few lines that look like a token and its tag.
    return "O" in tags and 2 * tagged >= len(lines) and 10 * len(rows) >= 9 * len(lines)


def is_conllu(head: str) -> bool:
    """Whether the start of a file has ten columns, a number first."""
    rows = [line.rstrip().split("\t") for line in head.splitlines()[:-1] if line.strip() and line[0] != "#"]
    return "\t_\t" in head and bool(rows) and all(len(row) == 10 and row[0][:1].isdecimal() for row in rows)


def read(source: Source, reading: Reading) -> Iterator[Record]:
    return records(source, source.lines(), reading)


def records(source: Source, lines: Iterator[tuple[int, str]], reading: Reading) -> Iterator[Record]:
    head = list(islice(lines, SAMPLE))
    starts = [number for number, line in head if line.startswith(blocks.DOCSTART)]
    if len(starts) == 1 and not any(block.rows for block in _sample(head[: starts[0] - 1], source.name)):
        # Label Studio heads its whole export with one.
        lines, ahead = (lines, islice(source.lines(), SAMPLE, None)) if source.rereadable else tee(lines)
        if not any(line.startswith(blocks.DOCSTART) for _, line in ahead):
            del head[starts[0] - 1]
        del ahead
    sample = _sample(head, source.name)
    layout, options = columns.layout_of(sample), reading.options
    readers = layout.tag_readers(options.label_column, source.name) if options.labels else {}

    def rows_of(block: blocks.Block) -> Rows:
        placed = ((f"{source.name}:{number}", line) for number, line in block.rows if number > layout.header_line)
        return [(place, layout.row(line, place)) for place, line in placed]

    # The files of a corpus are judged together, since one of them may have tags in only one column.
    seen = reading.survey(_tag_columns)[tuple(layout.tags)] if len(readers) > 1 and not options.label_column else None
    if seen:
        seen.add((row for block in sample for _, row in rows_of(block)), readers)
        seen.check(layout, source.name)
    for document in blocks.documents(layout.with_sentence_breaks(chain(head, lines)), source.name, columns.is_comment):
        sentences, settings = list(filter(None, map(rows_of, document))), document[0].settings
        if seen:
            seen.add((row for sentence in sentences for _, row in sentence), readers)
        if sentences or "text_json" in settings:
            yield _record(f"{source.name}:{document[0].line}", settings, sentences, layout.token, readers, reading)
    if seen:
        seen.check(layout, source.name)


def _record(
    place: str, settings: dict[str, str], sentences: list[Rows], token: int, readers: TagReaders, reading: Reading
) -> Record:
    def noted(key: str, kind: type, default: Any) -> Any:
        try:
            value = loads(settings[key]) if key in settings else default
        except ValueError:
            value = None
        if not isinstance(value, kind):
            raise PolyeventError(f"{place}: the comment {key} is {shown(settings[key])}. Restore or remove it.")
        return value

    words = [[row[token] for _, row in sentence] for sentence in sentences]
    if "text_json" in settings:
        tokens = Tokens.placed(noted("text_json", str, ""), [word for sentence in words for word in sentence])
        if tokens is None:
            raise PolyeventError(f"{place}: the tokens do not spell the text_json comment. Restore or remove it.")
    else:
        tokens = Tokens.stacked([Tokens.joined(sentence) for sentence in words])
    key = noted("id_json", str, "") or settings.get("newdoc")
    if "newdoc" not in settings:
        key = settings.get("id") or settings.get("sent_id")
    record = Record(place, key, tokens.text, lang=settings.get("lang"), derived=True)
    if settings.get("labelled") != "no" and (readers or not sentences):
        record.marks, first = (
            [trigger_codec.parse(item, reading.skipped) for item in noted("other_triggers", list, [])],
            0,
        )
        for sentence in sentences:
            places = [at for at, _ in sentence]
            for column, reader in readers.items():
                record.marks += tokens.tagged([reader(row[column]) for _, row in sentence], first, places)
            first += len(sentence)
    return record


def write(documents: Iterable[Document], out: IO[bytes], losses: Counter[str]) -> None:
    in_comments = 0
    for document in documents:
        in_tags, others = _taggable(document.triggers or ())
        in_comments += len(others)
        lines = [f"# newdoc id = {' '.join(document.id.split())}"]
        if " ".join(document.id.split()) != document.id:
            lines.append(f"# id_json = {dumps(document.id, document.id).decode()}")
        if document.lang:
            lines.append(f"# lang = {' '.join(document.lang.split())}")
        lines.append(f"# text_json = {dumps(document.text, document.id).decode()}")
        if document.triggers is None:
            lines.append("# labelled = no")
        if others:
            items = [trigger_codec.encode(Trigger(t.start, t.end, t.text, t.type, None, t.fragments)) for t in others]
            lines.append(f"# other_triggers = {dumps(items, document.id).decode()}")
        lines += _rows(document.text, in_tags)
        out.write(("\n".join(lines).rstrip("\n") + "\n\n").encode())
    if in_comments:
        logger.warning("Overlapping or discontinuous triggers, kept in comments and not in tags: %s.", in_comments)


def _taggable(triggers: Iterable[Trigger]) -> tuple[list[Trigger], list[Trigger]]:
    in_tags: list[Trigger] = []
    others: list[Trigger] = []
    for trigger in sorted(triggers, key=lambda trigger: trigger.start):
        overlaps = bool(in_tags) and trigger.start < in_tags[-1].end
        is_plain = trigger.text == trigger.text.strip() and trigger.type.isprintable()
        (others if overlaps or trigger.fragments or not is_plain else in_tags).append(trigger)
    return in_tags, others


def _rows(text: str, triggers: list[Trigger]) -> Iterator[str]:
    """Tokens, cut wherever a trigger starts or ends."""
    cuts = [0, *(edge for trigger in triggers for edge in (trigger.start, trigger.end)), len(text)]
    for index, (start, end) in enumerate(pairwise(cuts)):
        for position, word in enumerate(_WORD.finditer(text, start, end)):
            tag = f"{'I' if position else 'B'}-{triggers[index // 2].type}" if index % 2 else "O"
            yield f"{word[0]}\t{tag}"
            if (tag == "O" or word.end() == end) and _SENTENCE_END.match(text, word.end()):
                yield ""
