"""brat standoff: a `.txt` and an `.ann` for each document, or BioNLP's `.a1` and `.a2` in place of the `.ann`."""

import codecs
import hashlib
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import orjson

from polyevent.corpora.formats.json.objects import loads
from polyevent.corpora.offsets import covered
from polyevent.corpora.records import Mark, Reading, Record, shown
from polyevent.corpora.sources import PAPERWORK, Source
from polyevent.document import Document, Trigger
from polyevent.errors import PolyeventError

logger = logging.getLogger(__name__)

_ID = re.compile(r"(?:[TERAMN#]\d\S*|[*#])(?=\s)")
_SPAN = re.compile(r"\S+\s+(\S+) +(\d{1,10} +\d{1,10}(?: *; *\d{1,10} +\d{1,10})*)(?:(?:\t| +)(.*))?")
_EVENT = re.compile(r"\S+\s+(\S+):(T[^\s:]*)(?:\s.*)?")
_REALIS = re.compile(r"\S+\s+realis +(\S+) +(\S+)\s*", re.IGNORECASE)
_NOTE = re.compile(r"\S+\s+AnnotatorNotes (\S+)\t(\{.*\})\s*")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
MAX_NAME = 200  # bytes


def read(source: Source, reading: Reading) -> Iterator[Record]:
    if source.name in reading.survey(_paired):
        return
    is_text = source.has_suffix(".txt")
    text_file = source if is_text else reading.text_file(source, [f"{source.stem}.txt", f"{source.stem}.TXT"])
    text, marks = text_file.text(), None
    files = _annotations_of(source) if reading.options.labels else []
    lines = [
        (f"{file.name}:{number}", line)
        for file in files
        for number, line in enumerate(re.split(r"\r\n?|\n", file.text()), 1)
    ]
    if files and files[-1].has_suffix(".a1") and not any(_EVENT.match(line) for _, line in lines if line[:1] == "E"):
        reading.skipped["entities of texts with no .a2 file"] += sum(line[:1] == "T" for _, line in lines)
    elif files:
        marks = _marks(files[-1].name, lines, text, _shift(text_file, [line for _, line in lines], text), reading)
    yield Record(source.name, unquote(reading.file_id(source)), text, marks)


def _shift(text_file: Source, lines: list[str], text: str) -> int:
    """brat counts a BOM as a character, but an editor may have added one later. The quoted words tell which."""
    with text_file.binary() as stream:
        if stream.read(3) != codecs.BOM_UTF8:
            return 0
    spans = [match for line in lines if (match := _SPAN.fullmatch(line))]
    return max((0, 1), key=lambda shift: sum(covered(text, _pairs(match, shift)) == match[3] for match in spans))


def _annotations_of(source: Source) -> list[Source]:
    """A document's `.ann`, or else its `.a1` (given entities) and `.a2` (events)."""

    def find(suffix: str) -> list[Source]:
        found = (source.beside(source.stem + spelling) for spelling in (suffix, suffix.upper(), f"{suffix}.gz"))
        return [source] if source.has_suffix(suffix) else list(filter(None, found))[:1]

    if source.has_suffix(".a1", ".a2"):
        return find(".a1") + find(".a2")
    return find(".ann") or find(".a1") + find(".a2") if source.has_suffix(".txt") else [source]


def _paired(reading: Reading) -> set[str]:
    """The annotation files that are read along with a text or another such file."""
    documents: dict[object, str] = {}
    for source in sorted(reading.sources, key=lambda source: not source.has_suffix(".txt")):
        documents.setdefault((source.path.parent, source.stem), source.name)
    return {source.name for source in reading.sources if not source.has_suffix(".txt")} - set(documents.values())


def _has_events(reading: Reading) -> bool:
    files = (file for source in reading.sources for file in _annotations_of(source))
    if any(_EVENT.match(line) for file in files for _, line in file.lines() if line.startswith("E")):
        return True
    logger.warning("%s: the corpus has no events (E lines), so every span is a trigger.", reading.sources[0].name)
    return False


def _marks(name: str, lines: list[tuple[str, str]], text: str, shift: int, reading: Reading) -> list[Mark]:
    spans: dict[str, Mark] = {}
    events: list[tuple[str, str, str, str]] = []
    realis: dict[str, str] = {}
    notes: dict[str, Any] = {}
    run_on: list[str] = []  # the rest of a span's words, where they were quoted with their line ends
    for place, line in lines:
        if (run_on and run_on.pop(0) == line) or not line.strip():
            continue
        line, run_on = line.lstrip("\ufeff \t") or line, []
        key = line.split(None, 1)[0]
        if key[0] == "T" and (match := _SPAN.fullmatch(line)):
            if key in spans:
                raise PolyeventError(
                    f"{place}: {key} was already used at {spans[key].place}. Give each span its own id."
                )
            spans[key], run_on = _span(match, text, shift, place)
        elif key[0] == "E" and (match := _EVENT.fullmatch(line)):
            events.append((key, match[1], match[2], place))
        elif key[0] in "AM" and (match := _REALIS.fullmatch(line)):
            realis[match[1]] = match[2]
        elif key[0] == "#" and (match := _NOTE.fullmatch(line)):
            notes[match[1]] = match[2]
        elif key[0] in "TE" or not _ID.match(line):
            raise PolyeventError(f'{place}: {shown(line)} is not brat. A span is like "T1\\tDie 3 7\\tdied".')
    if spans and not events and not reading.survey(_has_events):
        events = [(key, mark.type, key, str(mark.place)) for key, mark in spans.items()]
        events = [event for event in events if event[3].startswith(name)]  # not the entities of an .a1
    marks = []
    for key, kind, span, place in events:
        if span not in spans:
            marks.append(Mark.bad(f"{key} refers to {span}, which is missing. Add it.", place))
            continue
        kind, score = _from_note(notes.get(key), kind)
        marks.append(spans[span]._replace(type=kind, score=score, realis=realis.get(key) or realis.get(span)))
    return marks


