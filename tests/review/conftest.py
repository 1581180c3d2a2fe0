import re

import pytest

import polyevent
from polyevent import Trigger
from polyevent.detectors.card import FastCard
from polyevent.detectors.tagger import Tagger

WORDS = {
    "died": ("Life:Die", 0.99),
    "perished": ("Life:Die", 0.52),
    "expired": ("Life:Die", 0.58),
    "faded": ("Life:Die", 0.4),
    "wed": ("Life:Marry", 0.58),
}


class Keywords(Tagger):
    """Scores the words of `WORDS`, and notes which passages it read."""

    def __init__(self, method):
        language = {"parser": "none", "threshold": 0.5}
        sizes = {"bits": 1, "width": 1, "reach": 0, "hidden": 1, "several_types": False}
        types, languages = ["Life:Die", "Life:Marry", "R&D <new>"], {"en": language, "es": language}
        super().__init__(
            FastCard(method=method, source="en", targets=["es"], types=types, languages=languages, **sizes)
        )
        self.read = set()

    def tag(self, texts, lang=None, **options):
        return super().tag(texts, lang, **options | {"trust_lang": True})

    def find(self, passages, lang):
        self.read.update(passage.id for passage in passages)
        return [
            [
                Trigger(*word.span(), word[0], *WORDS[word[0]])
                for word in re.finditer(r"\w+", passage.text)
                if word[0] in WORDS and WORDS[word[0]][1] >= (self.threshold or 0.5)
            ]
            for passage in passages
        ]


@pytest.fixture
def keywords():
    return Keywords


@pytest.fixture
def model(monkeypatch, tmp_path):
    """Also what the commands load. They run in an empty folder."""
    model = Keywords("fast")
    monkeypatch.setattr(polyevent, "load", lambda *folder, **options: model)
    monkeypatch.chdir(tmp_path)
    return model
