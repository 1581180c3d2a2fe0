"""Telling, from the first lines of a CoNLL file, which column holds the tokens and which hold tags."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from polyevent.corpora.formats import layers
from polyevent.corpora.formats.token_per_line import blocks
from polyevent.corpora.formats.tokens import BLANK, TAG, full_tag
from polyevent.corpora.records import shown
from polyevent.errors import PolyeventError

HEADER_ROWS = 5  # how far down a header may be, under a title
TOKEN_NAME = re.compile(r"\W*(token|word|form)s?(.?text)?\W*", re.IGNORECASE)
_TAG_NAME = re.compile(r"(.*[\W_])?(tag|label)s?\W*", re.IGNORECASE)
_SENTENCE_NAME = re.compile(r"sent(ence)?[\W_]*(id|idx|no|num|number)?\W*", re.IGNORECASE)
_PLAIN_TAG = re.compile(r"[BIESLUM][-_].+")  # in lower case it may be a word: e-mail


def cells(line: str) -> list[str]:
    if "\t" in line:
        line = line.replace('""""\t', '"\t')  # a quote, as spreadsheets save it
        return [cell.strip(" ") or cell for cell in line.rstrip("\t ").split("\t")]
    found = [cell for cell in line.split(" ") if cell]
    if len(found) == 1 and line[0] == " " and is_tag(found[0]):  # a space is a token where each character is one
        return [" ", *found]
    return found


def _quoted_cells(delimiter: str, line: str) -> list[str]:
    """As a spreadsheet saves them. A lone quote or delimiter is a token."""
    line = line.rstrip(delimiter + " ")
    if line[:2] in (f'"{delimiter}', delimiter * 2) and line[2:3] != '"':
        return [line[0], *_quoted_cells(delimiter, line[2:].lstrip(delimiter))]
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:  # a cell of over 128 KiB is no token
        return [line]


def is_tag(cell: str) -> bool:
    return cell in ("O", "o") or bool(TAG.fullmatch(cell))


def is_comment(line: str) -> bool:
    """`#` may also start a token."""
    if re.match(r"# ?[\w .]+ =", line):
        return True
    row = cells(line) if " " in line or "\t" in line else re.split("[,;]", line)
    is_tagged = any(cell == "O" or _PLAIN_TAG.fullmatch(cell) for cell in row[1:]) or is_tag(row[-1])
    return not (is_tagged or re.match(r"#\S+(\t+\S| +[A-Z]\S*$)", line))


