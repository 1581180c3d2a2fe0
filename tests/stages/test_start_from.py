import contextlib
import json
import shutil

import fsspec
import numpy as np
import pyarrow as pa
import pytest

import polyevent
from polyevent import Document, PolyeventError, Trigger
from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.corpora.supervision import supervision_of
from polyevent.detectors.card import NetworkCard, read_card
from polyevent.detectors.neural.kept_languages import keep_languages
from polyevent.detectors.neural.rehearsal import rehearse
from polyevent.detectors.neural.settings import Start
from polyevent.detectors.neural.trigger_rates import GLOSSARY
from polyevent.io.tables import read_table, write_table
from polyevent.params import load_params
from polyevent.parsing.parsers import NeighbourParser
from polyevent.stages.harness.inputs import INPUTS

TO_MODEL = ("ingest", "parse", "embed", "align", "index", "translate", "train")


@pytest.fixture(scope="module")
def first(toy, tiny_encoder):
    """It knows four types, and that whoever died is the Victim of an actual event."""
    corpus = "ingest.corpora.en.train={path: data/raw/en, terms: Toys only}"
    settings = ["method=encoder", f"train.encoder.name={tiny_encoder}", "ingest.schema=found", corpus]
    workspace = toy(*settings, "train.encoder.min_updates=150")
    records = workspace.read("en/a.jsonl")
    for trigger in (trigger for record in records for trigger in record["triggers"]):
        has_victim = trigger["type"] == "Life:Die" and 0 < trigger["start"] < 20
        victim = {"start": 0, "end": trigger["start"] - 1, "role": "Victim"}
        trigger |= {"arguments": [victim] * has_victim, "realis": "Actual"}
    workspace.write("en/a.jsonl", records)
    return workspace.run(*TO_MODEL).model


def labelled(text, **types):
    triggers = [{"start": text.index(word), "end": text.index(word) + len(word), "type": types[word]} for word in types]
    return {"text": text, "triggers": triggers}


@pytest.fixture(scope="module")
def second(toy, first):
    """Makes a workspace whose labels are only of singing, though its sentences have other events too."""

    def make(*settings):
        corpora = (
            "{en: {train: data/raw/new.jsonl, unlabelled: data/raw/en}, es: {unlabelled: data/raw/es.train.jsonl}}"
        )
        base = ["method=encoder", "train.encoder.name=nowhere", f"train.start_from={first}", "ingest.schema=found"]
        workspace = toy(*base, f"ingest.corpora={corpora}", "train.encoder.min_updates=100", *settings)
        people = ("she", "he", "rebels", "soldiers", "workers")
        texts = [f"{a.title()} died, {b} sang, {a} slept." for a in people for b in people[:3]]
        workspace.write("new.jsonl", [labelled(text, sang="Song") for text in texts])
        return workspace

    return make


def found(model, text, lang="en"):
    return [(trigger.text, trigger.type) for trigger in next(model.tag(text, lang, trust_lang=True)).triggers]


def test_a_new_type_is_learnt_and_the_chosen_ones_are_kept(second, first):
    workspace = second("train.keep_types=[die, attack]", "ingest.corpora.es.dev=data/raw/dev.jsonl")
    workspace.write("dev.jsonl", [labelled("Ella cantó, él murió.", cantó="Song")])
    workspace.run()
    accurate, fast = polyevent.load(workspace.model), polyevent.load(workspace.model.with_name("fast"))
    for model in (accurate, fast):
        assert model.types == ["Conflict:Attack", "Life:Die", "Song"]
        assert found(model, "She died today.") == [("died", "Life:Die")]
        assert found(model, "Rebeldes bombardeó hoy.", "es") == [("bombardeó", "Conflict:Attack")]
        assert found(model, "She married today.") == []
    assert found(accurate, "He died, she sang, he slept.") == [("died", "Life:Die"), ("sang", "Song")]
    (death,) = next(accurate.tag("Soldiers died today.", "en")).triggers
    assert (death.realis, [(a.text, a.role) for a in death.arguments]) == ("Actual", [("Soldiers", "Victim")])
    assert workspace.report("scores")["accurate"]["es"]["precision"] == 100  # nobody labelled the death
    name = polyevent.load(first).name
    for model in (accurate, fast):
        assert {"role": "start model", "name": name} in model.card.data
        assert {row["inherited_from"] for row in model.card.data if row.get("terms") == "Toys only"} == {name}


