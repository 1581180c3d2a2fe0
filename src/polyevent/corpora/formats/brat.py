"""brat standoff: a `.txt` and an `.ann` for each document, or BioNLP's `.a1` and `.a2` in place of the `.ann`."""

import codecs
import hashlib
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import orjson

from polyevent.corpora.formats.json.objects import loads
from polyevent.corpora.offsets import covered
from polyevent.corpora.records import Mark, Reading, Record, shown
from polyevent.corpora.sources import PAPERWORK, Source
from polyevent.document import Argument, Document, Trigger
from polyevent.errors import PolyeventError

logger = logging.getLogger(__name__)

_ID = re.compile(r"(?:[TERAMN#]\d\S*|[*#])(?=\s)")
_SPAN = re.compile(r"\S+\s+(\S+) +(\d{1,10} +\d{1,10}(?: *; *\d{1,10} +\d{1,10})*)(?:(?:\t| +)(.*))?")
_EVENT = re.compile(r"\S+\s+(\S+):(T[^\s:]*)(\s.*)?")
_ATTRIBUTE = re.compile(r"\S+\s+(\S+)\s+(\S+)(?:\s+(\S.*))?\s*")
# brat numbers a role that is repeated, and ACE's configuration ends each in -Arg. PropBank's Arg0 is a whole name.
_ROLE = re.compile(r"((?i:a|arg)\d|.+?)(?:-Arg)?\d*")
ENTITY = "Argument"  # the type of every argument's span
_NOTE = re.compile(r"\S+\s+AnnotatorNotes (\S+)\t(\{.*\})\s*")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
MAX_NAME = 200  # bytes
UNCHECKED = "Not_checked"  # an entity on the first word of a text whose events are only a model's suggestions
HOW_TO_CHECK = f"When a text is corrected, or right as it is, delete its {UNCHECKED} mark (T0 in its .ann file)."
_UNCHECKED = re.compile(rf"[\ufeff\s]*T\S*\s+{UNCHECKED}\s")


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
    is_unchecked = any(_UNCHECKED.match(line) for _, line in lines)
    lines = [(place, line) for place, line in lines if not _UNCHECKED.match(line)]
    if is_unchecked and not reading.options.suggestions:
        reading.survey(_explain_unchecked)
        reading.skipped[f"suggestions of texts marked {UNCHECKED}"] += 1
    elif files and files[-1].has_suffix(".a1") and not any(_EVENT.match(line) for _, line in lines if line[:1] == "E"):
        reading.skipped["entities of texts with no .a2 file"] += sum(line[:1] == "T" for _, line in lines)
    elif files:
        marks = _marks(files[-1].name, lines, text, _shift(text_file, [line for _, line in lines], text), reading)
    yield Record(source.name, unquote(reading.file_id(source)), text, marks)


def _explain_unchecked(reading: Reading) -> None:
    logger.warning("A text marked %s holds a model's suggestions, and is not labelled. %s", UNCHECKED, HOW_TO_CHECK)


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


def _all_events(reading: Reading) -> Iterator[re.Match[str]]:
    files = (file for source in reading.sources for file in _annotations_of(source))
    return filter(None, (_EVENT.match(line) for file in files for _, line in file.lines() if line.startswith("E")))


def _has_arguments(reading: Reading) -> bool:
    return any(":" in (event[3] or "") for event in _all_events(reading))


def _has_events(reading: Reading) -> bool:
    if any(_all_events(reading)):
        return True
    logger.warning("%s: the corpus has no events (E lines), so every span is a trigger.", reading.sources[0].name)
    return False


