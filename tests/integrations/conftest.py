import re

import pytest

from polyevent import Argument, Trigger
from polyevent.detectors.card import Card
from polyevent.detectors.tagger import Tagger


class DeathTagger(Tagger):
    """Finds "died" and 死 even inside words. Each has the first two characters of its text as its victim."""

    def __init__(self):
        super().__init__(Card(method="fast", source="en", targets=["zh"], types=["Die"]))
        self.batch_sizes = []

    @property
    def roles(self):
        return ["Victim"]

    @property
    def attributes(self):
        return {"realis": ["actual"], "polarity": ["POS"]}

    def find(self, passages, lang):
        self.batch_sizes.append(len(passages))
        return [
            [
                Trigger(*found.span(), found[0], "Die", 0.9, (), "actual", victims, {"polarity": "POS"})
                for victims in [(Argument(0, 2, passage.text[:2], "Victim", 0.5),)]
                for found in re.finditer("died|死", passage.text)
            ]
            for passage in passages
        ]


@pytest.fixture
def model():
    return DeathTagger()
