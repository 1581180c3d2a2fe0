"""CoNLL-U: texts with their trees. A trigger is `Event=TAG` in the MISC column, or a tag in a further column."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from polyevent.corpora.formats import layers
from polyevent.corpora.formats.token_per_line import blocks, conll
from polyevent.corpora.formats.tokens import BLANK, TAG, Tokens
from polyevent.corpora.records import Reading, ReadOptions, Record, shown
from polyevent.corpora.sources import Source
from polyevent.corpora.trees import Word, merge
from polyevent.document import Sentence
from polyevent.errors import PolyeventError

COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_NUMBER = re.compile(r"(\d{1,6})(?:([-.])(\d{1,6}))?")
FORM, LEMMA, UPOS, HEAD, DEPREL, MISC = 1, 2, 3, 6, 7, 9


class Surface(NamedTuple):
    """A token as the text has it, and the words that the treebank splits it into."""

    place: str
    row: list[str]
    words: list[list[str]]

    @property
    def space_after(self) -> bool:
        return "SpaceAfter=No" not in self.row[MISC]


def recognises(source: Source, options: ReadOptions) -> bool:
    return conll.is_conllu(source.head())


def read(source: Source, reading: Reading) -> Iterator[Record]:
    # A sentence without a label has no events only if the file labels some other, so the file is read twice.
    all_lines = source.lines if source.rereadable else partial(iter, list(source.lines()))
    first_line = next((line for _, line in all_lines() if line.strip()), "")
    declared = re.fullmatch(r"#\s*global\.columns\s*=(.+)", first_line.strip(), re.IGNORECASE)
    names = declared[1].upper().split() if declared else COLUMNS
    if not {"ID", "FORM"} <= set(names):
        yield from conll.records(source, all_lines(), reading)
        return
    extra = [name for name in names if name not in COLUMNS]
    chosen = []
    if reading.options.labels:
        lines = _in_order(all_lines(), names, source.name)
        chosen = _label_names(lines, extra, reading.options.label_column, source.name)
    for document in blocks.documents(_in_order(all_lines(), names, source.name), source.name, bool):
        sentences = [(block, surfaces_of(block, source.name)) for block in document if block.rows]
        if not sentences:
            continue
        tokens = Tokens.stacked([_placed(block, surfaces) for block, surfaces in sentences])
        settings = document[0].settings
        key = settings.get("newdoc") or sentences[0][0].settings.get("sent_id")
        marks, trees, first = [], [], 0
        for _, surfaces in sentences:
            for name in chosen:
                tags = [_tag(surface, name, extra) for surface in surfaces]
                marks += tokens.tagged(tags, first, [each.place for each in surfaces])
            trees.append(_tree(surfaces, tokens, first))
            first += len(surfaces)
        record = Record(f"{source.name}:{document[0].line}", key, tokens.text, marks if chosen else None, derived=True)
        record.sentences = tuple(filter(None, trees)) if all(trees) else None
        yield record


def _cells(line: str) -> list[str]:
    line = line.rstrip()
    return line.split("\t") if "\t" in line else line.split()


def _in_order(lines: Iterable[tuple[int, str]], names: list[str], file_name: str) -> Iterator[tuple[int, str]]:
    """The lines of CoNLL-U Plus with the ten usual columns first."""
    is_usual = names[: len(COLUMNS)] == COLUMNS
    for number, line in lines:
        if not is_usual and line.strip() and line[0] != "#":
            if len(row := _cells(line)) != len(names):
                raise PolyeventError(
                    f"{file_name}:{number}: has {len(row)} columns. Give {' '.join(names)}, with tabs."
                )
            cells = dict(zip(names, row, strict=True))
            line = "\t".join([*(cells.pop(name, "_") for name in COLUMNS), *cells.values()])
        yield number, line


def _labels(row: list[str], extra: list[str]) -> dict[str, str]:
    """What may be a word's label, by its key in MISC, or its further column's name or number."""
    labels = {}
    for key, equals, value in (item.partition("=") for item in row[MISC].split("|")):
        if equals:
            labels["Event" if key.lower() in ("event", "trigger") else key] = value
        elif key == "O" or TAG.fullmatch(key):
            labels["MISC"] = key
    for index, cell in enumerate(row[MISC + 1 :]):
        labels[extra[index] if index < len(extra) else str(len(COLUMNS) + index + 1)] = cell
    return labels


def _label_names(lines: Iterable[tuple[int, str]], extra: list[str], wanted: str | None, place: str) -> list[str]:
    used: dict[str, bool] = {}  # whether each marks more than the words outside a span
    for _, line in lines:
        if line[0] != "#" and len(row := _cells(line)) > MISC:
            for name, label in _labels(row, extra).items():
                if label != "_":
                    used[name] = used.get(name) or (label != "O" and label not in BLANK)
    if wanted:
        return layers.choose(list(dict.fromkeys([*extra, *used])), wanted, place, "columns and MISC keys")
    names = [name for name in used if name in ("Event", "MISC", *extra) or name.isdecimal()]
    if not any(map(layers.names_events, names)):
        names = [name for name in names if used[name]] or names[:1]
    return layers.choose(names, None, place, "columns")


def _tag(surface: Surface, name: str, extra: list[str]) -> str:
    labels = (_labels(row, extra).get(name, "_") for row in (surface.row, *surface.words))
    label = next((label for label in labels if label not in BLANK), "O")
    return label if label == "O" or TAG.fullmatch(label) else f"S-{label}"


def surfaces_of(block: blocks.Block, name: str) -> list[Surface]:
    surfaces: list[Surface] = []
    words = covered = 0  # the last word read, and the last word of the current multi-word token
    for number, line in block.rows:
        row, place = _cells(line), f"{name}:{number}"
        match = _NUMBER.fullmatch(row[0]) if len(row) > MISC else None
        if not match:
            raise PolyeventError(f"{place}: {shown(line)} is not CoNLL-U. Give ten columns with tabs, a number first.")
        if match[2] == ".":  # an empty node
            continue
        if int(match[1]) != words + 1:
            raise PolyeventError(f"{place}: word {row[0]} follows word {words}. Is a line, or a blank line, missing?")
        if match[2] or words >= covered:
            surfaces.append(Surface(place, row, []))
            covered = int(match[3] or 0)
        if not match[2]:
            surfaces[-1].words.append(row)
            words += 1
    for surface in surfaces:
        if not surface.words or (surface is surfaces[-1] and covered > words):
            raise PolyeventError(f"{surface.place}: the token {surface.row[0]} lacks words. Add them below it.")
    return surfaces


def _placed(block: blocks.Block, surfaces: list[Surface]) -> Tokens:
    forms = [surface.row[FORM] for surface in surfaces]
    if "text" in block.settings and (tokens := Tokens.placed(block.settings["text"], forms)):
        return tokens
    gaps = [" " if surface.space_after else "" for surface in surfaces]
    spaced = "".join(form + gap for form, gap in zip(forms, gaps, strict=True)).rstrip(" ")
    return Tokens.within(spaced if "" in gaps else None, forms)


def words_of(surfaces: list[Surface]) -> list[Word]:
    """The sentence's syntactic words. A missing lemma is None, and a missing tag or relation is empty."""
    rows = [(surface.place, row) for surface in surfaces for row in surface.words]
    words = []
    for place, row in rows:
        if not (row[HEAD].isdecimal() and len(row[HEAD]) < 7 and int(row[HEAD]) <= len(rows)):
            raise PolyeventError(f"{place}: the head {shown(row[HEAD])} is not 0 to {len(rows)}. Correct it.")
        lemma, upos, deprel = ("" if row[column].strip() == "_" else row[column] for column in (LEMMA, UPOS, DEPREL))
        words.append(Word(row[FORM], lemma if lemma.strip() else None, upos, int(row[HEAD]), deprel))
    return words


def _tree(surfaces: list[Surface], tokens: Tokens, first: int) -> Sentence | None:
    """The tree over surface tokens. None if the sentence is not parsed."""
    if all(row[HEAD] == "_" for surface in surfaces for row in surface.words):
        return None
    spans = [(tokens.starts[index], tokens.ends[index]) for index in range(first, first + len(surfaces))]
    return merge(words_of(surfaces), [len(surface.words) for surface in surfaces], spans)
