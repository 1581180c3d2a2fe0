"""From the rows of a CSV, Excel or Parquet table to records: an article a row, or a row for each trigger."""

import ast
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import IO, Any

from polyevent.corpora import trigger_codec
from polyevent.corpora.formats import by_suffix
from polyevent.corpora.formats.json import labelstudio
from polyevent.corpora.formats.json.objects import loads
from polyevent.corpora.native import find_columns, record_of
from polyevent.corpora.offsets import is_whole_words, occurrences, whole_number
from polyevent.corpora.records import Mark, Reading, ReadOptions, Record, find_name, fold_name, shown
from polyevent.corpora.scratch_database import group_on_disk
from polyevent.corpora.sources import Source
from polyevent.errors import PolyeventError

COLUMNS = ("id", "lang", "text", *trigger_codec.COLUMNS)  # of a table that Polyevent writes
RARE_COLUMNS = (*trigger_codec.OPTIONAL_COLUMNS, "labelled")  # written only when some row needs them
TEXT_HEADINGS = ("text", "sentence", "sentence_text", "example")
# The headings of each label column, best first. "event" is the type, unless another column is.
LABEL_HEADINGS = {
    "start": ("start", "start_offset", "start_char", "char_start", "start_index", "trigger_start", "begin"),
    "end": ("end", "end_offset", "end_char", "char_end", "end_index", "trigger_end"),
    "type": ("event_type", "eventtype", "trigger_type", "event_label", "type", "label", "category", "class", "event"),
    "trigger": ("trigger", "trigger_text", "trigger_word", "trigger_words", "triggerword", "event_trigger", "anchor"),
    "occurrence": ("occurrence",),
    **{name: (name,) for name in ("score", *RARE_COLUMNS)},
}
# These hold triggers only if their words are in the texts.
VAGUE_TRIGGER_HEADINGS = ("triggers", "event_word", "event", "word", "words", "verb", "span", "mention", "phrase")
SAMPLE = 200  # rows from which the kind of table is told
_MISSING = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "none", "-"}
_NUMBERED_TRIGGER = re.compile(r"trigger(_word|_text)?[_.]?\d+")
_NESTED = re.compile(r"\s*\[\s*[\[{(]")

Row = tuple[str, dict[str, Any]]  # its place, and its cells by heading


@contextmanager
def seekable(source: Source) -> Iterator[IO[bytes]]:
    """For the formats whose index is at the file's end."""
    with source.binary() as stream:
        if stream.seekable():
            yield stream
        else:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(stream, copy)
                yield copy


def text_heading(header: list[str], options: ReadOptions) -> str | None:
    """A row of one cell that says "Example" is a title."""
    names = TEXT_HEADINGS if sum(map(bool, header)) > 1 else TEXT_HEADINGS[:1]
    return find_name(header, [options.text_column] if options.text_column else names)


def is_native_header(header: list[str]) -> bool:
    return set(COLUMNS) <= set(map(fold_name, header))


def records(header: list[str], rows: Iterator[Row], source: Source, reading: Reading) -> Iterator[Record]:
    table, wants_labels = _TableLayout(header, source.name, reading), reading.options.labels
    sample = list(islice(rows, SAMPLE)) if wants_labels or table.labels else []
    rows = chain(sample, rows)
    lists = [(name, _parsed(cells[name])) for _, cells in sample for name in table.others if not table.is_native]
    nested = {name for name, cell in lists if isinstance(cell, list)}  # the columns that hold lists, such as spans
    if not table.is_native and (labelstudio.is_flat(header) or any(labelstudio.is_spans(cell) for _, cell in lists)):
        if wants_labels:
            tasks = ((place, {k: _parsed(v) for k, v in cells.items() if v not in ("", None)}) for place, cells in rows)
            yield from labelstudio.from_rows(tasks, source, reading)
            return
        is_grouped = "id" in header  # a task has a row for each annotator
    else:
        is_grouped = nested.isdisjoint(("triggers", table.labels.get("type"))) and table.has_row_per_trigger(sample)
    if is_grouped:  # a document's rows may be anywhere, as after sorting in a spreadsheet
        rows = table.filled_down(rows)
        groups = group_on_disk(rows, table.document_key)
        if reading.options.feed:
            groups = chain.from_iterable(map(table.by_text, groups))
        yield from filter(None, map(table.document, groups))
        return
    if wants_labels and (span_columns := {*nested, "triggers", table.labels.get("type", "")}.intersection(header)):
        rows = ((place, _with_lists(cells, span_columns, {*nested, "triggers"})) for place, cells in rows)
    yield from source.convert_each(rows, table.article)


