"""Documents go to a model as batches of normalised passages, and its triggers come back into the unchanged texts."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from polyevent.compute.allocator import reuse_freed_memory
from polyevent.compute.batches import batch_documents
from polyevent.document import Argument, Document, Span, Trigger
from polyevent.text.language_choice import ChosenLanguage, LanguageChooser
from polyevent.text.lines import PARAGRAPH_BREAK
from polyevent.text.normalising import cleaned, normalised, original_spans
from polyevent.text.rewritten import Rewritten
from polyevent.text.segment import PASSAGE, passage_spans
from polyevent.text.surrogates import encodable

CLEANED_CHARACTERS = 100_000  # that are cleaned and identified at once
BATCH_DOCUMENTS = 1024

Label = TypeVar("Label", Trigger, Argument)


class PassageStream:
    """For one call of `tag`. The model may read `batches` ahead of the results that it hands to `gather`."""

    def __init__(self, chooser: LanguageChooser, normalises: bool, trust_lang: bool) -> None:
        reuse_freed_memory()
        self._chooser, self._normalises, self._trust_lang = chooser, normalises, trust_lang
        # For each passage: its document and language, the text that it was cut from, its start, whether it is the last.
        self._waiting: deque[tuple[Document, ChosenLanguage, Rewritten, int, bool]] = deque()

    def batches(self, documents: Iterable[Document], characters: int) -> Iterator[list[Document]]:
        return batch_documents(self._passages(documents), BATCH_DOCUMENTS, characters)

    def gather(
        self, results: Iterable[list[list[Trigger]]]
    ) -> Iterator[tuple[Document, ChosenLanguage, list[Trigger] | None]]:
        """Each document with its language, and the triggers of all its passages."""
        triggers: list[Trigger] = []
        for found in itertools.chain.from_iterable(results):
            document, language, seen, offset, is_last = self._waiting.popleft()
            triggers += self._restored(found, document, seen, offset)
            if is_last:
                yield document, language, self._finished(document, triggers)
                triggers = []

    def report(self, warn: bool) -> None:
        """Called after the last document."""

    def _given(self, document: Document, seen: Rewritten, spans: list[Span]) -> Iterator[tuple[Trigger, ...] | None]:
        """The triggers that go to the model with each passage."""
        return itertools.repeat(None, len(spans))

    def _restored(self, found: list[Trigger], document: Document, seen: Rewritten, offset: int) -> list[Trigger]:
        if not (found and (offset or seen.text is not document.text)):
            return found
        return [
            moved
            for trigger in found
            for moved in _in_original(
                with_original_arguments(trigger, seen, offset, document.text), seen, offset, document.text
            )
        ]

    def _finished(self, document: Document, triggers: list[Trigger]) -> list[Trigger] | None:
        return triggers

    def _passages(self, documents: Iterable[Document]) -> Iterator[Document]:
        for batch in batch_documents(documents, BATCH_DOCUMENTS, CLEANED_CHARACTERS):
            texts = [cleaned(d.text) if self._may_rewrite(d) else Rewritten(d.text) for d in batch]
            languages = self._chooser.choose([text.text for text in texts], [d.lang for d in batch], self._trust_lang)
            for document, text, language in zip(batch, texts, languages, strict=True):
                lang, trees = language.served or self._chooser.default, document.sentences
                if not language.served:  # an empty passage keeps its place
                    text, trees = Rewritten(""), None
                elif self._may_rewrite(document):
                    text = normalised(text, lang)
                spans = [(0, len(text.text))] if trees else _paragraph_spans(text.text, lang)
                given = self._given(document, text, spans)
                for number, ((start, end), triggers) in enumerate(zip(spans, given, strict=True), 1):
                    self._waiting.append((document, language, text, start, number == len(spans)))
                    yield Document(document.id, text.text[start:end], lang, triggers, trees)

    def _may_rewrite(self, document: Document) -> bool:
        return self._normalises and not document.sentences  # trees point into the text as it is


def with_original_arguments(trigger: Trigger, seen: Rewritten, offset: int, original: str) -> Trigger:
    if not trigger.arguments:
        return trigger
    moved = (_in_original(argument, seen, offset, original) for argument in trigger.arguments)
    return replace(trigger, arguments=tuple(itertools.chain.from_iterable(moved)))


def _in_original(label: Label, seen: Rewritten, offset: int, original: str) -> list[Label]:
    """Of a label in the passage that begins at `offset`."""
    spans = original_spans(seen, label.start + offset, label.end + offset, original)
    return [replace(label, start=start, end=end, text=original[start:end]) for start, end in spans]


def _paragraph_spans(text: str, lang: str) -> list[Span]:
    """Paragraphs, so that none affects another. A long one is cut, so that it needs no more memory than a short one."""
    if len(text) <= PASSAGE and PARAGRAPH_BREAK not in text:
        return [(0, len(text))]
    return list(passage_spans(encodable(text), lang, PASSAGE)) or [(0, 0)]