def test_corrections_in_a_target_are_enough(second):
    workspace = second("ingest.corpora.en={unlabelled: data/raw/en}", "ingest.reviewed=data/raw/es")
    texts = [f"{who} bombardeó {when}." for who in ("Ella", "Él", "Soldados") for when in ("hoy", "allí", "tarde")]
    workspace.write("es/1.jsonl", [labelled(text, bombardeó="Life:Marry") for text in texts])
    model = polyevent.load(workspace.run(*TO_MODEL).model)
    assert found(model, "Obreros bombardeó hoy.", "es") == [("bombardeó", "Life:Marry")]
    assert found(model, "Obreros murió hoy.", "es") == [("murió", "Life:Die")]


def test_a_corpus_covers_the_new_types_and_the_kept_ones_that_it_has(second):
    workspace = second("ingest.types={Flood: {keywords: flood}}", "expand.words=1")  # which nobody looked for
    workspace.write("new.jsonl", [labelled(f"{who} sang, died.", sang="Song", died="DIE") for who in ("He", "She")])
    (document,) = read_documents(workspace.run("ingest").folder / "data/corpus/train.parquet")
    assert supervision_of(document).covers == ("Life:Die", "Song")


def test_a_word_that_the_user_corrected_is_not_rehearsed(first):
    model, parser = polyevent.load(first), NeighbourParser("en")
    corrected = [Document("a", "She bombed today.", "en", (Trigger(4, 10, "bombed", "Flop"),))]
    texts = [Document("b", "He bombed there.", "en"), Document("c", "He died there.", "en")]
    given, unlabelled = (list(zip(each, parser.parse(each), strict=True)) for each in (corrected, texts))
    rehearsal = rehearse(model, model.types, given, [], unlabelled, seed=0)
    assert [document for document, _ in rehearsal.labelled] == corrected
    assert [[t.text for t in document.triggers] for document, _ in rehearsal.unlabelled] == [["died"]]


def test_glossaries_are_kept_with_their_columns_in_the_new_order(first, tmp_path):
    def with_glossary(name, types, **entries):
        folder, card = tmp_path / name, read_card(first, NetworkCard)
        rows = [{"entry": entry, "gloss": "x", "prior": 0, "events": rates} for entry, rates in entries.items()]
        write_table(pa.Table.from_pylist(rows, GLOSSARY), folder / "glossaries" / "wo.parquet")
        card.types, card.glossaries, card.vocabularies = types, {"wo": 1.0}, {name: ["word"]}
        (folder / "card.json").write_text(card.model_dump_json())
        return folder, card

    start = Start(*with_glossary("ee", ["Dropped", "Kept"], both=[0.5, 0.25], old=[0.5, 0.125]), ["Kept"])
    folder, _ = with_glossary("wo", ["Kept", "New"], both=[0, 0.75], new=[0, 1])
    keep_languages(folder, start)
    table = read_table(folder / "glossaries" / "wo.parquet", GLOSSARY)
    assert table["entry"].to_pylist() == ["both", "new", "old"]
    assert np.array_equal(table["events"].to_pylist(), [[0.25, 0.75], [0, 1], [0.125, 0]])
    assert read_card(folder, NetworkCard).vocabularies.keys() == {"ee", "wo"}


def test_a_model_at_a_url_is_fetched_again_when_it_changes(second, first):
    remote = fsspec.filesystem("memory")
    remote.put(str(first), "/start/accurate", recursive=True)
    with contextlib.chdir(second("train.start_from=memory://start/accurate").folder):
        before = INPUTS["train"](load_params()).paths[-1]
        assert polyevent.load(before).name == polyevent.load(first).name
        card = json.loads((first / "card.json").read_text()) | {"types": ["A", "B", "C", "D"]}
        remote.pipe("/start/accurate/card.json", json.dumps(card).encode())
        assert INPUTS["ingest"](load_params()).settings["inherited"].types == ("A", "B", "C", "D")
        assert INPUTS["train"](load_params()).paths[-1].is_dir() and not before.exists()
    remote.rm("/start", recursive=True)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("train.start_from=models/accurate", "this run would replace. Name a copy"),
        ("train.start_from=other/fast", "a fast model, .* the models/accurate that taught it"),
        ("train.start_from=other/accurate", "a liu2019 model"),
        ("train.start_from=other", "has no card.json"),
        ("train.keep_types=[Flood]", "'Flood', which is not one type .* Life:Die"),
        ("method=liu2019", "Write `method: encoder`"),
    ],
)
def test_a_model_that_cannot_be_started_from_stops_the_first_stage(second, distilled, setting, message):
    workspace = second(setting)
    shutil.copytree(distilled.model.parent, workspace.folder / "other")
    with pytest.raises(PolyeventError, match=message):
        workspace.run("fingerprint")
