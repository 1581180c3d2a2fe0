import json
from collections import Counter

import pytest

import polyevent
from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.corpora.ingest.scarcity import scarce_types
from polyevent.corpora.supervision import supervision_of
from polyevent.expansion import spare_text
from polyevent.io.bundled import NEWS
from polyevent.report.summary import describe_scores
from polyevent.stages.harness import layout

ON = "expand.words=200000"
EXAMPLES = {
    "Flood": ["The river [flooded] three villages on Monday.", "[Floods] forced hundreds from their homes."],
    "Arrest": ["Police [arrested] two men near the station.", "The mayor was [detained] at the airport."],
    "Death": ["A driver [died] in the crash.", "Gunmen [killed] four people at a market."],
}
UNLABELLED = [
    "Heavy rain caused flooding across the valley.",
    "The spokesman, Peter Flood, said that the budget was fair.",
    "His arrest came after a long inquiry.",
    "There was a wildfire in the hills above the town.",
    "The committee will publish its report in the spring.",
    "Police arrested two men near the station.",
]


def documents(workspace, path):
    return read_documents(workspace.folder / path)


@pytest.fixture
def no_spare_text(monkeypatch):
    monkeypatch.setattr(spare_text, "ENOUGH_CHARACTERS", 0)


@pytest.mark.parametrize(
    ("counts", "hinted", "scarce"),
    [
        ({"A": 5, "B": 90}, [], ["A", "B"]),
        ({"A": 5}, ["C"], ["A", "C"]),
        ({"A": 5, "B": 300}, [], []),
        ({"A": 5, "B": 300}, ["A", "B", "C"], ["A", "C"]),
    ],
)
def test_which_types_are_scarce(counts, hinted, scarce):
    assert scarce_types("ABC", Counter(counts), hinted) == scarce


def test_ample_labels_get_no_further_text_or_labels_and_need_no_encoder(toy):
    workspace = toy(ON, "expand.encoder=no/such-encoder").run("ingest", "parse", "expand")
    assert documents(workspace, layout.MODEL_LABELLED) == []
    assert documents(workspace, layout.TEXT) == documents(toy().run("ingest"), layout.TEXT)


@pytest.fixture(scope="module")
def expanded(toy):
    """Six examples and a type with only a Spanish keyword, read by the real encoder."""
    corpora = "ingest.corpora={en: {train: data/raw/few.jsonl, unlabelled: data/raw/text.jsonl}}"
    workspace = toy("expand.words=3000", corpora, "ingest.schema=found", "ingest.types={Fire: {keywords: [incendio]}}")
    workspace.raw("en-es.tsv").write_text("wildfire\tincendio\n", encoding="utf-8")
    labelled = [(name, text.index("["), text.index("]") - 1, text) for name in EXAMPLES for text in EXAMPLES[name]]
    records = [
        {"text": text.replace("[", "").replace("]", ""), "triggers": [{"start": start, "end": end, "type": name}]}
        for name, start, end, text in labelled
    ]
    workspace.write("few.jsonl", records)
    workspace.write("text.jsonl", ({"text": text} for text in UNLABELLED))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spare_text, "NEWS", workspace.raw("news.jsonl"))
        lines = NEWS.read_text(encoding="utf-8").splitlines()
        workspace.write("news.jsonl", map(json.loads, lines[:10]))
        return workspace.run("ingest", "parse", "expand")


def test_words_like_the_examples_are_labelled_and_a_surname_is_not(expanded):
    found = {d.text: [(t.text, t.type) for t in d.triggers] for d in documents(expanded, layout.MODEL_LABELLED)}
    assert [found[text] for text in UNLABELLED[:5]] == [
        [("flooding", "Flood")],
        [],
        [("arrest", "Arrest")],
        [("wildfire", "Fire")],
        [],
    ]
    assert {"wildfire", "incendio"} <= set(expanded.report("expansion")["Fire"])


def test_model_labelled_sentences_are_kept_apart_from_the_users(expanded):
    labelled = documents(expanded, layout.TRAIN) + documents(expanded, layout.HELDOUT)
    made = documents(expanded, layout.MODEL_LABELLED)
    assert len(labelled) == 6 and not {d.text for d in labelled} & {d.text for d in made}
    assert all(document.id.startswith("model-labelled:") for document in made)
    assert {(t.arguments, t.attributes) for document in made for t in document.triggers} == {(None, None)}
    assert {supervision_of(document).covers for document in labelled} == {("Arrest", "Death", "Flood")}


def test_a_user_with_little_text_gets_the_bundled_news_without_its_labels(expanded):
    spare = [document for document in documents(expanded, layout.TEXT) if document.id.startswith("spare:")]
    assert len(spare) == 10 and {document.triggers for document in spare} == {None}
    card = json.loads((expanded.folder / layout.CORPUS_CARD).read_text())
    assert card["types"] == ["Arrest", "Death", "Flood", "Fire"]
    assert "without its labels" in card["data"][-1]["terms"]


def test_another_source_language_gets_its_frequent_words(toy):
    corpora = "ingest.corpora={es: {}}"
    workspace = toy(ON, "source=es", "targets=[en]", corpora, "ingest.types={Die: {keywords: [morir]}}").run("ingest")
    assert "murió" in " ".join(document.text for document in documents(workspace, layout.TEXT)).split()


def test_keywords_alone_train_both_models_and_the_run_says_what_that_is_worth(toy, no_spare_text):
    types = "ingest.types={Die: {keywords: [died]}, Attack: {keywords: [bombed]}, Marry: {description: A wedding.}}"
    workspace = toy(ON, types, "ingest.corpora={en: {unlabelled: data/raw/en}}").run().run("report")
    tagged = polyevent.load(workspace.model).tag(["Ella murió hoy.", "Ella cantó hoy."], lang="es")
    assert [[(t.text, t.type) for t in document.triggers] for document in tagged] == [[("murió", "Life:Die")], []]
    summary = describe_scores(workspace.folder / "reports")
    page = (workspace.folder / "reports" / "index.html").read_text(encoding="utf-8")
    for text in (summary, page):
        assert "These types rest on their keywords" in text and "Nothing here measures real text in es" in text
    assert "Held-out source F1" not in page and "held out: F1" not in summary
