"""A trained network that tags raw text."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace

from polyevent.detectors.card import NetworkCard
from polyevent.detectors.decoding import Probabilities
from polyevent.detectors.examples import Divider, Example, examples_of
from polyevent.detectors.neural.glossary import Gloss, Glossary
from polyevent.detectors.neural.network import Detector
from polyevent.detectors.tagger import Found, Tagger
from polyevent.document import Document, Sentence
from polyevent.parsing import Parser


class NeuralModel(Tagger):
    card: NetworkCard

    def __init__(self, card: NetworkCard, detector: Detector, load_parser: Callable[[str], Parser]) -> None:
        super().__init__(card)
        self.detector, self.parser = detector, functools.cache(load_parser)
        self.dividers = card.dividers()
        self.glossaries: dict[str, Callable[[], Glossary]] = {}  # by language; each is read when it is first needed

    def find(self, passages: Sequence[Document], lang: str) -> Found:
        return self.find_parsed(passages, self.parser(lang).parse(passages), lang)

    def find_parsed(self, documents: Sequence[Document], parses: Sequence[Sequence[Sentence]], lang: str) -> Found:
        groups = [
            examples_of(replace(document, triggers=None), sentences, lang, self.dividers.get(lang) or Divider((), ()))
            for document, sentences in zip(documents, parses, strict=True)
        ]
        decoder = self.card.decoder(lang, self.threshold)
        lowest = min(decoder.threshold, *(language.threshold for language in self.card.languages.values()))
        found = iter(self._predict([example for group in groups for example in group], lang, lowest))
        return [
            [trigger for example in group for trigger in decoder.triggers(document.text, example, next(found))]
            for document, group in zip(documents, groups, strict=True)
        ]

    def _predict(self, examples: list[Example], lang: str, threshold: float) -> list[Probabilities]:
        direct = self.detector.predict(examples, threshold)
        if lang not in self.glossaries:
            return direct
        glosses = self.glossaries[lang]().read(examples)
        glossed = self.detector.predict([gloss.example for gloss in glosses], threshold)
        return list(map(Gloss.combined, glosses, direct, glossed, itertools.repeat(self.card.glossaries[lang])))
