"""Learning from corpora that differ in language, in the types that they cover and in weight."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import polyevent
from polyevent import PolyeventError
from polyevent.corpora.supervision import Supervision
from polyevent.detectors.examples import NO_EVENT, Example, Label
from polyevent.detectors.neural.mixture import Mixture
from polyevent.detectors.neural.settings import EncoderSettings
from polyevent.detectors.neural.translated import MIN_TRIGGER_SENTENCES, share_of

DIE = Label(("Life:Die",))


def with_deaths_only(toy, rules):
    """A small corpus with every type, and a large one in which only deaths were labelled, under another name."""
    workspace = toy(f"ingest.corpora.en.train=[data/raw/small.jsonl, {{path: data/raw/large.jsonl, {rules}}}]")
    records = workspace.read("en/a.jsonl")
    workspace.write("small.jsonl", records[::5])
    large = [record for number, record in enumerate(records) if number % 5]
    for record in large:
        record["triggers"] = [t | {"type": "Fatality"} for t in record["triggers"] if t["type"] == "Life:Die"]
    workspace.write("large.jsonl", large)
    return workspace


@pytest.mark.parametrize(
    ("covers", "found"), [("covers: [Die]", ["Life:Die", "Conflict:Attack"]), ("weight: 1", ["Life:Die"])]
)
def test_types_that_a_corpus_does_not_cover_are_not_negatives(toy, covers, found):
    workspace = with_deaths_only(toy, f"map: {{Fatality: Die}}, {covers}").run()
    for name in ("accurate", "fast"):
        tagged = polyevent.load(workspace.folder / "models" / name).tag(["She died today.", "He bombed there."], "en")
        assert [trigger.type for document in tagged for trigger in document.triggers] == found, name


def test_an_inputs_map_applies_to_it_alone(toy):
    workspace = with_deaths_only(toy, "map: {Fatality: Die}")
    workspace.write("small.jsonl", workspace.read("large.jsonl"))
    with pytest.raises(PolyeventError, match=r"small\.jsonl.*'Fatality' is not in the schema"):
        workspace.run("ingest")


def test_a_misspelt_type_in_covers_is_refused(toy):
    with pytest.raises(PolyeventError, match=r"covers of data/raw/large\.jsonl: the type 'Dye'"):
        with_deaths_only(toy, "map: {Fatality: Die}, covers: [Dye]").run("ingest")


def test_an_encoder_learns_from_a_language_that_is_no_target(toy, tiny_encoder):
    settings = ["ingest.labelled_languages=[gl]", "ingest.corpora.gl.train=data/raw/gl.jsonl"]
    workspace = toy("method=encoder", f"train.encoder.name={tiny_encoder}", *settings)
    texts = [
        f"{who} 打死 {when}" for who in ("ella", "él", "josé", "obreros") for when in ("hoy", "allí", "muy", "tarde")
    ]
    records = [
        {"text": text, "triggers": [{"start": text.index("打"), "end": text.index("死") + 1, "type": "Meet"}]}
        for text in texts
    ]
    workspace.write("gl.jsonl", records)
    (document,) = polyevent.load(workspace.run().model).tag("soldados 打死 temprano", "gl")
    assert {trigger.type for trigger in document.triggers if "打" in trigger.text} == {"Contact:Meet"}
    assert set(pd.read_parquet(workspace.folder / "data/choices.parquet")["lang"]) == {"es"}


def test_a_labelled_language_needs_labels(toy):
    with pytest.raises(PolyeventError, match="labelled_languages has gl, which has no labelled"):
        toy("ingest.labelled_languages=[gl]").run("ingest")


def test_weights_set_how_often_a_sentence_is_drawn():
    kinds = {"heavy": Supervision(weight=2), "light": Supervision(weight=0.25), "gaps": Supervision(exhaustive=False)}
    labelled = [
        Example("es", [name], [0], [label], supervision=supervision)
        for name, supervision in kinds.items()
        for label in [DIE, NO_EVENT] * 2000
    ]
    batches = Mixture([], labelled).draw(EncoderSettings(negatives=0.5), 0, np.random.default_rng(0), False)
    drawn = Counter((example.words[0], example.has_trigger) for batch in batches for example in batch)
    expected = {("heavy", True): 4000, ("heavy", False): 2000, ("light", True): 500, ("light", False): 250}
    assert drawn == pytest.approx(expected | {("gaps", True): 2000}, rel=0.15)


@pytest.mark.parametrize(("documents", "each"), [(MIN_TRIGGER_SENTENCES // 2, 20), (MIN_TRIGGER_SENTENCES * 10, 3)])
def test_many_targets_share_a_large_corpus_and_each_get_all_of_a_small_one(documents, each):
    corpus = [(str(number), [Example("en", ["died"], [0], [DIE])]) for number in range(documents)]
    translations = Counter(key for target in range(20) for key, _ in share_of(corpus, target, 20, 3))
    assert translations == dict.fromkeys(map(str, range(documents)), each)
