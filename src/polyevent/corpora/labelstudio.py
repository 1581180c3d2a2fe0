"""Label Studio's JSON and JSON-MIN exports. Predictions and drafts are not labels."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from polyevent.corpora.json_records import Object, expecting, objects
from polyevent.corpora.native import find_columns, record_of
from polyevent.corpora.records import Mark, Reading, Record, shown
from polyevent.corpora.sources import Source
from polyevent.errors import PolyeventError

_BOOKKEEPING = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}


def read(source: Source, reading: Reading) -> Iterator[Record]:
    options = reading.options
    annotators: set[str] = set()
    for place, task in _tasks(source):
        with expecting("Label Studio", place):
            data = dict(task["data"])
            data.pop("triggers", None)  # imported from `polyevent tag`, so predictions
            strings = [key for key, value in data.items() if isinstance(value, str)]
            if len(strings) == 1 and not options.text_column:
                data["text"] = data.pop(strings[0])
            record = record_of(place, data, reading, find_columns(data, options, place))
            record.id, record.trim = task.get("id") if record.id is None else record.id, True
            if options.labels:
                annotations = task.get("annotations") or task.get("completions") or []
                annotators.update(name for each in annotations for name in _names(each))
                reading.skipped["predictions"] += len(task.get("predictions") or ())
                record.marks = _agreed(annotations, record, reading)
        yield record
    if options.annotator and annotators and options.annotator.lower() not in annotators and len(reading.sources) == 1:
        raise PolyeventError(
            f"{source.name}: nothing is by annotator {shown(options.annotator)}. "
            f"Choose from {shown(sorted(annotators))}."
        )


def _tasks(source: Source) -> Iterator[tuple[str, Object]]:
    """Tasks in the full layout. JSON-MIN has a flat row for each annotation."""
    for _, group in groupby(objects(source), key=lambda pair: pair[1].get("id", pair[0])):
        placed = list(group)
        place, first = placed[0]
        if isinstance(first.get("data"), dict):
            yield from placed
            continue
        data = {key: value for key, value in first.items() if key not in _BOOKKEEPING and not is_spans(value)}
        annotations = [
            {
                "completed_by": row.get("annotator"),
                "updated_at": row.get("updated_at"),
                "result": [{"value": span} for value in row.values() if is_spans(value) for span in value],
            }
            for _, row in placed
            if row.get("annotation_id") or any(map(is_spans, row.values()))
        ]
        yield place, {"id": first.get("id"), "data": data, "annotations": annotations}


def is_spans(value: Any) -> bool:
    return isinstance(value, list) and any(
        isinstance(span, dict) and {"start", "labels"} <= set(span) for span in value
    )


def _names(annotation: Object) -> list[str]:
    """What an annotator may be called: a user's number, and in some exports an address."""
    user = annotation.get("completed_by")
    names = [user.get("id"), user.get("email")] if isinstance(user, dict) else [user]
    return [str(name).lower() for name in names if name is not None]


def _agreed(annotations: list[Object], record: Record, reading: Reading) -> list[Mark] | None:
    done = [each for each in annotations if not (each.get("was_cancelled") or each.get("skipped"))]
    wanted = reading.options.annotator
    if wanted:
        chosen = [each for each in done if wanted.lower() in _names(each)]
    else:
        chosen = [each for each in done if each.get("ground_truth")] or done
    by_time = sorted(chosen, key=lambda each: str(each.get("updated_at") or ""))
    latest = {(_names(each) or [f"unnamed {index}"])[-1]: each for index, each in enumerate(by_time, 1)}
    reading.skipped["annotations other than the chosen one"] += len(done) - bool(latest)
    if not latest:
        reading.skipped[f"labels of {'cancelled' if annotations and not done else 'unannotated'} tasks"] += 1
        return None
    versions = [_marks(each, record, reading) for each in latest.values()]
    if len({frozenset((mark.start, mark.end, mark.type) for mark in marks) for marks in versions}) > 1:
        raise PolyeventError(
            f"{record.place}: annotators {shown(list(latest))} disagree on task {shown(record.id)}. "
            "Choose one with --annotator, or mark one annotation as ground truth."
        )
    return versions[0]


def _marks(annotation: Object, record: Record, reading: Reading) -> list[Mark]:
    marks = []
    for result in annotation["result"]:
        value = result.get("value") or {}
        if "hypertextlabels" in value or "paragraphlabels" in value:
            raise ValueError("its spans are in HTML or paragraphs, not in a Text tag")
        if "labels" not in value:
            reading.skipped["results that are not labelled spans"] += 1
            continue
        quoted = value.get("text")
        if quoted and "\\n" in quoted and quoted not in record.text:  # the editor spells out line ends
            quoted = quoted.replace("\\n", "\n")
        kinds = value["labels"] if isinstance(value["labels"], list) else [value["labels"]]
        marks += [Mark(value["start"], value["end"], quoted, kind) for kind in kinds or [None]]
    return marks
