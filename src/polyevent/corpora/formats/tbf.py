"""TAC KBP event nuggets. A `.tbf` file holds offsets, in characters or in tokens, and no text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO

from polyevent.corpora.formats import token_tables
from polyevent.corpora.formats.token_tables import TokenTable
from polyevent.corpora.offsets import finite_number
from polyevent.corpora.records import Reading, Record, shown
from polyevent.corpora.schemas import type_key
from polyevent.corpora.sources import Source
from polyevent.corpora.standoff import Standoff, as_mark, merge_spans, with_spans
from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError

_TEXT_SUFFIXES = (".txt", ".xml", ".sgm", ".tkn.txt", ".cmp.txt", ".mpdf.xml", "")
_NO_REALIS = "NOT_ANNOTATED"
_MARKER = re.compile(r"#\s*(begin|end)OfDocument(.*)", re.IGNORECASE)
_CHARACTERS = re.compile(r"\d{1,9} *, *\d{1,9}( *; *\d{1,9} *, *\d{1,9})*")
_TOKENS = re.compile(r"t\d{1,9}( *, *t\d{1,9})*", re.IGNORECASE)


@dataclass
class _Block:
    """The lines of one document."""

    place: str
    id: str
    mentions: dict[str, tuple[str, Trigger]] = field(default_factory=dict)  # by id: the place and the trigger
    relations: list[tuple[str, list[str]]] = field(default_factory=list)  # the place and the cells
    in_tokens: bool = False


def read(source: Source, reading: Reading) -> Iterator[Record]:
    for block in _blocks(source, reading.skipped):
        _check_relations(block)
        yield _record(block, source, reading)


def _blocks(source: Source, skipped: Counter[str]) -> Iterator[_Block]:
    block: _Block | None = None
    file_in_tokens: bool | None = None
    for number, line in source.lines():
        place, line = f"{source.name}:{number}", line.lstrip("\ufeff")  # files joined end to end keep their BOMs
        cells = [cell.strip() for cell in line.rstrip().split("\t")]
        if marker := _MARKER.fullmatch(line.strip()):
            if marker[1].lower() == "end":
                if block is None:
                    raise PolyeventError(f"{place}: no document is open here. Add its line #BeginOfDocument ID.")
                yield block
                block = None
            elif block is not None:
                break
            elif id_ := marker[2].strip():
                block = _Block(place, id_)
            else:
                raise PolyeventError(f"{place}: the document has no id. Write #BeginOfDocument ID.")
        elif not any(cells) or cells[0].startswith("#"):
            continue
        elif block is None:
            raise PolyeventError(
                f"{place}: {shown(line.strip())} is outside any document. "
                "Put mentions between #BeginOfDocument ID and #EndOfDocument, and # before a comment."
            )
        elif cells[0].startswith("@"):
            block.relations.append((place, cells))
        else:
            _add_mention(block, cells, place, skipped)
            if file_in_tokens not in (None, block.in_tokens):
                raise PolyeventError(
                    f"{place}: the span {shown(cells[3])} mixes token ids and character offsets in one file. "
                    "Write every span as the first one is written."
                )
            file_in_tokens = block.in_tokens
    if block is not None:
        raise PolyeventError(
            f"{block.place}: document {shown(block.id)} does not end. Add #EndOfDocument, or get the whole file."
        )


def _add_mention(block: _Block, cells: list[str], place: str, skipped: Counter[str]) -> None:
    if len(cells) < 7:
        raise PolyeventError(
            f"{place}: too few fields ({len(cells)}) in {shown(cells)}. Give system, document id, mention id, span, "
            "text, type and realis, separated by tabs."
        )
    _, document, id_, span, words, type_, realis, *confidences = cells
    if document != block.id:
        raise PolyeventError(
            f"{place}: the mention names document {shown(document)} inside {shown(block.id)}. "
            "Correct its second field, or move it."
        )
    if id_ in block.mentions:
        raise PolyeventError(
            f"{place}: the mention id {shown(id_)} was already used at {block.mentions[id_][0]}. Give each its own."
        )
    if not type_key(type_):
        raise PolyeventError(f"{place}: the type is {shown(type_)}. Give the name of an event type.")
    span = span.strip('"')  # spreadsheets quote a cell that holds a comma
    numbers = [int(digits) for digits in re.findall(r"\d{1,9}", span)]
    block.in_tokens = bool(_TOKENS.fullmatch(span))
    if block.in_tokens:
        spans = merge_spans((number, number + 1) for number in numbers)
    else:
        spans = sorted(zip(numbers[::2], numbers[1::2], strict=False))
        if not _CHARACTERS.fullmatch(span) or any(start >= end for start, end in spans):
            raise PolyeventError(
                f"{place}: the span is {shown(span)}. Give character offsets with the end excluded, "
                "such as 4,8 or 4,8;13,16, or token ids, such as t3,t5."
            )
    score = finite_number(confidences[0]) if confidences else None
    skipped["values after a mention's confidence"] += len(confidences) - (score is not None)
    stated = None if type_key(realis) in ("", type_key(_NO_REALIS)) else realis
    block.mentions[id_] = place, with_spans(Trigger(0, 0, words, type_, score, realis=stated), spans)


def _check_relations(block: _Block) -> None:
    """Relations are outside the task, but the official tools refuse a file whose relations are broken."""
    cluster_of: dict[str, str] = {}
    for place, cells in block.relations:
        if len(cells) < 3:
            raise PolyeventError(f"{place}: too few fields in {shown(cells)}. Give @Name, id and mentions, with tabs.")
        types_at: dict[object, str] = {}
        for id_ in map(str.strip, cells[2].strip('"').split(",")):
            if id_ not in block.mentions:
                raise PolyeventError(
                    f"{place}: the relation names {shown(id_)}, which is no mention of {shown(block.id)}. "
                    "Add the mention, or remove it from the relation."
                )
            if cells[0].lower() != "@coreference":
                continue
            if cluster_of.setdefault(id_, place) != place:
                raise PolyeventError(f"{place}: {shown(id_)} is also in the cluster at {cluster_of[id_]}. Merge them.")
            # Gold data does repeat a span in one cluster, for appositive arguments, but with one type.
            trigger = block.mentions[id_][1]
            if types_at.setdefault(trigger.spans, type_key(trigger.type)) != type_key(trigger.type):
                raise PolyeventError(
                    f"{place}: {shown(id_)} has the span of another mention in its cluster, with another type. "
                    "Take one of them out of the cluster."
                )


def _record(block: _Block, source: Source, reading: Reading) -> Record:
    options = reading.options
    text = None
    if options.texts or not options.standoff:
        found = reading.companion(source, (block.id + suffix for suffix in _TEXT_SUFFIXES))
        if found is None and not options.standoff:
            raise PolyeventError(
                f"{block.place}: a .tbf file holds no text, and there is no {block.id}.txt or .xml for this document. "
                "Name the folder of source texts with --texts."
            )
        text = found.text() if found else None
    record = Record(block.place, block.id, text or "", derived=block.in_tokens)
    if not options.labels:
        return record
    table = _table(block, source, reading)
    if text is not None and (table or not block.in_tokens):
        record.marks = [
            as_mark(with_spans(trigger, table.characters(trigger.spans)) if table else trigger, text, place)
            for place, trigger in block.mentions.values()
        ]
    elif options.texts:
        reading.skipped["checks of documents with no source text or token table"] += 1
    if options.standoff:
        triggers = tuple(trigger for _, trigger in block.mentions.values())
        record.standoff = Standoff(
            block.id, record.text, triggers=triggers, has_text=text is not None, in_tokens=block.in_tokens
        )
    else:
        reading.skipped["relations between events"] += len(block.relations)
    return record


def _table(block: _Block, source: Source, reading: Reading) -> TokenTable | None:
    """The token table of a token-based document, which scoring can do without."""
    if not block.in_tokens or (reading.options.standoff and not reading.options.tokens):
        return None
    found = reading.companion(source, (block.id + suffix for suffix in token_tables.SUFFIXES))
    if found is None:
        raise PolyeventError(
            f"{block.place}: the spans are token ids, and there is no token table {block.id}.tab. "
            "Name the folder of tables with --tokens."
        )
    table = TokenTable(found)
    for place, trigger in block.mentions.values():
        for number in (number for run in trigger.spans for number in range(*run) if number not in table.spans):
            raise PolyeventError(f"{place}: the token t{number} is not in {table.name}. Correct the id or the table.")
    return table


def write(documents: Iterable[Document], out: IO[bytes], losses: Counter[str]) -> None:
    written = set()
    for document in documents:
        if document.triggers is None:  # an empty block would say that it has no events
            losses["documents that are not labelled"] += 1
            continue
        if document.id in written:
            raise PolyeventError(
                f"document {shown(document.id)}: a .tbf file has no languages, so it cannot hold this id twice. "
                "Write one language at a time."
            )
        written.add(document.id)
        losses["texts"] += bool(document.text)
        id_ = _cell(document.id, document)
        lines = [f"#BeginOfDocument {id_}"]
        for number, trigger in enumerate(document.triggers, 1):
            if isinstance(document, Standoff) and document.in_tokens:
                span = ",".join(f"t{token}" for run in trigger.spans for token in range(*run))
            else:
                span = ";".join(f"{start},{end}" for start, end in trigger.spans)
            # Space at a trigger's edge would be lost from a cell, and the words would then not match the text.
            words = " ".join(trigger.text.split()) if trigger.text == trigger.text.strip() else ""
            labels = (_cell(label, document) for label in (trigger.type, trigger.realis or _NO_REALIS))
            confidence = [] if trigger.score is None else [str(trigger.score)]
            lines.append("\t".join(["polyevent", id_, f"E{number}", span, words, *labels, *confidence]))
        out.write("\n".join([*lines, "#EndOfDocument\n"]).encode())


def _cell(value: str, document: Document) -> str:
    if not value or value != value.strip() or re.search(r"[\t\r\n]", value):
        raise PolyeventError(
            f"document {shown(document.id)}: a .tbf file cannot hold {shown(value)}. "
            "Remove its tabs, line ends and outer spaces."
        )
    return value