def _marks(name: str, lines: list[tuple[str, str]], text: str, shift: int, reading: Reading) -> list[Mark]:
    spans: dict[str, Mark] = {}
    events: list[tuple[str, str, str, str]] = []
    links: dict[str, list[str]] = {}  # the arguments on each event's line, as Role:T1
    attributes: defaultdict[str, dict[str, str]] = defaultdict(dict)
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
            links[place] = (match[3] or "").split()
        elif key[0] in "AM" and _ID.match(line) and (match := _ATTRIBUTE.fullmatch(line)):
            attributes[match[2]]["realis" if match[1].lower() == "realis" else match[1]] = match[3] or "true"
        elif key[0] == "#" and (match := _NOTE.fullmatch(line)):
            notes[match[1]] = match[2]
        elif key[0] in "TE" or not _ID.match(line):
            raise PolyeventError(f'{place}: {shown(line)} is not brat. A span is like "T1\\tDie 3 7\\tdied".')
    if spans and not events and not reading.survey(_has_events):
        events = [(key, mark.type, key, str(mark.place)) for key, mark in spans.items()]
        events = [event for event in events if event[3].startswith(name)]  # not the entities of an .a1
    targets = spans | {key: spans[span] for key, _, span, _ in events if span in spans}  # an event is its trigger
    has_arguments = any(links.values()) or (bool(links) and reading.survey(_has_arguments))
    marks = []
    for key, kind, span, place in events:
        if span not in spans:
            marks.append(Mark.bad(f"{key} refers to {span}, which is missing. Add it.", place))
            continue
        noted = _noted(notes.get(key))
        arguments = [_argument(link, targets, noted, place) for link in links[place]] if has_arguments else None
        stated = attributes[span] | attributes[key]
        mark = spans[span]._replace(type=kind, arguments=arguments, attributes=stated or None)
        # The type and score that `write` noted hold, unless someone has changed the type since.
        if isinstance(original := noted.get("type"), str) and _name(original) == kind:
            mark = mark._replace(type=original, score=noted.get("score"))
        marks.append(mark)
    return marks


def _argument(link: str, targets: dict[str, Mark], noted: dict[str, Any], place: str) -> Mark:
    name, _, target = link.rpartition(":")
    if target not in targets or not name:
        return Mark.bad(f"the argument {shown(link)} is not a role with a span of this file. Correct it.", place)
    note = noted[link] if isinstance(noted.get(link), dict) else {}
    return targets[target]._replace(type=note.get("role") or _role(name), score=note.get("score"))


def _role(name: str) -> str:
    return match[1] if (match := _ROLE.fullmatch(name)) else name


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


def _noted(note: str | None) -> dict[str, Any]:
    try:
        return dict(loads(note)) if note else {}
    except ValueError:  # an annotator's remark
        return {}


def _one_line(text: str) -> str:
    return re.sub(r"[^\S ]", " ", text)


def _name(kind: str) -> str:
    """brat's names have no spaces or colons."""
    return re.sub(r"[^\w-]", "_", kind)


def write(documents: Iterable[Document], out: Path, losses: Counter[str], suggested_types: Sequence[str] = ()) -> None:
    """A model's output is marked `UNCHECKED`. It is known by its scores, the model's name or `suggested_types`."""
    taken: set[str] = set()
    roles = defaultdict[str, set[str]](set, {_name(kind): set() for kind in suggested_types})  # of each type
    has_suggestions, without_events = False, {}
    values: defaultdict[str, set[str]] = defaultdict(set)  # of each attribute
    unlabelled = empty = 0  # events, by their arguments
    for document in documents:
        stem = file_stem(document.id)
        if not stem or stem.lower() in taken or len(stem.encode()) > MAX_NAME:
            digest = hashlib.blake2b(f"{document.lang} {document.id} {len(taken)}".encode(), digest_size=6).hexdigest()
            stem = f"{stem[:40]}-{digest}"
            losses["ids that are too long or alike for file names (a suffix was added)"] += 1
        taken.add(stem.lower())
        guard = "\ufeff" if document.text.startswith("\ufeff") else ""  # reading drops one BOM
        (out / f"{stem}.txt").write_bytes((guard + document.text).encode())
        if document.triggers is None:
            continue
        lines = list(_lines(document.triggers))
        losses["other fields"] -= (is_tagged := "polyevent_model" in document.fields)  # the mark stands for it
        scores = [t.score for t in document.triggers] + [a.score for t in document.triggers for a in t.arguments or ()]
        if suggested_types or is_tagged or any(score is not None for score in scores):
            has_suggestions, lines = True, [_unchecked_line(document.text), *lines]
        elif not lines:
            without_events[stem] = _unchecked_line(document.text)
        (out / f"{stem}.ann").write_bytes("".join(lines).encode())
        for trigger in document.triggers:
            roles[_name(trigger.type)].update(_name(argument.role) for argument in trigger.arguments or ())
            unlabelled, empty = unlabelled + (trigger.arguments is None), empty + (trigger.arguments == ())
            for name, value in trigger.all_attributes.items():
                values[_attribute_name(name)].add(_name(value))
                respelt = (_name(name), _name(value)) != (name, value)
                losses[f"spellings of {'realis' if name == 'realis' else 'attributes'}"] += respelt
    for stem, line in without_events.items() if has_suggestions else ():  # finding nothing is a suggestion too
        (out / f"{stem}.ann").write_bytes(line.encode())
    entities = [ENTITY] if any(roles.values()) else []
    losses["the difference between no arguments and arguments not labelled"] += unlabelled if entities else empty
    entities += [UNCHECKED] if has_suggestions else []
    events = [
        f"{kind}\t{', '.join(f'{role}*:<ENTITY>' for role in sorted(roles[kind]))}".rstrip() for kind in sorted(roles)
    ]
    attributes = [f"{name}\tArg:<EVENT>, Value:{'|'.join(sorted(values[name]))}" for name in sorted(values)]
    sections = ["[entities]", *entities, "[relations]", "[events]", *events, "[attributes]", *attributes, ""]
    (out / "annotation.conf").write_bytes("\n".join(sections).encode())


