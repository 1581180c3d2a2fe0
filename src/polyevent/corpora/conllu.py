"""CoNLL-U: texts with their trees. A trigger is `Event=TAG` in the MISC column, or a tag in an eleventh column."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from polyevent.corpora import blocks
from polyevent.corpora.records import Reading, Record, shown
from polyevent.corpora.sources import Source
from polyevent.corpora.tokens import TAG, Tokens
from polyevent.document import Sentence
from polyevent.errors import PolyeventError
from polyevent.trees import Word, merge

_LABEL = re.compile(r"(?:^|\|)(?:event|trigger)=([^|]+)", re.IGNORECASE)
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


def read(source: Source, reading: Reading) -> Iterator[Record]:
    # A sentence without a label has no events only if the file labels some other, so the file is read twice.
    held = None if source.rereadable else list(source.lines())
    rows = (_cells(line) for _, line in held or source.lines() if not line.startswith("#"))
    labelled = reading.options.labels and any(_tag(row) for row in rows if len(row) > MISC)
    for document in blocks.documents(held or source.lines(), source.name, lambda line: True):
        sentences = [(block, surfaces_of(block, source.name)) for block in document if block.rows]
        if not sentences:
            continue
        tokens = Tokens.stacked([_placed(block, surfaces) for block, surfaces in sentences])
        settings = document[0].settings
        key = settings.get("newdoc") or sentences[0][0].settings.get("sent_id")
        marks, trees, first = [], [], 0
        for _, surfaces in sentences:
            tags = (
                [next(filter(None, map(_tag, [each.row, *each.words])), "O") for each in surfaces] if labelled else []
            )
            marks += tokens.tagged(tags, first, [each.place for each in surfaces])
            trees.append(_tree(surfaces, tokens, first))
            first += len(surfaces)
        record = Record(
            f"{source.name}:{document[0].line}", key, tokens.text, marks if labelled else None, derived=True
        )
        record.sentences = tuple(filter(None, trees)) if all(trees) else None
        yield record


def _cells(line: str) -> list[str]:
    line = line.rstrip()
    return line.split("\t") if "\t" in line else line.split()


def _tag(row: list[str]) -> str | None:
    match = _LABEL.search(row[MISC])
    label = match[1] if match else row[-1] if len(row) > MISC + 1 else "_"
    if label == "_":
        return None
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
