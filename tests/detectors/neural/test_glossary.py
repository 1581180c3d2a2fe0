import json
import zlib

import numpy as np
import pytest

import polyevent
from polyevent import PolyeventError
from polyevent.corpora.supervision import FULL, Supervision
from polyevent.detectors.decoding import Probabilities
from polyevent.detectors.examples import NO_EVENT, Example, Label
from polyevent.detectors.neural.glossary import Glossary
from polyevent.detectors.neural.trigger_rates import TriggerRates, glossary_table, glossary_weight
from polyevent.io.tables import write_table
from polyevent.lexicon.familiarity import familiarity
from polyevent.lexicon.vectors.privacy import common_words

TYPES = ["Life:Die", "Conflict:Attack"]
DICTIONARY = {"die": ["kufariki"], "bomb": ["piga bomu"], "sleep": ["kulala"], "soldier": ["askari"]}


def sentence(text, lang="en", supervision=FULL, **triggers):
    labels = [Label((triggers[word],)) if word in triggers else NO_EVENT for word in text.split()]
    return Example(lang, text.split(), [], labels, supervision=supervision)


@pytest.fixture
def glossary(tmp_path):
    examples = [sentence("soldiers died", died=TYPES[0]), sentence("they bombed and slept", bombed=TYPES[1])] * 30
    write_table(glossary_table(DICTIONARY, TriggerRates(examples, "en", TYPES)), tmp_path / "sw.parquet")
    return Glossary(tmp_path / "sw.parquet", "sw", "en")


def test_inflected_forms_and_phrases_are_glossed_and_other_words_stay(glossary):
    (gloss,) = glossary.read([sentence("Askari wakufariki baada ya piga bomu , 12", "sw")])
    assert gloss.example.words == ["soldier", "die", "baada", "ya", "bomb", ",", "12"]
    assert gloss.origins == [0, 1, 2, 3, 4, 6, 7]


def test_a_match_gives_its_translations_trigger_rate(glossary):
    (gloss,) = glossary.read([sentence("askari wakufariki kulala piga bomu karibu", "sw")])
    assert (gloss.events > 0.5).nonzero()[0].tolist() == [1, 3]
    assert gloss.events[[1, 3]].argmax(axis=1).tolist() == [0, 1]
    assert gloss.events[[0, 2, 4, 5]].max() < 0.05


def test_a_name_that_resembles_an_entry_is_no_trigger(glossary):
    (gloss,) = glossary.read([sentence("askari Wakufariki", "sw")])
    assert (gloss.example.words, gloss.events.max()) == (["soldier", "Wakufariki"], 0)


def test_the_detectors_findings_in_the_gloss_go_back_to_the_original_word(glossary):
    (gloss,) = glossary.read([sentence("piga bomu karibu", "sw")])
    nothing = Probabilities(np.array([[1.0, 0, 0]] * 3), np.zeros(3))
    in_gloss = Probabilities(np.array([[1.0, 0, 0], [0, 1.0, 0]]), np.zeros(2))
    combined = gloss.combined(nothing, in_gloss, 1).types
    assert combined[1:].tolist() == [[1, 0, 0], [0.6, 0.4, 0]]
    assert combined[0].argmax() == 2


def test_a_rate_counts_only_the_corpora_that_cover_the_type():
    deaths_only = Supervision(covers=("Life:Die",))
    examples = [sentence("bombed", bombed=TYPES[1])] * 50 + [sentence("bombed", supervision=deaths_only)] * 500
    assert TriggerRates(examples, "en", TYPES).of("bombs").tolist() == pytest.approx([0, 1], abs=0.05)


@pytest.mark.parametrize("size", [20, 1000])
@pytest.mark.parametrize(("ending", "weight"), [("-known", 0), ("-unseen", 1)])
def test_the_weight_follows_how_well_the_encoder_knows_the_language(size, ending, weight):
    def embed(words):
        seeds = [zlib.crc32(word.removesuffix("-known").encode()) for word in words]
        return np.array([np.random.default_rng(seed).normal(size=32) for seed in seeds], dtype=np.float32)

    dictionary = {word: [word + ending] for word in common_words("en")[500 : 500 + size]}
    assert glossary_weight(familiarity(dictionary, "en", embed)) == weight


def test_a_small_glossary_lets_a_model_tag_words_that_its_encoder_cannot_spell(toy, tiny_encoder):
    vectors = f"embed.vectors={{default: {{from: encoder, name: {tiny_encoder}}}}}"
    settings = [
        "targets=[ka]",
        "ingest.corpora={en: {train: data/raw/en}}",
        "align.dictionaries={en-ka: data/raw/ka.tsv}",
    ]
    workspace = toy("method=encoder", f"train.encoder.name={tiny_encoder}", vectors, *settings)
    workspace.raw("ka.tsv").write_text("died\tგარდაიცვალა\nmarried\tდაქორწინდა\nslept\tეძინა\n", encoding="utf-8")
    model = workspace.run().model
    assert json.loads((model / "card.json").read_text(encoding="utf-8"))["glossaries"] == {"ka": 1}
    # The toy encoder guesses at words that it cannot spell. Without the glossary's support, a guess stays under 0.85.
    tagged = polyevent.load(model, threshold=0.85).tag(["José გარდაიცვალნენ.", "José დაქორწინდა.", "José ეძინა."], "ka")
    assert [[trigger.type for trigger in d.triggers] for d in tagged] == [["Life:Die"], ["Life:Marry"], []]

    (model / "glossaries" / "ka.parquet").unlink()
    with pytest.raises(PolyeventError, match=r"ka\.parquet"):
        list(polyevent.load(model).tag("José ეძინა.", "ka"))
