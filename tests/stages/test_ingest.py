import json
from dataclasses import replace
from pathlib import Path

import pytest

from polyevent import Argument, PolyeventError, Trigger
from polyevent.corpora import set_aside
from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.corpora.ingest.assemble import assemble
from polyevent.corpora.ingest.settings import IngestSettings
from polyevent.corpora.supervision import supervision_of
from polyevent.params import Params
from polyevent.stages import ingest
from polyevent.stages.harness import layout
from polyevent.stages.harness.gate import Gate

TRAINING_SIDE = (layout.TEXT, layout.TRAIN, layout.HELDOUT, layout.CORPUS_CARD)
CORPORA = {"en": {"train": "en.jsonl"}, "es": {"train": "es.jsonl", "dev": "dev.jsonl"}}


def records(story, count, type="life_die", **fields):
    trigger = {"start": 0, "end": 4, "text": "Died", "type": type}
    labels = {"triggers": [trigger]} if type else {}
    return [{"id": str(n), "text": f"Died in {story} {n}.", **labels, **fields} for n in range(count)]


def save(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def run(seed=0, **section):
    section = {"schema": "minion16", "corpora": CORPORA} | section
    sections = {"ingest": section, "expand": {"words": 0}}
    ingest.run(Params(source="en", targets=["es"], method="encoder", parser="none", seed=seed, **sections))
    return [path.read_bytes() for path in TRAINING_SIDE]


def assembled(source="en", targets=("es",), **section):
    return assemble(source, targets, IngestSettings(**{"schema": "minion16", "corpora": CORPORA} | section))


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("en.jsonl", records("en", 30, answer="Life:Die"))
    save("es.jsonl", records("es", 12, answer="Life:Die"))
    save("dev.jsonl", records("dev", 5))


def test_the_outputs(tmp_path):
    english = {"train": {"path": str(tmp_path / "en.jsonl"), "terms": "CC0"}}
    run(corpora=CORPORA | {"en": english, "zh": {"train": "missing.jsonl"}})
    text, train, heldout, dev, test = map(read_documents, (*TRAINING_SIDE[:3], *layout.GOLD.values()))
    assert len(text) == 42 and all(document.triggers is None and not document.fields for document in text)
    assert heldout and {(d.lang, d.id, d.text) for d in train + heldout} == {(d.lang, d.id, d.text) for d in text[:30]}
    assert {trigger.type for document in train + dev for trigger in document.triggers} == {"Life:Die"}
    assert [document.id for document in dev] == list("01234") and test == []
    assert len({(document.lang, document.id) for document in text + dev}) == 47
    assert json.loads(layout.CORPUS_CARD.read_text())["data"] == [
        {"name": "en.jsonl", "lang": "en", "role": "train", "documents": len(train), "terms": "CC0"},
        {"name": "en.jsonl", "lang": "en", "role": "heldout", "documents": len(heldout), "terms": "CC0"},
        {"name": "es.jsonl", "lang": "es", "role": "unlabelled", "documents": 12, "terms": None},
    ]
    assert json.loads(layout.GOLD_CARD.read_text()) == {"es": {"note": None, "types": None}}
    skipped = json.loads(Path("reports/gates/ingest.json").read_text())["skipped"]
    assert skipped == {"labels of documents used as text only": 12}


@pytest.mark.parametrize(("schema", "other_type"), [("minion16", "Conflict:Attack"), ("found", None)])
def test_zero_shot_training_cannot_see_the_targets_labels(schema, other_type):
    save("dev.jsonl", [*records("dev", 5), records("es", 12)[-1]])
    before = run(schema=schema)
    save("es.jsonl", records("es", 12, other_type, answer=other_type))
    save("dev.jsonl", [*records("dev", 5, other_type), records("es", 12, other_type)[-1]])
    assert run(schema=schema, seed=1) == before


def test_the_text_stays_as_target_labels_and_source_labels_change():
    before = run()
    save("en.jsonl", records("en", 30, "Attack"))
    after = run(target_labels=5)
    assert after[0] == before[0] and after[1] != before[1]


def test_target_labels_are_nested():
    few, more, every = ({d.id for d in assembled(target_labels=n).train if d.lang == "es"} for n in (3, 7, "all"))
    assert (len(few), len(more), len(every)) == (3, 7, 12) and few < more < every
    with pytest.raises(PolyeventError, match="target_labels is 13, but es has 12"):
        assembled(target_labels=13)


def test_source_and_target_swap_and_a_target_needs_no_data(caplog):
    corpus = assembled("es", ["en", "tr"])
    assert {document.lang for document in corpus.train + corpus.heldout} == {"es"}
    assert {document.lang for document in corpus.text} == {"es", "en"}
    assert "No text and no gold data for tr" in caplog.text


def test_files_may_reuse_ids_except_within_one_gold_set():
    corpus = assembled(corpora={"en": {"train": ["en.jsonl", "es.jsonl"], "unlabelled": "dev.jsonl"}})
    assert len({document.id for document in corpus.text}) == 47
    assert corpus.skipped == {"labels of documents used as text only": 5}
    with pytest.raises(PolyeventError, match=r"dev\.jsonl: the id '0' is also in es\.jsonl"):
        assembled(corpora=CORPORA | {"es": {"test": ["es.jsonl", "dev.jsonl"]}})


def test_training_copies_of_gold_texts_are_dropped(caplog):
    save("raw.jsonl", [{"text": "Died  in dev 1.\n"}, {"text": "Calm."}, {"text": " "}])
    corpus = assembled(corpora=CORPORA | {"es": {"unlabelled": "raw.jsonl", "test": "dev.jsonl"}})
    assert [document.text for document in corpus.text if document.lang == "es"] == ["Calm."]
    assert len(corpus.gold["test"]) == 5
    assert corpus.skipped == {"training copies of a dev or test text": 1, "training documents with no text": 1}
    assert "raw.jsonl: skipped training copies" in caplog.text


def test_documents_that_are_not_labelled_are_not_negatives():
    extra = [{"id": "none", "text": "Unread."}, {"id": "empty", "text": "Calm.", "triggers": []}]
    save("en.jsonl", records("en", 30) + extra)
    save("dev.jsonl", extra)
    corpus = assembled()
    assert "Unread." in {document.text for document in corpus.text}
    assert {"Calm.", "Unread."} & {document.text for document in corpus.train + corpus.heldout} == {"Calm."}
    assert [document.id for document in corpus.gold["dev"]] == ["empty"]


def test_an_unmarked_feed_is_shared_out_among_the_languages_that_list_it():
    texts = {
        "es": "El río inundó tres pueblos del valle durante la noche.",
        "fr": "Les cheminots sont en grève depuis lundi matin.",
        "de": "Die Polizei hat am Montag zwei Männer verhaftet.",
    }
    save("feed.jsonl", [*({"text": text} for text in texts.values()), {"text": "Paris", "lang": "fr"}])
    targets = ("es", "fr", "ja")
    corpus = assembled(
        targets=targets, corpora={"en": CORPORA["en"]} | {lang: {"unlabelled": "feed.jsonl"} for lang in targets}
    )
    taught = [(document.lang, document.text) for document in corpus.text if document.lang != "en"]
    assert taught == [("es", texts["es"]), ("fr", texts["fr"]), ("fr", "Paris")]


def test_a_file_of_mixed_languages():
    save("es.jsonl", records("es", 3, lang="es-MX") + records("en", 4, lang="en"))
    corpus = assembled()
    assert sum(document.lang == "es" for document in corpus.text) == 3
    assert corpus.skipped["documents in another language"] == 4
    save("es.jsonl", records("en", 4, lang="en"))
    with pytest.raises(PolyeventError, match=r"es\.jsonl: listed in ingest\.corpora\.es\.train.*'en'"):
        assembled()


def test_unknown_types_stop_the_run_until_mapped_or_dropped(caplog):
    save("dev.jsonl", records("dev", 5, "Muerte"))
    with pytest.raises(PolyeventError, match=r"dev\.jsonl: document '0', trigger 'Died': the type 'Muerte'"):
        assembled()
    assert assembled(map={"muerte": "Die"}, drop="Boda").gold["dev"][0].triggers[0].type == "Life:Die"
    assert "no label in use has: Boda." in caplog.text
    corpus = assembled(drop=["Muerte"])
    assert corpus.gold["dev"][0].triggers == () and corpus.skipped["triggers of a dropped type"] == 5


def test_a_gold_trigger_that_is_set_aside_keeps_a_schema_type():
    rows = records("dev", 200)
    rows[0]["triggers"] = [{"start": 1, "end": 5, "text": "Died", "type": "life.die"}]
    save("dev.jsonl", rows)
    corpus = assembled()
    assert [trigger.type for trigger in set_aside(corpus.gold["dev"][0])] == ["Life:Die"]
    assert corpus.skipped["bad annotations"] == 1


def test_one_corpus_split_by_id_lists():
    Path("train.txt").write_text("\n".join(map(str, range(20))))
    Path("test.txt").write_text("28\n29\n")
    corpus = assembled(corpora={"en": {"all": "en.jsonl", "split": {"train": "train.txt", "test": "test.txt"}}})
    assert len(corpus.text) == 20 and [document.id for document in corpus.gold["test"]] == ["28", "29"]
    assert corpus.skipped == {"documents in no id list": 8}


@pytest.mark.parametrize("rows", [[], records("en", 1), records("en", 9, None), records("en", 9, None, triggers=[])])
def test_a_source_with_nothing_to_learn_from(rows):
    save("en.jsonl", rows)
    with pytest.raises(PolyeventError, match=r"ingest\.corpora\.en\.train needs two or more labelled"):
        run(schema="found")
    assert not layout.TEXT.exists()


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"id": "1"}, "an id is used twice"),
        ({"lang": None}, "lang is missing"),
        ({"text": "Died in es 0."}, "the same document is on both sides"),
        ({"triggers": (Trigger(1, 5, "Died", "Life:Die"),)}, "does not match its text"),
        ({"triggers": (Trigger(0, 4, "Died", "Death"),)}, "not in the schema"),
        (
            {"triggers": (Trigger(0, 4, "Died", "Life:Die", arguments=(Argument(7, 11, "dev", "Place"),)),)},
            "an argument does not",
        ),
        ({"triggers": (Trigger(0, 4, "Died", "Life:Die", attributes={"polarity": ""}),)}, "value is missing"),
    ],
)
def test_the_gate_shows_the_offending_rows(change, problem):
    corpus = assembled()
    corpus.gold["dev"][0] = replace(corpus.gold["dev"][0], **change)
    with pytest.raises(PolyeventError, match=f"(?s){problem}.*such as"):
        ingest.check_corpus(Gate("ingest"), corpus, "en")