def _unchecked_line(text: str) -> str:
    start, end = word.span() if (word := re.search(r"\S{1,12}", text)) else (0, 0)
    return f"T0\t{UNCHECKED} {start} {end}\t{text[start:end]}\n"


def _attribute_name(name: str) -> str:
    return "Realis" if name == "realis" else _name(name)


def _span_line(key: str, name: str, span: Trigger | Argument) -> str:
    return f"{key}\t{name} {';'.join(f'{start} {end}' for start, end in span.spans)}\t{_one_line(span.text)}\n"


def _lines(triggers: Sequence[Trigger]) -> Iterator[str]:
    entities: dict[object, str] = {}  # events share the span of an argument
    further_ids = count(len(triggers) + 1)
    for number, trigger in enumerate(triggers, 1):
        name, links, repeats = _name(trigger.type), [], Counter[str]()
        note: dict[str, Any] = {} if trigger.score is None else {"score": float(trigger.score)}
        for argument in trigger.arguments or ():
            if argument.spans not in entities:
                entities[argument.spans] = f"T{next(further_ids)}"
                yield _span_line(entities[argument.spans], ENTITY, argument)
            role = _name(argument.role)
            repeats[role] += 1
            role += str(repeats[role]) if repeats[role] > 1 else ""
            links.append(f"{role}:{entities[argument.spans]}")
            if _role(role) != argument.role or argument.score is not None:
                score = None if argument.score is None else float(argument.score)
                note[links[-1]] = {"role": argument.role, "score": score}
        yield _span_line(f"T{number}", name, trigger)
        yield f"E{number}\t{' '.join([f'{name}:T{number}', *links])}\n"
        for attribute, value in trigger.all_attributes.items():
            key = number if attribute == "realis" else next(further_ids)
            yield f"A{key}\t{_attribute_name(attribute)} E{number} {_name(value)}\n"
        if name != trigger.type or note:
            yield f"#{number}\tAnnotatorNotes E{number}\t{orjson.dumps({'type': trigger.type} | note).decode()}\n"


def file_stem(key: str) -> str:
    """An id as a file name on any system: percent-encoded wherever a character could mean something."""

    def encoded(text: str) -> str:
        return "".join(f"%{byte:02X}" for byte in text.encode())

    stem = re.sub(r"^[.-]|[^\w.-]|\.\Z", lambda match: encoded(match[0]), key)
    return encoded(stem[0]) + stem[1:] if _DEVICE.fullmatch(stem) or PAPERWORK.fullmatch(f"{stem}.txt") else stem