@dataclass
class Layout:
    split: Callable[[str], list[str]] = cells
    names: list[str] = field(default_factory=list)  # of the columns, if a header or a comment gives them
    header_line: int = 0
    has_tabs: bool = False
    width: int = 2
    token: int = 0
    tags: list[int] = field(default_factory=lambda: [1])
    values: list[Counter[str]] = field(default_factory=lambda: [Counter(), Counter()])  # in each column of the sample

    def row(self, line: str, place: str) -> list[str]:
        row = self.split(line)
        if self.has_tabs and "\t" not in line and self.tags and not _has_tag(row):
            row = [line]  # a remark, whose last word is no bare tag
        if len(row) == self.width:
            return row
        if len(row) < self.width:
            missing = ["_"] * (self.width - len(row))
            if len(row) > max([self.token, *self.tags]):
                return row + missing
            if "\t" in line and len(row) > self.token + 1 and is_tag(row[-1]):
                return row[:-1] + missing + row[-1:]
        elif self.split is cells and "\t" not in line:
            if rejoined := self._rejoined(row):
                return rejoined
        elif self.split is cells and not any(map(is_tag, row[self.width :])):
            return row[: self.width]
        raise PolyeventError(
            f"{place}: {shown(line)} has {len(row)} columns, where other lines have {self.width}. "
            "Give every line the same columns, with tabs between them."
        )

    def _rejoined(self, row: list[str]) -> list[str] | None:
        """A row that was split at the spaces inside its token or its types."""
        for extra in range(len(row) - self.width, -1, -1) if self.tags else ():
            words = row[self.token : self.token + extra + 1]
            joined = [*row[: self.token], " ".join(words)]
            surplus = len(row) - self.width - extra
            for cell in row[self.token + extra + 1 :]:
                if surplus and len(joined) - 1 in self.tags and TAG.fullmatch(joined[-1]) and not is_tag(cell):
                    joined[-1] += " " + cell
                    surplus -= 1
                else:
                    joined.append(cell)
            swallows_tag = any(_PLAIN_TAG.fullmatch(word) for word in words[1:])
            if not (surplus or swallows_tag) and all(is_tag(joined[i]) or joined[i] in BLANK for i in self.tags):
                return joined
        return None

    def with_sentence_breaks(self, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """A data frame has no empty lines, but a column that names each sentence, at least in its first row."""
        column = next((n for n, name in enumerate(self.names) if _SENTENCE_NAME.fullmatch(name)), None)
        current = None
        for number, line in lines:
            if column is not None and (row := self.split(line)[column:]) and row[0] not in ("", current):
                current = row[0]
                yield number, ""
            yield number, line

    def name(self, column: int) -> str:
        return self.names[column] if column < len(self.names) and self.names[column] else str(column + 1)

    def tag_readers(self, wanted: str | None, place: str) -> dict[int, Callable[[str], str]]:
        """The columns to read tags from, each with what turns its cells into tags."""
        others = [column for column in range(self.width) if column != self.token]
        if wanted:
            by_name = {self.name(column): column for column in others} | {str(column + 1): column for column in others}
            return {
                by_name[name]: self._reader(by_name[name]) for name in layers.choose(by_name, wanted, place, "columns")
            }
        if len(named := [column for column in others if layers.names_events(self.name(column))]) == 1:
            return {named[0]: self._reader(named[0])}
        if others and not self.tags:
            raise PolyeventError(
                f"{place}: no column holds tags, such as O and B-Die. If one holds event types, name it with "
                f"--label-column: {', '.join(map(self.name, others))}."
            )
        chosen = [column for column in self.tags if not self.values[column].keys() & {"B-NP", "I-NP"}] or self.tags[-1:]
        # A column that is blank so far may hold tags further down.
        blank = {column: _if_tag for column in others if self.values[column].keys() <= BLANK}
        return blank | {column: self._reader(column) for column in chosen}

    def _reader(self, column: int) -> Callable[[str], str]:
        labels = [(bool(TAG.fullmatch(cell)), n) for cell, n in self.values[column].items() if full_tag(cell) != "O"]
        if 2 * sum(count for has_prefix, count in labels if has_prefix) >= max(sum(count for _, count in labels), 1):
            return lambda cell: "O" if cell in BLANK else cell  # so that a mistyped tag is reported
        return full_tag


def _if_tag(cell: str) -> str:
    return cell if _PLAIN_TAG.fullmatch(cell) else "O"


def layout_of(sample: Sequence[blocks.Block]) -> Layout:
    lines = [line for block in sample for line in block.rows]
    if not lines:
        return Layout()
    splitters: list[Callable[[str], list[str]]] = [cells, *(partial(_quoted_cells, mark) for mark in ",;\t")]
    layout = Layout(max(splitters, key=lambda split: sum(_has_tag(split(line)) for _, line in lines[:100])))
    layout.names = next((block.settings for block in sample), {}).get("global.columns", "").split()
    for number, line in lines[: 0 if layout.names else HEADER_ROWS]:
        if _has_tag(row := layout.split(line)):
            break
        has_names = len(row) > 1 and any(TOKEN_NAME.fullmatch(cell) or _TAG_NAME.fullmatch(cell) for cell in row)
        # In "forms EVENT", a bare tag that other lines have too shows a token.
        if has_names and not any(layout.split(other)[-1:] == row[-1:] for n, other in lines if n > number):
            layout.names, layout.header_line = row, number
    layout.has_tabs = 2 * sum("\t" in line for _, line in lines) > len(lines)
    sentences = [[layout.split(line) for n, line in block.rows if n > layout.header_line] for block in sample]
    rows = [row for sentence in sentences for row in sentence]
    # Spaces in tokens and types make some rows wider, and mistakes make a few narrower.
    widths = Counter(len(row) for row in rows if _has_tag(row)) or Counter(len(row) for row in rows if len(row) > 1)
    layout.width = min(widths or [1], key=lambda width: (5 * widths[width] < max(widths.values(), default=0), width))
    rows = [row for row in rows if len(row) == layout.width]
    layout.values = [Counter(row[column] for row in rows) for column in range(layout.width)]

    tagged = [column for column in range(layout.width) if layout.width > 1 and _holds_tags(layout.values[column])]
    layout.tags = [column for column in tagged if column] or tagged
    named = [column for column, name in enumerate(layout.names[: layout.width]) if TOKEN_NAME.fullmatch(name)]
    untagged = [column for column in range(layout.width) if column not in layout.tags]
    candidates = untagged[:-1] if not layout.tags else [c for c in untagged if c < layout.tags[0]] or untagged
    words = (column for column in candidates if not _is_index(column, sentences, layout.width))
    layout.token = named[0] if named else next(words, candidates[-1] if candidates else 0)
    if not layout.tags and layout.width > 1:
        last = layout.width - 1
        is_sparse = 2 * sum(layout.values[last][cell] for cell in BLANK) >= len(rows)
        if last != layout.token and (is_sparse or _TAG_NAME.fullmatch(layout.name(last))):
            layout.tags = [last]
    return layout


def _has_tag(row: list[str]) -> bool:
    return len(row) > 1 and (is_tag(row[-1]) or any(cell == "O" or _PLAIN_TAG.fullmatch(cell) for cell in row))


def _holds_tags(values: Counter[str]) -> bool:
    tags = sum(count for cell, count in values.items() if is_tag(cell))
    blanks = sum(values[cell] for cell in BLANK)
    return tags > 0 and (2 * (tags + blanks) > values.total() or 4 * values["O"] >= values.total())


def _is_index(column: int, sentences: list[list[list[str]]], width: int) -> bool:
    """Whether a column is empty, numbers the tokens, or names their sentence or document."""
    groups = [[row[column] for row in sentence if len(row) == width] for sentence in sentences]
    if all(re.fullmatch(r"(\d[\d.:-]*)?", cell) for group in groups for cell in group):
        return True
    return any(len(group) > 2 for group in groups) and all(len(set(group)) <= 1 for group in groups)