def _pairs(match: re.Match[str], shift: int) -> list[tuple[int, int]]:
    return sorted((max(int(start) - shift, 0), int(end) - shift) for start, end in map(str.split, match[2].split(";")))


def _span(match: re.Match[str], text: str, shift: int, place: str) -> tuple[Mark, list[str]]:
    pairs = _pairs(match, shift)
    found, quoted = covered(text, pairs), match[3]
    first, *run_on = found.splitlines() or [""]
    if quoted in (first, _one_line(found)):
        quoted = found
    fragments = pairs if len(pairs) > 1 else ()
    return Mark(pairs[0][0], pairs[-1][1], quoted, match[1], fragments=fragments, place=place), run_on


def _from_note(note: str | None, kind: str) -> tuple[str, Any]:
    """The type and score that `write` noted, unless someone has changed the type since."""
    try:
        noted = loads(note) if note else {}
    except ValueError:  # an annotator's remark
        return kind, None
    original = noted.get("type")
    return (original, noted.get("score")) if isinstance(original, str) and _name(original) == kind else (kind, None)


def _one_line(text: str) -> str:
    return re.sub(r"[^\S ]", " ", text)


def _name(kind: str) -> str:
    """brat's names have no spaces or colons."""
    return re.sub(r"[^\w-]", "_", kind)


def write(documents: Iterable[Document], out: Path, losses: Counter[str]) -> None:
    taken: set[str] = set()
    kinds: set[str] = set()
    realis: set[str] = set()
    for document in documents:
        stem = _file_stem(document.id)
        if not stem or stem.lower() in taken or len(stem.encode()) > MAX_NAME:
            digest = hashlib.blake2b(f"{document.lang} {document.id} {len(taken)}".encode(), digest_size=6).hexdigest()
            stem = f"{stem[:40]}-{digest}"
            losses["ids that are too long or alike for file names (a suffix was added)"] += 1
        taken.add(stem.lower())
        guard = "\ufeff" if document.text.startswith("\ufeff") else ""  # reading drops one BOM
        (out / f"{stem}.txt").write_bytes((guard + document.text).encode())
        if document.triggers is None:
            continue
        lines = [line for number, trigger in enumerate(document.triggers, 1) for line in _lines(number, trigger)]
        (out / f"{stem}.ann").write_bytes("".join(lines).encode())
        kinds.update(_name(trigger.type) for trigger in document.triggers)
        realis.update(_name(trigger.realis) for trigger in document.triggers if trigger.realis)
        losses["spellings of realis"] += sum(_name(t.realis) != t.realis for t in document.triggers if t.realis)
    attributes = [f"Realis\tArg:<EVENT>, Value:{'|'.join(sorted(realis))}"] if realis else []
    sections = ["[entities]", "[relations]", "[events]", *sorted(kinds), "[attributes]", *attributes, ""]
    (out / "annotation.conf").write_bytes("\n".join(sections).encode())


def _lines(number: int, trigger: Trigger) -> Iterator[str]:
    name, spans = _name(trigger.type), ";".join(f"{start} {end}" for start, end in trigger.spans)
    yield f"T{number}\t{name} {spans}\t{_one_line(trigger.text)}\nE{number}\t{name}:T{number}\n"
    if trigger.realis:
        yield f"A{number}\tRealis E{number} {_name(trigger.realis)}\n"
    if name != trigger.type or trigger.score is not None:
        note = {"type": trigger.type} | ({} if trigger.score is None else {"score": float(trigger.score)})
        yield f"#{number}\tAnnotatorNotes E{number}\t{orjson.dumps(note).decode()}\n"


def _file_stem(key: str) -> str:
    """An id as a file name on any system: percent-encoded wherever a character could mean something."""

    def encoded(text: str) -> str:
        return "".join(f"%{byte:02X}" for byte in text.encode())

    stem = re.sub(r"^[.-]|[^\w.-]|\.\Z", lambda match: encoded(match[0]), key)
    return encoded(stem[0]) + stem[1:] if _DEVICE.fullmatch(stem) or PAPERWORK.fullmatch(f"{stem}.txt") else stem
