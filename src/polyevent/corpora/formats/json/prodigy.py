"""Prodigy's `db-out` export of spans. Only an accepted task is labelled."""

from collections.abc import Iterator

from polyevent.corpora.formats.json.objects import Object, convert_objects
from polyevent.corpora.formats.json.spans import span_marks
from polyevent.corpora.native import find_columns, no_column, record_of
from polyevent.corpora.records import Reading, Record, no_annotator
from polyevent.corpora.sources import Source

_TASK_KEYS = ("spans", "tokens", "relations", "triggers")


def read(source: Source, reading: Reading) -> Iterator[Record]:
    wanted, annotators = reading.options.annotator, set()
    for record in convert_objects(source, "Prodigy", lambda place, task: _record(place, task, reading), reading):
        annotator = str(record.fields.get("_annotator_id") or record.fields.get("_session_id"))
        annotators.add(annotator)
        if wanted and wanted != annotator:
            reading.skipped["tasks of other annotators"] += 1
        else:
            yield record
    if wanted and wanted not in annotators and len(reading.sources) == 1:
        raise no_annotator(source, wanted, annotators)


def _record(place: str, task: Object, reading: Reading) -> Record:
    options = reading.options
    spans, answer = task.get(options.label_column or "spans"), str(task.get("answer") or "").strip().lower()
    if spans is None and options.labels and task.get("spans"):
        raise no_column("label", options.label_column, list(task), place)
    # These mark a question about the whole text, whose answer says nothing of spans.
    is_classified = not task.keys().isdisjoint(("label", "options", "accept"))
    for key in (*_TASK_KEYS, options.label_column or ""):
        task.pop(key, None)
    record = record_of(place, task, reading, find_columns(task, options, place))
    record.trim = True
    if not options.labels:
        return record
    if answer not in ("accept", ""):
        reading.skipped["labels of rejected or ignored tasks"] += 1
    elif spans or (answer and not is_classified):
        # The review recipes answer each span too.
        kept = [span for span in spans or () if not isinstance(span, dict) or span.get("answer", "accept") == "accept"]
        record.marks = span_marks(kept)
    else:
        reading.skipped["labels of tasks that did not ask for spans"] += 1
    return record
