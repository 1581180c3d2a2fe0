"""A trained network that tags raw text."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

from polyevent.detectors.card import NetworkCard
from polyevent.detectors.decoding import Probabilities
from polyevent.detectors.examples import Divider, Example, events_by_sentence, examples_of
from polyevent.detectors.neural.arguments.describer import Describer
from polyevent.detectors.neural.arguments.inventory import ABSENT
from polyevent.detectors.neural.glossary import Gloss, Glossary
from polyevent.detectors.neural.reading import SentenceDetector
from polyevent.detectors.tagger import Found, Tagger
from polyevent.document import Document, Sentence
from polyevent.parsing import Parser

D = TypeVar("D", bound=SentenceDetector)


class NeuralModel(Tagger, Generic[D]):
    card: NetworkCard
    describer: Describer | None = None  # if it learnt arguments or attributes

    def __init__(self, card: NetworkCard, detector: D, load_parser: Callable[[str], Parser]) -> None:
        super().__init__(card)
        self.detector, self.parser = detector, functools.cache(load_parser)
        self.dividers = card.dividers()
        self.glossaries: dict[str, Callable[[], Glossary]] = {}  # by language; each is read when it is first needed

    @property
    def roles(self) -> list[str]:
        return self.card.role_names

    @property
    def attributes(self) -> dict[str, list[str]]:
        return {name: [value for value in values if value != ABSENT] for name, values in self.card.attributes.items()}

    def find(self, passages: Sequence[Document], lang: str) -> Found:
        return self.find_parsed(passages, self.parser(lang).parse(passages), lang)

    def find_parsed(self, documents: Sequence[Document], parses: Sequence[Sequence[Sentence]], lang: str) -> Found:
        groups = [
            examples_of(replace(document, triggers=None), sentences, lang, self.dividers.get(lang) or Divider((), ()))
            for document, sentences in zip(documents, parses, strict=True)
        ]
        if self.keeps_triggers:
            unread = [[None] * len(group) for group in groups]
            return self._described(documents, groups, unread, [list(d.triggers or ()) for d in documents])
        decoder = self.card.decoder(lang, self.threshold)
        lowest = min(decoder.threshold, *(language.threshold for language in self.card.languages.values()))
        examples = [example for group in groups for example in group]
        readings = self.detector.read(examples, lowest)
        found = iter(self._with_glossary(examples, [reading.probabilities for reading in readings], lang, lowest))
        triggers = [
            [trigger for example in group for trigger in decoder.triggers(document.text, example, next(found))]
            for document, group in zip(documents, groups, strict=True)
        ]
        states = (reading.states for reading in readings)
        return self._described(documents, groups, [[next(states) for _ in group] for group in groups], triggers)

    def _described(
        self, documents: Sequence[Document], groups: list[list[Example]], states: list[list[Any]], found: Found
    ) -> Found:
        """With arguments and attributes. A sentence with a trigger but no states is read now, with no early exit."""
        if not self.describer:
            return found
        unread = [
            (number, sentence)
            for number, triggers in enumerate(found)
            for sentence in events_by_sentence(groups[number], triggers)
            if states[number][sentence] is None
        ]
        readings = self.detector.read([groups[number][sentence] for number, sentence in unread])
        for (number, sentence), reading in zip(unread, readings, strict=True):
            states[number][sentence] = reading.states
        return list(map(self.describer.describe, (document.text for document in documents), groups, states, found))

    def _with_glossary(
        self, examples: list[Example], direct: list[Probabilities], lang: str, threshold: float
    ) -> list[Probabilities]:
        if lang not in self.glossaries:
            return direct
        glosses = self.glossaries[lang]().read(examples)
        glossed = self.detector.predict([gloss.example for gloss in glosses], threshold)
        return list(map(Gloss.combined, glosses, direct, glossed, itertools.repeat(self.card.glossaries[lang])))