def _with_lists(cells: dict[str, Any], columns: Iterable[str], of_lists: set[str]) -> dict[str, Any]:
    """The row, with these columns parsed. An empty cell in a column of lists means that it is not labelled."""
    return cells | {name: None if cells[name] == "" and name in of_lists else _parsed(cells[name]) for name in columns}


def _parsed(cell: Any) -> Any:
    """A list of spans, as JSON or as pandas writes one. Any other cell stays as it is."""
    if isinstance(cell, str) and (cell == "[]" or _NESTED.match(cell)):
        for parse in (loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(cell)
    return cell


def _as_text(cell: Any) -> str:
    return "" if cell is None else str(cell)


def _stripped(cell: Any) -> str:
    return "" if (text := str(cell).strip()) in _MISSING else text


class _TableLayout:
    """What each column of one table holds."""

    def __init__(self, header: list[str], name: str, reading: Reading) -> None:
        options = reading.options
        self.name, self.reading, self.is_native = name, reading, is_native_header(header)
        self.columns = find_columns(
            header, replace(options, text_column=text_heading(header, options) or options.text_column), name
        )
        self.others = [each for each in header if each not in self.columns]
        self.labels: dict[str, str] = {}  # the heading of each role
        chosen = {"type": options.label_column, "trigger": options.trigger_column}
        for role, names in LABEL_HEADINGS.items():
            free = [each for each in self.others if each not in self.labels.values()]
            if wanted := chosen.get(role):
                if not (found := find_name(free, [wanted])):
                    raise self._lacks(shown(wanted), role)
            else:
                found = find_name(
                    [each for each in free if each not in chosen.values()], [role] if self.is_native else names
                )
            if found and not (self.is_native and role == "occurrence"):
                self.labels[role] = found

    def _lacks(self, what: str, role: str, alternative: str = "") -> PolyeventError:
        option = {"type": " with --label-column", "trigger": " with --trigger-column"}.get(role, f' "{role}"')
        return PolyeventError(
            f"{self.name}: no {what} among {shown(self.others)}. Name that column{option}.{alternative}"
        )

    def _text(self, cells: dict[str, Any]) -> str:
        return "" if (text := cells[self.columns[0]]) is None else text

    def _label(self, cells: dict[str, Any], role: str) -> str:
        return _stripped(cells[self.labels[role]]) if role in self.labels else ""

    def _quotes_texts(self, heading: str, sample: list[Row]) -> bool:
        """Whether most of a column's cells are a few words from their row's text."""
        pairs = [(str(self._text(cells)), words) for _, cells in sample if (words := _stripped(cells[heading]))]
        quoting = [
            words.count(" ") < 3 and not words.isdecimal() and bool(occurrences(text, words))
            for text, words in pairs
            if text and words != text
        ]
        return 2 * sum(quoting) > len(quoting)

    def _offset_columns(self, headings: list[str], sample: list[Row]) -> dict[str, str]:
        """Two adjacent columns that give a few whole words of each row's text, whatever their headings."""
        for first, second in pairwise(headings):
            spans = [
                (str(self._text(cells)), whole_number(_stripped(cells[first])), whole_number(_stripped(cells[second])))
                for _, cells in sample
                if _stripped(cells[first])
            ]
            fitting = sum(
                start is not None and 1 < (end or 0) - start < 40 and is_whole_words(text, [(start, end or 0)])
                for text, start, end in spans
            )
            if fitting > 0.9 * len(spans):
                return {"start": first, "end": second}
        return {}

    def _refuse_unnamed_labels(self, free: list[str], sample: list[Row]) -> None:
        """Under headings in another language, say. Places and other names are quoted too, but are no triggers."""
        if self.reading.is_format_named or len(self.others) < 2:
            return
        for heading in free:
            words = [(word, str(self._text(cells))) for _, cells in sample if (word := _stripped(cells[heading]))]
            names = sum(word[0].isupper() and not text.startswith(word) for word, text in words)
            if 2 * names < len(words) and self._quotes_texts(heading, sample):
                seen, option = f"{shown(heading)} seems to hold triggers", f" and --trigger-column {shown(heading)}"
                break
        else:
            if not (offsets := self._offset_columns(free, sample)):
                return
            seen, option = f"{shown(list(offsets.values()))} seem to hold offsets", ""
        format_name = by_suffix(self.name, ("parquet", "xlsx", "tsv")) or "csv"
        raise PolyeventError(
            f"{self.name}: {seen}. To read them, give --label-column with the column of types{option}. "
            f"To read the texts as not labelled, add --from {format_name}."
        )

    def has_row_per_trigger(self, sample: list[Row]) -> bool:
        """Refuses a table that seems to hold labels, but lacks a column for them."""
        labels = self.labels
        free = [each for each in self.others if each not in labels.values()]
        quoting = []
        if "type" in labels and not labels.keys() & {"trigger", "end"}:
            quoting = [each for each in free if self._quotes_texts(each, sample)]
            found = find_name(quoting, VAGUE_TRIGGER_HEADINGS)
            if found and (self.reading.options.labels or self.columns[1]):  # no id can clash if the rows stay apart
                labels["trigger"] = found
            elif self.reading.options.label_column:
                labels |= self._offset_columns(free, sample)
        is_complete = "type" in labels and ("trigger" in labels or {"start", "end"} <= labels.keys())
        if not self.reading.options.labels:
            return is_complete and self._labels_fit(sample)
        for heading in free:
            if _NUMBERED_TRIGGER.fullmatch(fold_name(heading)) and self._quotes_texts(heading, sample):
                raise PolyeventError(
                    f"{self.name}: {shown(heading)} is one of several columns of triggers. "
                    'Give each trigger its own row, under "trigger" and "type".'
                )
        if is_complete:
            return True
        missing = [role for role in ("start", "end", "type") if role not in labels]
        alternative = " If the table has no labels, rename {}."
        if len(missing) == 1 or "trigger" in labels:
            present = [labels[role] for role in ("trigger", "start", "end") if role in labels]
            raise self._lacks(f'"{missing[-1]}"', missing[-1], alternative.format(shown(present)))
        if quoting or self.reading.options.label_column or "event_" in fold_name(labels.get("type", "")):
            hint = f" Is it {shown(quoting[0])}?" if quoting else ""
            raise self._lacks('"trigger"', "trigger", hint + alternative.format(shown(labels["type"])))
        self._refuse_unnamed_labels(free, sample)
        return False

    def filled_down(self, rows: Iterable[Row]) -> Iterator[Row]:
        """A trigger's words with no id or text belong to the row above, as under a spreadsheet's merged cells."""
        above: dict[str, Any] = {}
        for place, cells in rows:
            if self._text(cells) or cells.get(self.columns[1] or "") not in ("", None):
                above = {name: cells[name] for name in self.columns if name}
            elif self._label(cells, "trigger") and not self.is_native:
                cells = cells | above
            yield place, cells

    def _labels_fit(self, sample: list[Row]) -> bool:
        """To someone who wants the texts alone, a `start` that is a time or a year is just another column."""
        keys = [self.document_key(row) for row in sample if _stripped(row[1].get(self.columns[1] or ""))]
        if len(set(keys)) < len(keys):
            return True
        fitting = []
        for _, cells in sample:
            text, (start, end, words) = (
                str(self._text(cells)),
                (self._label(cells, r) for r in ("start", "end", "trigger")),
            )
            if text and words:
                fitting.append("".join(words.lower().split()[:1]) in text.lower())
            elif text and (start or end):
                span = whole_number(start) or 0, whole_number(end) or 0
                fitting.append(span[0] < span[1] and is_whole_words(text, [span]))
        return sum(fitting) > 0.9 * len(fitting) if fitting else self.is_native or bool(keys)

    def document_key(self, row: Row) -> str:
        cells, (text_column, id_column, lang_column) = row[1], self.columns
        key, lang = _as_text(cells.get(id_column or "")), _as_text(cells.get(lang_column or ""))
        key = key if self.is_native else key.strip()
        return f"{len(lang)}:{lang}{len(key)}:{key or _as_text(cells[text_column])}"

    def article(self, place: str, cells: dict[str, Any]) -> Record:
        if cells[self.columns[0]] is None and not self.reading.options.feed:
            cells[self.columns[0]] = ""
        record = record_of(place, cells, self.reading, self.columns)
        if isinstance(record.id, str) and not self.is_native:
            record.id = record.id.strip()
        return record

    def by_text(self, group: Iterator[Row]) -> Iterator[Iterator[Row]]:
        """The rows of one id, divided among the documents that share it. A row with no text goes with the one above."""
        rows, documents = list(group), dict[str, list[Row]]()
        text = next(filter(None, (self._text(cells) for _, cells in rows)), "")
        for row in rows:
            text = self._text(row[1]) or text
            documents.setdefault(str(text), []).append(row)
        return map(iter, documents.values())

    def document(self, group: Iterator[Row]) -> Record | None:
        """One document, from its rows. Its text need only be in one of them."""
        rows = list(group)
        place, first = next((row for row in rows if self._text(row[1])), rows[0])
        text, (key, lang) = self._text(first), (first.get(name or "") for name in self.columns[1:])
        key = key.strip() if isinstance(key, str) and not self.is_native else key
        for other_place, cells in rows:
            if cells[self.columns[0]] not in (text, "", None):
                raise PolyeventError(
                    f"{other_place}: the id {shown(key)} was already used at {place}, with another text. "
                    "Give each document its own id, and the same text in all its rows."
                )
        marks = [mark for row in rows if (mark := self._mark(*row, str(text)))] if self.reading.options.labels else []
        if key in ("", None) and not (text or marks):
            self.reading.skipped["rows with no id, text or trigger"] += len(rows)
            return None
        is_labelled = marks or any(
            self._label(cells, "labelled").lower() not in ("no", "false", "0") for _, cells in rows
        )
        return Record(
            place, key, text, marks if is_labelled else None, lang, self._fields([cells for _, cells in rows])
        )

    def _fields(self, rows: list[dict[str, Any]]) -> dict[str, Any]:
        """A column whose cells differ between a document's rows gives a list of them."""
        fields = {}
        for name in self.others:
            if not ((self.is_native or self.reading.options.labels) and name in self.labels.values()):
                cells = [row[name] for row in rows]
                filled = [cell for cell in cells if cell not in ("", None)] or cells
                fields[name] = filled[0] if filled.count(filled[0]) == len(filled) else cells
        return fields

    def _mark(self, place: str, cells: dict[str, Any], text: str) -> Mark | None:
        row = {}
        for role, name in self.labels.items():
            if role in trigger_codec.TEXT_COLUMNS:
                row[role] = cells[name]
            elif (cell := str(cells[name]).strip()) not in _MISSING:
                row[role] = cell
        mark = trigger_codec.parse_cells(row, place, self.reading.skipped)
        if "end" in row:
            return mark
        start, kind, words = row.get("start", ""), row["type"], _stripped(row.get("trigger", ""))
        if not (start or words) and _stripped(kind).lower() in ("", "o", "no event"):
            return None
        if mark.fragments or "trigger" not in self.labels:
            return mark
        if not words:
            return mark._replace(fault=f"the type {shown(kind)} has no trigger. Give its word, or empty both cells.")
        if (offset := whole_number(start)) is not None:
            return mark._replace(end=offset + len(words), text=words)
        return mark if start else _located(mark, text, words, row.get("occurrence", ""))


def _located(mark: Mark, text: str, words: str, occurrence: str) -> Mark:
    """The mark of a trigger that is given by its words alone."""
    found = occurrences(text, words)
    number = whole_number(occurrence) if occurrence else len(found) == 1
    if number and number <= len(found):
        start, end = found[number - 1]
        return mark._replace(start=start, end=end, text=text[start:end])
    if not found:
        problem = (
            f"is not a whole word of {shown(text)}. Copy it from the text, with a row for each trigger. "
            'For part of a word, give its offset in a column "start".'
        )
    elif occurrence:
        problem = f"has the occurrence {shown(occurrence)}. Give a number from 1 to {len(found)}."
    else:
        problem = (
            f"is ambiguous: it occurs {'twice' if len(found) == 2 else f'{len(found)} times'} in its text. "
            'Say which in a column "occurrence": 1 for the first, 2 for the second.'
        )
    return mark._replace(fault=f"trigger {shown(words)} {problem}")
