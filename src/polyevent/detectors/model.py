"""A trained detector that tags raw text."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from polyevent.corpora import with_set_aside
from polyevent.detectors.card import Card
from polyevent.detectors.decoding import Decoder
from polyevent.detectors.examples import Divider, examples_of
from polyevent.detectors.network import Detector
from polyevent.document import Document, Sentence, Trigger
from polyevent.errors import PolyeventError
from polyevent.languages import base_language
from polyevent.parsing import Parser

BATCH_CHARACTERS = 100_000
BATCH_DOCUMENTS = 512


class Model:
    """Safe to call from several threads."""

    def __init__(self, card: Card, detector: Detector, load_parser: Callable[[str], Parser]) -> None:
        self.card, self.detector = card, detector
        self.parser = functools.cache(load_parser)
        self.dividers = {lang: Divider(own.pieces, own.whole) for lang, own in card.languages.items()}

    @property
    def languages(self) -> list[str]:
        return list(self.card.languages)

    @property
    def types(self) -> list[str]:
        return list(self.card.types)

    def decoder(self, lang: str) -> Decoder:
        return Decoder(self.card.types, self.card.languages[lang].threshold, self.card.several_types)

    def tag(self, texts: Iterable[str | Document], lang: str | None = None) -> Iterator[Document]:
        """A tagged document for each text, lazily and in order. A document's own language wins over `lang`."""
        if lang is not None:
            self._served(lang, "lang")
        batches = _batches([texts] if isinstance(texts, str | Document) else texts, lang or self._only_target())
        return itertools.chain.from_iterable(map(self._tag_batch, batches))

    def tag_parsed(
        self, documents: Sequence[Document], parses: Sequence[Sequence[Sentence]], lang: str
    ) -> list[Document]:
        groups = [
            examples_of(replace(document, triggers=None), sentences, lang, self.dividers[lang])
            for document, sentences in zip(documents, parses, strict=True)
        ]
        found = iter(self.detector.predict([example for group in groups for example in group]))
        decoder, tagged = self.decoder(lang), []
        for document, group in zip(documents, groups, strict=True):
            triggers: list[Trigger] = []
            for example in group:
                triggers += decoder.triggers(document.text, example, next(found))
            tagged.append(with_set_aside(replace(document, triggers=tuple(triggers)), ()))
        return tagged

    def _tag_batch(self, documents: list[Document]) -> list[Document]:
        served = [self._served(document.lang, f"document {document.id!r}") for document in documents]
        tagged = {}
        for lang in dict.fromkeys(served):
            own = [document for document, its in zip(documents, served, strict=True) if its == lang]
            tagged[lang] = iter(self.tag_parsed(own, self.parser(lang).parse(own), lang))
        return [next(tagged[lang]) for lang in served]

    def _only_target(self) -> str | None:
        return self.card.targets[0] if len(self.card.targets) == 1 else None

    def _served(self, lang: str | None, place: str) -> str:
        """The model's language for a code such as `ES` or `es-MX`."""
        choices = ", ".join(self.languages)
        if not lang:
            raise PolyeventError(
                f"{place} states no language, and the model has several. Give --lang or lang=: {choices}."
            )
        code = lang.strip().lower().replace("_", "-")
        related = (own for own in self.languages if base_language(own) == base_language(code))
        if served := code if code in self.card.languages else next(related, None):
            return served
        raise PolyeventError(
            f"{place} is {lang!r}, but the model knows only {choices}. Add it to targets and train again."
        )


def _batches(texts: Iterable[str | Document], lang: str | None) -> Iterator[list[Document]]:
    batch, size = [], 0
    for number, text in enumerate(texts):
        if not isinstance(text, str | Document):
            raise PolyeventError(
                f"text {number} is {text!r:.60}, not a string or a Document. Give '' for a missing one."
            )
        document = Document(str(number), text) if isinstance(text, str) else text
        batch.append(document if document.lang else replace(document, lang=lang))
        size += len(document.text)
        if size >= BATCH_CHARACTERS or len(batch) == BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
