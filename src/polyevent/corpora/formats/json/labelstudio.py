"""Label Studio's JSON and JSON-MIN exports. Predictions and drafts are not labels."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby, islice
from typing import Any
from urllib.parse import unquote

from polyevent.corpora.formats.json.labelstudio_relations import Relations, links
from polyevent.corpora.formats.json.objects import Object, keep_fields, read_objects, wrap_layout_errors
from polyevent.corpora.native import find_columns, record_of
from polyevent.corpora.records import Mark, Reading, Record, fold_name, no_annotator, shown
from polyevent.corpora.sources import Source
from polyevent.errors import PolyeventError

logger = logging.getLogger(__name__)

Placed = Iterable[tuple[str, Object]]

LOOK_AHEAD = 200  # tasks, for a span that tells which of their strings is the text
_BOOKKEEPING = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}
_TYPE_KEYS = ("labels", "taxonomy", "hypertextlabels", "paragraphlabels")
_UPLOAD = re.compile(r"(https?://[^/\s]+)?/?(data/upload/\d+/|upload/\d+/|data/local-files/\?d=)[^\n]+")
_URL = re.compile(r"(https?|s3|gs|azure-blob)://\S+")


def read(source: Source, reading: Reading) -> Iterator[Record]:
    if reading.options.labels:
        reading.survey(_find_relations)
    return from_rows(read_objects(source), source, reading)


def _find_relations(reading: Reading) -> None:
    """A task with no relation is read by what the others have. The real reading reports any fault."""
    relations = reading.survey(_Project).relations
    for source in reading.sources:
        with suppress(PolyeventError, LookupError, TypeError, AttributeError):
            for _, task in read_objects(source) if source.rereadable else ():
                for annotation in _annotations(task):
                    relations.add(annotation["result"])


def from_rows(rows: Placed, source: Source, reading: Reading) -> Iterator[Record]:
    """From tasks, or from the flat rows of JSON-MIN and CSV."""
    project, tasks = reading.survey(_Project), _tasks(rows)
    first_tasks = list(islice(tasks, LOOK_AHEAD))
    for place, task, _ in first_tasks:
        with wrap_layout_errors("Label Studio", place):
            project.find_text_key(task)
    for place, task, task_rows in chain(first_tasks, tasks):
        with wrap_layout_errors("Label Studio", place):
            record = project.record(place, task, source)
        if not reading.options.labels:
            row = task_rows[0] | ({"other_annotations": task_rows[1:]} if task_rows[1:] else {})
            keep_fields(record, record.fields | row)
        yield record
    if source is reading.sources[-1] and reading.options.labels:
        project.finish(source)


def is_flat(keys: Iterable[str]) -> bool:
    """Whether these are the keys of a row of JSON-MIN or CSV."""
    return {"annotator", "annotation_id"}.issubset(keys)


def is_spans(value: Any) -> bool:
    """Whether a value of a flat row is a control's spans."""
    return isinstance(value, list) and any(_is_span(span) and not span.keys().isdisjoint(_TYPE_KEYS) for span in value)


def _is_span(value: Any) -> bool:
    return isinstance(value, dict) and "start" in value and "end" in value


def _tasks(rows: Placed) -> Iterator[tuple[str, Object, list[Object]]]:
    """Tasks in the full layout, with the rows that they came from. JSON-MIN has a flat row for each annotation."""
    for _, group in groupby(rows, key=lambda pair: pair[1].get("id") or pair[0]):
        placed = list(group)
        place, first = placed[0]
        if isinstance(first.get("data"), dict):
            yield from ((place, task, [task]) for place, task in placed)
            continue
        annotations, controls = [], set[str]()
        for _, row in placed:
            results = [
                {"from_name": key, "value": span}
                for key, value in row.items()
                if isinstance(value, list) and key != "triggers"
                for span in value
                # A span without a label has nothing but its place, unlike the spans of imported data.
                if _is_span(span) and (is_spans(value) or span.keys() <= {"start", "end", "text", "choices"})
            ]
            controls.update(result["from_name"] for result in results)
            if results or row.get("annotation_id"):
                annotations.append(
                    {"completed_by": row.get("annotator"), "updated_at": row.get("updated_at"), "result": results}
                )
        data = {key: value for key, value in first.items() if key not in _BOOKKEEPING and key not in controls}
        yield (
            place,
            {"id": first.get("id"), "data": data, "annotations": annotations, "is_flat": True},
            [row for _, row in placed],
        )


