"""From documents to the columns and rows of the table of events."""

import datetime
import logging
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from polyevent.corpora.feed import UNTAGGED
from polyevent.corpora.formats.events.sentences import in_sentences
from polyevent.corpora.formats.tabular.spool import Spool, batches
from polyevent.corpora.native import to_json
from polyevent.corpora.records import shown
from polyevent.corpora.set_aside import FIELD as SET_ASIDE
from polyevent.document import Document

logger = logging.getLogger(__name__)

SEPARATOR = "; "  # between the arguments of one role
LONGEST_FIELD = 2000  # characters. A longer value is an article, which every row would repeat
LARGEST_INTEGER = 10**15  # a spreadsheet rounds a longer number, which is an id, so it becomes text

# The kinds of column, named as Arrow names its types.
TEXT, INTEGER, FLOAT, ZONED_TIME = "string", "int64", "float64", "zoned time"
BEFORE_LABELS = {"document": TEXT, "language": TEXT, "type": TEXT, "trigger": TEXT, "score": FLOAT}
AFTER_LABELS = {"sentence": TEXT, "start": INTEGER, "end": INTEGER, "sentence_start": INTEGER}

Key = tuple[str, str]  # the prefix that a column takes if its name is in use, and that name
Row = dict[Key | str, Any]  # its filled cells


class ModelLabels(NamedTuple):
    """What a model can give. Each gets a column even if no event has it, so that a model's tables can be stacked."""

    attributes: Sequence[str] = ()
    roles: Sequence[str] = ()


class EventTable:
    """The columns depend on every document, so the rows wait in `spool`."""

    def __init__(
        self, documents: Iterable[Document], labels: ModelLabels | None, spool: Spool, losses: Counter[str]
    ) -> None:
        self._spool, self._losses = spool, losses
        self._attributes, self._roles = map(set, labels or ModelLabels())
        self._field_kinds: dict[str, set[str]] = defaultdict(set)
        self._long_fields = Counter[str]()
        for batch in batches(documents):
            spool.add([row for document in batch for row in self._rows(document)])
        for name, count in self._long_fields.items():
            losses[f"the field {shown(name)}, for its values of over {LONGEST_FIELD:,} characters"] = count
            del self._field_kinds[name]
        self._kinds: dict[Key | str, str] = {
            **BEFORE_LABELS,  # type: ignore[dict-item]
            **{("attribute_", name): TEXT for name in sorted(self._attributes)},
            **{("role_", name): TEXT for name in sorted(self._roles)},
            **AFTER_LABELS,  # type: ignore[dict-item]
            **{("input_", name): _shared_kind(kinds) for name, kinds in self._field_kinds.items()},
        }
        self.columns = dict(zip(_distinct_names(self._kinds), self._kinds.values(), strict=True))  # each one's kind
        if not self._roles:
            logger.warning(
                "This model finds no arguments, so the table has no column for who, where or when. "
                "For those, use the accurate model of a workspace whose labels have arguments."
                if labels
                else "No trigger has arguments, so the table has no column for who, where or when."
            )

    def batches(self) -> Iterator[list[list[Any]]]:
        """The rows, each with a value or None for every column."""
        mixed = [("input_", name) for name, kinds in self._field_kinds.items() if len(kinds) > 1]
        mixed = [key for key in mixed if self._kinds[key] == TEXT]
        for rows in filter(None, self._spool):
            for row in rows if mixed else ():
                row.update({key: as_text(row[key]) for key in mixed if key in row})
            yield [list(map(row.get, self._kinds)) for row in rows]

    def _rows(self, document: Document) -> Iterator[Row]:
        shared: Row = {"document": document.id, "language": document.lang}
        if document.triggers is None:  # it has a row, lest it pass for a text without events
            yield shared | self._field_cells(
                document.fields | {UNTAGGED: document.fields.get(UNTAGGED) or "not tagged"}
            )
            return
        shared |= self._field_cells(document.fields)
        for trigger, (start, end) in in_sentences(document, self._losses) if document.triggers else ():
            row = shared | {"type": trigger.type, "trigger": trigger.text, "score": trigger.score}
            row |= {"sentence": document.text[start:end], "start": trigger.start, "end": trigger.end}
            row["sentence_start"] = start
            for name, value in trigger.all_attributes.items():
                self._attributes.add(name)
                row["attribute_", name] = value
            for argument in sorted(trigger.arguments or (), key=lambda argument: argument.start):
                self._roles.add(argument.role)
                key = ("role_", argument.role)
                row[key] = f"{row[key]}{SEPARATOR}{argument.text}" if key in row else argument.text
            yield row

    def _field_cells(self, fields: dict[str, Any]) -> Row:
        cells: Row = {}
        for name, value in fields.items():
            if name == SET_ASIDE:
                continue
            kinds = self._field_kinds[name]
            if value is None or (isinstance(value, float) and math.isnan(value)):
                continue
            kinds.add(kind := _kind(value))
            if kind == TEXT and len(value := as_text(value)) > LONGEST_FIELD and not name.startswith("polyevent_"):
                self._long_fields[name] += 1
            else:
                cells["input_", name] = value
        return cells


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    text = to_json(value).decode()
    return text[1:-1] if text.startswith('"') else text  # a date, say


def _kind(value: Any) -> str:
    match value:
        case bool():
            return "bool"
        case int() if abs(value) < LARGEST_INTEGER:
            return INTEGER
        case float() if math.isfinite(value):
            return FLOAT
        case datetime.datetime():
            return ZONED_TIME if value.tzinfo else "timestamp[us]"
        case datetime.date():
            return "date32"
    return TEXT


def _shared_kind(kinds: set[str]) -> str:
    if len(kinds) == 1:
        return min(kinds)
    return FLOAT if kinds == {INTEGER, FLOAT} else TEXT


def _distinct_names(keys: Iterable[Key | str]) -> Iterator[str]:
    """Distinct in any case, as spreadsheets and databases need: ACE's role Sentence becomes `role_Sentence`."""
    used = {*BEFORE_LABELS, *AFTER_LABELS}
    for key in keys:
        prefix, name = ("", key) if isinstance(key, str) else key
        while prefix and (name.casefold() in used or not name):
            name = prefix + name
        used.add(name.casefold())
        yield name
