"""Tagging that keeps the input's triggers, and gives them the model's arguments and attributes."""

import logging
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from polyevent.corpora.schemas import Spellings
from polyevent.detectors.passage_stream import PassageStream, with_original_arguments
from polyevent.document import Document, Span, Trigger
from polyevent.errors import PolyeventError
from polyevent.text.language_choice import LanguageChooser
from polyevent.text.rewritten import Rewritten

log = logging.getLogger(__name__)


class KeptTriggers(PassageStream):
    """Each passage carries its triggers, with the model's types. The model gives back one trigger for each."""

    def __init__(
        self,
        chooser: LanguageChooser,
        normalises: bool,
        trust_lang: bool,
        types: Sequence[str],
        has_roles: bool,
        attributes: Collection[str],
    ) -> None:
        super().__init__(chooser, normalises, trust_lang)
        self._types, self._has_roles, self._attributes = Spellings(types), has_roles, attributes
        self._numbers: deque[list[int]] = deque()  # for each passage, its triggers' places among the document's
        self._described: dict[int, Trigger] = {}
        self._unknown_types: Counter[str] = Counter()
        self._documents: Counter[bool] = Counter()  # by whether they are labelled

    def _given(self, document: Document, seen: Rewritten, spans: list[Span]) -> Iterator[tuple[Trigger, ...] | None]:
        forward, starts = seen.inverse(document.text), [start for start, _ in spans]
        passages: list[dict[int, Trigger]] = [{} for _ in spans]
        for number, trigger in enumerate(document.triggers or ()):
            start, end = forward.original_span(*trigger.spans[0])
            if name := self._types.find(trigger.type):
                passage = max(bisect_right(starts, start) - 1, 0)
                passages[passage][number] = Trigger(start - starts[passage], end - starts[passage], "", name)
            else:
                self._unknown_types[trigger.type] += 1
        for triggers in passages:
            self._numbers.append(list(triggers))
            yield tuple(triggers.values())

    def _restored(self, found: list[Trigger], document: Document, seen: Rewritten, offset: int) -> list[Trigger]:
        described = (with_original_arguments(trigger, seen, offset, document.text) for trigger in found)
        self._described.update(zip(self._numbers.popleft(), described, strict=True))
        return []

    def _finished(self, document: Document, triggers: list[Trigger]) -> list[Trigger] | None:
        described, self._described = self._described, {}
        self._documents[document.triggers is not None] += 1
        if document.triggers is None:
            return None
        return [self._merged(trigger, described.get(number)) for number, trigger in enumerate(document.triggers)]

    def _merged(self, given: Trigger, described: Trigger | None) -> Trigger:
        """What the model predicts is always the model's, so that the output can be scored against the input."""
        attributes = {name: value for name, value in given.all_attributes.items() if name not in self._attributes}
        attributes |= described.all_attributes if described else {}
        arguments = (described.arguments if described else None) if self._has_roles else given.arguments
        return replace(given, realis=attributes.pop("realis", None), arguments=arguments, attributes=attributes or None)

    def report(self, warn: bool) -> None:
        if self._documents[False] and not self._documents[True]:
            raise PolyeventError(
                "There are no triggers to keep: the input is not labelled. "
                "Give documents with triggers, or leave out --keep-triggers (keep_triggers=True)."
            )
        if warn and self._documents[False]:
            log.warning(
                "Records that are not labelled, so have no triggers to keep: %s.", f"{self._documents[False]:,}"
            )
        if warn and self._unknown_types:
            log.warning(
                "Triggers left without the model's arguments and attributes, since it lacks their type: %s (%s).",
                f"{self._unknown_types.total():,}",
                ", ".join(f"{name} {count:,}" for name, count in self._unknown_types.most_common(10)),
            )