def _annotations(task: Object) -> list[Object]:
    return task.get("annotations") or task.get("completions") or []


def _names(annotation: Object) -> list[str]:
    """What an annotator may be called: a user's number, and in some exports an address."""
    user = annotation.get("completed_by")
    names = [user.get("id"), user.get("email")] if isinstance(user, dict) else [user]
    return [str(name).lower() for name in names if name is not None]


def _types(value: Object) -> list[Any]:
    """A path in a taxonomy is one type, such as `Life:Die`."""
    kinds: Any = next((value[key] for key in (*_TYPE_KEYS, "choices") if value.get(key)), [])
    return [":".join(kind) if isinstance(kind, list) else kind for kind in (kinds if type(kinds) is list else [kinds])]


def _target(result: Object, data: Object) -> str | None:
    """The key of the string that a span is in. `to_name` names a tag, which is often but not always that key."""
    value, named = result["value"], result.get("to_name")
    strings = [key for key in data if isinstance(data[key], str)]
    is_placed = type(value["start"]) is type(value["end"]) is int
    matching = [key for key in strings if is_placed and data[key][value["start"] : value["end"]] == value.get("text")]
    if named in (matching or strings):
        return str(named)
    return matching[0] if len(matching) == 1 else None


class _Project:
    """What an export's tasks share: the control that holds the events, and the key of the text."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self._options = reading, reading.options
        self._text_key = self._options.text_column
        self._control = self._options.label_column
        self._annotators: set[str] = set()
        self._unread: set[str] = set()  # the controls whose results were passed over
        self._flat_keys: set[str] = set()  # in a flat row, a choice looks like imported data
        self._has_spans = False
        self.relations = Relations()
        self._types_read: set[str] = set()

    def find_text_key(self, task: Object) -> None:
        for result in (result for annotation in _annotations(task) for result in annotation["result"]):
            if not self._text_key and _is_span(result.get("value")) and not self._is_other_control(result):
                self._text_key = _target(result, task["data"])

    def record(self, place: str, task: Object, source: Source) -> Record:
        data = dict(task["data"])
        data.pop("triggers", None)  # imported from `polyevent tag`, so predictions
        strings = [key for key, value in data.items() if isinstance(value, str)]
        if not self._options.text_column and (self._text_key in strings or len(strings) == 1):
            text_key = str(self._text_key) if self._text_key in strings else strings[0]
            columns = (text_key, *find_columns(["text", *data.keys() - {text_key}], self._options, place)[1:])
        else:
            columns = find_columns(data, self._options, place)
        record = record_of(place, data, self._reading, columns)
        record.id, record.trim = task.get("id") if record.id is None else record.id, True
        self._fetch_text(record, task, source)
        if self._options.labels:
            if task.get("is_flat") and task["annotations"]:
                self._flat_keys.update(record.fields)
            self._reading.skipped["predictions"] += len(task.get("predictions") or ())
            record.marks = self._agreed(task, record, columns[0])
        return record

    def finish(self, source: Source) -> None:
        wanted = self._options.annotator
        if wanted and self._annotators and wanted.lower() not in self._annotators:
            raise no_annotator(source, wanted, self._annotators)
        if doubtful := self._types_read & self.relations.targets - self.relations.sources:
            logger.warning(
                "%s: relations only end at %s, which are read as event types too. If they are not, drop them with "
                "ingest.drop, or give them a control of their own.",
                source.name,
                shown(sorted(doubtful)),
            )
        if self._unread and not self._has_spans:
            if self._options.label_column or self._options.text_column:
                remedy = "Check --label-column and --text-column"
            else:
                remedy = "Mark each trigger's words with a Labels control"
            raise PolyeventError(
                f"{source.name}: no span was read, though it has results of {shown(sorted(self._unread))}. {remedy}."
            )
        if self._flat_keys and not self._has_spans:
            raise PolyeventError(
                f"{source.name}: has no spans, and its labels may be in {shown(sorted(self._flat_keys))}. "
                "Mark each trigger's words with a Labels control, or export as JSON if these texts have no events."
            )

    def _fetch_text(self, record: Record, task: Object, source: Source) -> None:
        """With `valueType="url"`, an export has a file's address in place of its text."""
        address = record.text
        if not isinstance(address, str) or not (_UPLOAD.fullmatch(address) or _URL.fullmatch(address)):
            return
        values = [result.get("value") for annotation in _annotations(task) for result in annotation["result"]]
        has_spans = any(_is_span(value) and str(value.get("text")) not in address for value in values)
        if _UPLOAD.fullmatch(address) or has_spans or (self._options.texts and address.endswith(".txt")):
            name = unquote(address.replace("?d=", "").partition("?")[0]).rpartition("/")[2]
            file = self._reading.companion(source, [name, re.sub("^[0-9a-f]{8}-", "", name)])
            if not file:
                raise PolyeventError(
                    f"{record.place}: the text is the path or URL of an upload, {shown(address)}, not its words. "
                    f"Name the folder that holds {shown(name)} with --texts."
                )
            record.text = file.text()

    def _agreed(self, task: Object, record: Record, text_key: str) -> list[Mark] | None:
        annotations, skipped = _annotations(task), self._reading.skipped
        self._annotators.update(name for each in annotations for name in _names(each))
        done = [each for each in annotations if not (each.get("was_cancelled") or each.get("skipped"))]
        if wanted := self._options.annotator:
            chosen = [each for each in done if wanted.lower() in _names(each)]
        else:
            chosen = [each for each in done if each.get("ground_truth")] or done
        by_time = sorted(chosen, key=lambda each: str(each.get("updated_at") or ""))
        latest = {(_names(each) or [f"unnamed {index}"])[-1]: each for index, each in enumerate(by_time, 1)}
        skipped["annotations other than the chosen one"] += len(done) - bool(latest)
        if not latest:
            skipped[f"labels of {'cancelled' if annotations and not done else 'unannotated'} tasks"] += 1
            return None
        versions = [self._marks(each["result"], task["data"], record, text_key) for each in latest.values()]
        if len({frozenset((mark.start, mark.end, mark.type) for mark in marks) for marks in versions}) > 1:
            raise PolyeventError(
                f"{record.place}: annotators {shown(list(latest))} disagree on task {shown(record.id)}. "
                "Choose one with --annotator, or mark one annotation as ground truth."
            )
        return versions[0]

    def _is_other_control(self, result: Object) -> bool:
        if not (wanted := self._options.label_column):
            return str(result.get("from_name")) in self.relations.argument_controls
        return bool(result.get("from_name") and fold_name(result["from_name"]) != fold_name(wanted))

    def _marks(self, results: list[Object], data: Object, record: Record, text_key: str) -> list[Mark]:
        values = [result["value"] for result in results if _is_span(result.get("value"))]
        labelled = {(value["start"], value["end"]) for value in values if not value.keys().isdisjoint(_TYPE_KEYS)}
        self.relations.add(results)
        arguments, linked = self._arguments(results, data, record, text_key)
        choices = _choices(results)
        marks = []
        for result in results:
            value = result.get("value") or {}
            if result.get("type") == "relation":
                continue
            if not _is_span(value):
                reason = "results that are not labelled spans"
            elif self._is_other_control(result):
                reason = "spans of other controls"
            elif (
                not self._options.label_column
                and value.keys().isdisjoint(_TYPE_KEYS)
                and (value["start"], value["end"]) in labelled
            ):
                reason = "choices and notes on a span"
            elif (target := _target(result, data)) not in (None, text_key):
                if not self._options.text_column:
                    raise PolyeventError(
                        f"{record.place}: spans are in {shown(target)}, but the text is read from {shown(text_key)}. "
                        "Name the text to read with --text-column."
                    )
                reason = "spans in other texts"
            else:
                found = [mark for mark in self._span_marks(result, record) if not self.relations.is_entity(mark.type)]
                key = str(result.get("id"))
                attributes = {name: choice for name, choice in choices[key].items() if name != result.get("from_name")}
                listed = arguments.get(key, []) if self.relations.exist else None
                marks += [mark._replace(arguments=listed, attributes=attributes) for mark in found]
                self._types_read.update(str(mark.type) for mark in found)
                self._reading.skipped["spans of entities"] += not (found or key in linked)
                continue
            is_attribute = _is_span(value) and "choices" in value and "id" in result
            self._reading.skipped[reason] += not (is_attribute or str(result.get("id")) in linked)
            self._unread.add(str(result.get("from_name")))
        return marks

    def _is_trigger(self, region: Object) -> bool:
        if not _is_span(region.get("value")) or self._is_other_control(region):
            return False
        return not all(map(self.relations.is_entity, _types(region["value"])))

    def _arguments(
        self, results: list[Object], data: Object, record: Record, text_key: str
    ) -> tuple[dict[str, list[Mark]], set[str]]:
        """The arguments of each trigger's region, and the ids of the regions that they are."""
        arguments, linked = defaultdict(list), set()
        for source, target, roles in links(results):
            if not self._is_trigger(source):  # people draw the arrow either way
                source, target = target, source
            if not self._is_trigger(source):
                self._reading.skipped["relations without a trigger"] += 1
            elif not _is_span(value := target.get("value", {})) or _target(target, data) not in (None, text_key):
                arguments[str(source.get("id"))].append(Mark.bad("a relation ends at no span of the text. Remove it."))
            else:
                linked.add(str(target.get("id")))
                arguments[str(source.get("id"))] += _value_marks(value, roles or _types(value), record)
        return arguments, linked

    def _span_marks(self, result: Object, record: Record) -> list[Mark]:
        value, control = result["value"], result.get("from_name")
        self._control, self._has_spans = self._control or control, True
        if control and fold_name(control) != fold_name(self._control or ""):
            raise PolyeventError(
                f"{record.place}: the controls {shown([self._control, control])} both have spans. "
                "Name the one with the events with --label-column."
            )
        if not value.keys().isdisjoint(("startOffset", "hypertextlabels", "paragraphlabels")):
            raise PolyeventError(
                f"{record.place}: the span {shown(value.get('text'))} is in HTML or paragraphs (a HyperText or "
                "Paragraphs tag), so its offsets do not count the text. Label plain text in a Text tag."
            )
        return _value_marks(value, _types(value), record)


def _value_marks(value: Any, kinds: list[Any], record: Record) -> list[Mark]:
    quoted = value["text"] if isinstance(value.get("text"), str) else None
    if quoted and "\\n" in quoted and quoted not in record.text:  # the editor spells out line ends
        quoted = quoted.replace("\\n", "\n")
    return [Mark(value["start"], value["end"], quoted, kind) for kind in kinds or [None]]


def _choices(results: list[Object]) -> defaultdict[str, dict[str, str]]:
    """The choices made on each region, by control."""
    choices: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for result in results:
        if "id" in result and _is_span(value := result.get("value", {})) and isinstance(value.get("choices"), list):
            choices[str(result["id"])][str(result.get("from_name"))] = ", ".join(map(str, value["choices"]))
    return choices