def test_a_conll_export_with_one_docstart_is_split_by_sentence():
    sentences = (f"Died -X- _ B-Life:Die\nin -X- _ O\n{year} -X- _ O\n\n" for year in range(1900, 1930))
    Path("export.conll").write_text("-DOCSTART- -X- O\n" + "".join(sentences))
    run(corpora=CORPORA | {"en": {"train": "export.conll"}})
    train, heldout = read_documents(layout.TRAIN), read_documents(layout.HELDOUT)
    assert len(train) > len(heldout) > 0
    assert sorted(document.text for document in train + heldout) == [f"Died in {year}" for year in range(1900, 1930)]
    assert [[trigger.text for trigger in document.triggers] for document in train + heldout] == [["Died"]] * 30


def test_roles_are_mapped_and_dropped_and_change_no_trigger_or_split(caplog):
    plain = assembled()
    arguments = [{"start": 8, "end": 10, "role": role} for role in ("Killer", "Agent", "Weapon", "Place")]
    rows = records("en", 30)
    rows[0]["triggers"][0]["arguments"] = arguments  # the rows share their trigger
    save("en.jsonl", rows)
    english = {"train": {"path": "en.jsonl", "map_roles": {"place": "Where"}}}
    rules = {"map_roles": {"killer": "Agent"}, "drop_roles": ["Weapon", "Place", "Wepon"]}
    corpus = assembled(corpora=CORPORA | {"en": english}, **rules)
    assert {a.role for d in corpus.train for t in d.triggers for a in t.arguments} == {"Agent", "Where"}
    assert corpus.skipped["arguments of a dropped role"] == corpus.skipped["arguments listed twice"] == 30
    assert "no argument has: Wepon." in caplog.text
    for mapped, before in ((corpus.train, plain.train), (corpus.heldout, plain.heldout)):
        assert [replace(d, triggers=(replace(d.triggers[0], arguments=None),), fields={}) for d in mapped] == before
        assert {supervision_of(document).roles for document in mapped} == {("Agent", "Where")}
