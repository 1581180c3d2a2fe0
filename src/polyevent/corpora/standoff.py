"""Documents from a file that holds offsets but no text. They can be scored, and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from polyevent.corpora.offsets import Spans, covered
from polyevent.corpora.records import Mark
from polyevent.document import Document, Trigger


@dataclass(slots=True)
class Standoff(Document):
    """Its triggers are as the file lists them: in order, and with repeats."""

    has_text: bool = False  # if not, `text` is empty
    in_tokens: bool = False  # the offsets are token numbers: t3 is the span 3-4


def merge_spans(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """The same characters or tokens, as the fewest spans, in order."""
    result: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(result[-1][1], end))
        else:
            result.append((start, end))
    return result


def with_spans(trigger: Trigger, spans: Spans) -> Trigger:
    return replace(trigger, start=spans[0][0], end=spans[-1][1], fragments=tuple(spans) if len(spans) > 1 else ())


def as_mark(trigger: Trigger, text: str, place: str) -> Mark:
    """The trigger, ready to be checked against `text`. Its words may be quoted in any order."""
    found = covered(text, trigger.spans)
    reordered = found == found.strip() and sorted(found.split()) == sorted(trigger.text.split())
    quoted = found if reordered else trigger.text or None
    return Mark(
        trigger.start, trigger.end, quoted, trigger.type, trigger.score, trigger.fragments, trigger.realis, place
    )
