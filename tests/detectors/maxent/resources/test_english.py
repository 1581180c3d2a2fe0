import importlib.util

import pytest

from polyevent import PolyeventError
from polyevent.detectors.maxent.resources import english
from polyevent.detectors.maxent.resources.databases import WORDNET


def test_nomlex_gives_a_nouns_verb(public_data, monkeypatch):
    monkeypatch.setenv("POLYEVENT_MIRROR", str(public_data))
    verbs = english.nominalised_verbs()
    assert [verbs[noun] for noun in ("abandonment", "abolition", "destruction")] == [
        ["abandon"],
        ["abolish"],
        ["destroy"],
    ]


@pytest.mark.slow
def test_like_words_share_the_start_of_their_brown_path():
    paths = {word: path[0].ljust(10, "0")[:10] for word, path in english.brown_clusters().items()}
    assert paths["Monday"] == paths["Tuesday"]
    assert paths["killed"] == paths["wounded"] == paths["told"] != paths["Monday"]


def test_missing_brown_clusters_are_an_error(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(PolyeventError, match="pip install spacy-lookups-data"):
        english.brown_clusters()


@pytest.mark.slow
@pytest.mark.skipif(not WORDNET.files(), reason="needs WordNet: install Debian's wordnet-base")
def test_wordnet_gives_synonyms_and_hypernyms():
    synonyms, hypernyms = english.wordnet()
    assert synonyms["NOUN dog"] == ["dog", "domestic_dog", "canis_familiaris", "frump"]
    assert {"dog.1", "canine.2", "domestic_animal.1", "carnivore.1"} <= set(hypernyms["NOUN dog"])
    assert "kill.1" in hypernyms["VERB assassinate"]
    assert "galore" in synonyms["ADJ abounding"]  # which the file writes as galore(ip)
