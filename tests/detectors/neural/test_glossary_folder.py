import json

import pytest

import polyevent
from polyevent import PolyeventError
from polyevent.detectors.neural import glossary_folder
from polyevent.lexicon import settings
from polyevent.lexicon.vectors import subword_vectors
from polyevent.params import load_params
from polyevent.stages import package, translate
from polyevent.workspace.scaffold import create

DIVEHI = {"died": "މަރުވެއްޖެ", "married": "ކައިވެނިކުރި", "slept": "ނިދައިފި", "soldiers": "ސިފައިން"}


@pytest.fixture(scope="module")
def workspace(toy, tiny_encoder):
    made = toy("method=encoder", f"train.encoder.name={tiny_encoder}", "train.encoder.min_updates=20")
    made.raw("dv.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in DIVEHI.items()), encoding="utf-8")
    made.raw("rn.tsv").write_text("died\tყაპფუიე\n", encoding="utf-8")
    return made.run("ingest", "parse", "embed", "align", "index", "translate", "train")


@pytest.fixture
def repackaged(workspace, monkeypatch):
    """The model's card, after only the stages that a change of glossaries affects."""
    monkeypatch.chdir(workspace.folder)
    monkeypatch.setattr(glossary_folder, "pretrained_languages", lambda name: ["de"])
    monkeypatch.setattr(settings, "published_languages", list)

    def run(glossaries, **dictionaries):
        params = load_params()
        files = {f"en-{lang}": [f"data/raw/{lang}.tsv"] for lang in ("dv", "rn")}
        align = {"dictionaries": params.align["dictionaries"] | files | {"default": []} | dictionaries}
        params = params.model_copy(update={"translate": {"glossaries": glossaries}, "align": align})
        translate.run(params)
        package.run(params)
        return json.loads((workspace.model / "card.json").read_text(encoding="utf-8"))

    return run


def test_a_further_language_gets_a_glossary_and_leaves_the_training_text_alone(workspace, repackaged):
    translated = workspace.folder / "data" / "translated"
    before = {path.name: path.read_bytes() for path in translated.iterdir()}
    card = repackaged(["dv"])
    assert {path.name: path.read_bytes() for path in translated.iterdir()} == before
    assert (card["targets"], card["glossaries"]["dv"], list(card["vocabularies"])) == (["es"], 1, ["dv"])
    assert {"role": "glossaries", "name": "dv.tsv", "terms": None} in card["data"]
    (tagged,) = polyevent.load(workspace.model, threshold=0.85).tag(f"José {DIVEHI['married']}.", "div-Thaa")
    assert [trigger.type for trigger in tagged.triggers] == ["Life:Marry"]


def test_with_all_unmarked_text_is_recognised_and_a_relative_lends_its_dictionary(workspace, repackaged, monkeypatch):
    monkeypatch.setattr(glossary_folder, "USABLE_WORDS", 1)
    card = repackaged("all")
    assert (card["glossaries"].keys() - {"es"}, card["vocabularies"]) == ({"dv", "rn", "rw"}, {})
    texts = [f"{DIVEHI['soldiers']} {DIVEHI['died']}", "Le ministre est mort hier soir."]
    assert [document.lang for document in polyevent.load(workspace.model).tag(texts)] == ["dv", "fr"]


def test_one_warning_names_the_languages_that_the_model_cannot_read(workspace, repackaged, caplog):
    repackaged(["dv"])
    caplog.clear()
    list(polyevent.load(workspace.model).tag(["José"] * 7, ["yo", "dv", "de-AT", "es", "en", "yo", "fj"]))
    (warning,) = caplog.messages
    assert "has no glossary: 3 (yo 2, fj 1)." in warning


def test_a_named_language_with_no_dictionary_is_refused(repackaged):
    with pytest.raises(PolyeventError, match=r"names no, which has no dictionary.*align\.dictionaries\.en-no"):
        repackaged("no")


def test_the_encoder_is_not_loaded_when_no_language_has_a_dictionary(repackaged, monkeypatch):
    monkeypatch.delattr(subword_vectors, "SubwordVectors")
    assert repackaged(True, **{"en-es": []})["glossaries"] == {}


def test_the_news_recipe_considers_every_published_language(tmp_path, monkeypatch):
    create(tmp_path, "news", ["targets=[ee]"])
    monkeypatch.chdir(tmp_path)
    named, others = settings.glossary_languages(load_params())
    assert named == ["ee"]
    assert {"wo", "ti", "dv", "rw", "ms-arab"} <= set(others)
    assert len(others) == len(set(others) - {"en", "ee"}) > 350
