import itertools
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import polyevent
from polyevent import Document, PolyeventError

NOT_FOR_TAGGING = (".written", "selector.safetensors")


@pytest.fixture(scope="module", params=["liu2019", "encoder", "fast"])
def folder(request, toy, tiny_encoder):
    if request.param == "fast":
        return request.getfixturevalue("distilled").folder / "models" / "fast"
    return toy(f"method={request.param}", f"train.encoder.name={tiny_encoder}").run().model


@pytest.fixture(scope="module")
def model(folder):
    return polyevent.load(folder)


@pytest.fixture
def copy(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "moved")


def found(model, text, lang):
    return [(t.start, t.end, t.type) for t in next(model.tag([text], lang=lang)).triggers]


@pytest.mark.parametrize(
    ("text", "lang", "triggers"),
    [
        ("José murió.", "es", [(5, 10, "Life:Die")]),
        ("She slept.\r\nHe died.", "EN-gb", [(15, 19, "Life:Die")]),
        ("He died. He died.", "en", [(3, 7, "Life:Die"), (12, 16, "Life:Die")]),
        ("She stepped down.", "en", [(4, 16, "Personnel:End-Position")]),
        pytest.param("very " * 600 + "bombed.", "en", [(3000, 3006, "Conflict:Attack")], id="long"),
    ],
)
def test_triggers_point_into_the_unchanged_text(model, text, lang, triggers):
    assert found(model, text, lang) == triggers


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("JOSÉ MURIÓ HOY.", ["MURIÓ"]),
        ("José mu\xadrió hoy.", ["mu\xadrió"]),
        ("José mu-\nrió hoy.", ["mu-\nrió"]),
        ("José ｍｕｒｉó hoy.", ["ｍｕｒｉó"]),
        ("Hoy:murió José.", ["murió"]),
        ("https://example.org/murió José murió. murió@example.org", ["murió"]),
        ("José murió\n\nmurió hoy.", ["murió", "murió"]),
    ],
)
def test_text_as_feeds_deliver_it_is_tagged_in_place(model, text, words):
    (document,) = model.tag(text, "es")
    assert [text[t.start : t.end] for t in document.triggers] == [t.text for t in document.triggers] == words


def test_a_feed_in_unmarked_and_odd_languages_is_tagged_to_its_end(model, caplog):
    french = "Le ministre est mort hier après une longue maladie."
    texts = ["She died in the hospital yesterday.", french, "", "2024", "José murió.", french, "José murió."]
    tagged = list(model.tag(texts, [None, None, None, None, "no such tongue", "es", None]))
    reads_any = model.card.method == "encoder"
    assert [document.lang for document in tagged] == ["en", "fr", "es", "es", "es", "es" if reads_any else "fr", "es"]
    untagged = [number for number, document in enumerate(tagged) if document.triggers is None]
    assert untagged == [n for n, d in enumerate(tagged) if "polyevent_untagged" in d.fields]
    assert untagged == ([] if reads_any else [1, 5])
    assert caplog.text.count("Records not tagged") == (not reads_any)
    assert [t.text for t in tagged[-1].triggers] == ["murió"]


def test_a_book_is_tagged_in_passages_with_offsets_into_the_whole(model):
    page = "Ella durmió hoy. " * 150 + "José murió.\n\n"
    assert found(model, page * 20, "es") == [(n * len(page) - 8, n * len(page) - 3, "Life:Die") for n in range(1, 21)]


def test_empty_documents_keep_their_place(model):
    assert [len(document.triggers) for document in model.tag(["", " \n", "He died."], lang="en")] == [0, 0, 1]
    assert list(model.tag([])) == []


@given(st.text(), st.text())
def test_a_trigger_keeps_its_true_offsets_amid_any_text(model, before, after):
    before += "\n\nJosé "
    text = f"{before}murió.\n\n{after}"
    (document,) = model.tag(text)
    assert document.text == text
    assert (len(before), len(before) + 5, "murió") in [(t.start, t.end, t.text) for t in document.triggers]
    assert all(0 <= t.start < t.end <= len(text) and 0 < t.score <= 1 for t in document.triggers)


def test_tagging_is_lazy(model):
    assert next(model.tag(itertools.repeat("Ella murió."))).lang == "es"


def test_a_documents_language_wins_and_its_old_labels_go(model):
    labelled = Document("a", "He died.", "en", (polyevent.Trigger(0, 2, "He", "Old"),), fields={"page": 7})
    (tagged,) = model.tag([labelled], lang="es")
    assert (tagged.id, tagged.lang, tagged.fields, [t.text for t in tagged.triggers]) == (
        "a",
        "en",
        {"page": 7},
        ["died"],
    )


def test_triggers_do_not_depend_on_the_batch_or_the_thread(model, distilled):
    texts = [record["text"] for record in distilled.read("es.dev.jsonl")[:40]]
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: next(model.tag([text])).triggers, texts))
    assert [document.triggers for document in model.tag(texts)] == alone


def test_an_unknown_language_or_a_missing_text_is_refused(model):
    with pytest.raises(PolyeventError, match=r"'xx', (but the model knows only en, es|which names no language)"):
        model.tag(["Il est mort."], lang="xx")
    with pytest.raises(PolyeventError, match="text 1 is None"):
        list(model.tag(["", None]))


def test_a_threshold_keeps_the_triggers_whose_score_reaches_it(model, folder):
    texts = ["Ella murió hoy.", "murió", "José casarse muy tarde.", "Obreros bombardeó.", "Ella durmió.", "allí cantó"]

    def scored(documents):
        return {(d.id, t.start, t.end, t.type, t.score) for d in documents for t in d.triggers}

    default, lowest = scored(model.tag(texts)), model.card.languages["es"].threshold
    assert min(score for *_, score in default) >= lowest
    for threshold in {1, *(score for *_, score in default)}:
        assert scored(model.tag(texts, threshold=threshold)) == {found for found in default if found[-1] >= threshold}
    assert scored(polyevent.load(folder, threshold=1).tag(texts)) < default
    assert scored(model.tag(texts)) == default


@pytest.mark.parametrize("threshold", [0, 50, float("nan"), "0.5", True])
def test_a_threshold_that_is_no_probability_is_refused(model, threshold):
    with pytest.raises(PolyeventError, match="Give a number above 0 and at most 1"):
        model.tag(["Murió."], threshold=threshold)


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pa.table])
def test_a_tables_column_names_are_not_tagged(model, kind):
    with pytest.raises(PolyeventError, match=r'model\.tag\(table\["text"\]\)'):
        model.tag(kind({"text": ["Ella murió."]}))


def test_each_text_may_have_a_language_by_code_or_name(model):
    table = pd.DataFrame({"text": ["He died.", "Él murió.", "Él murió."], "lang": ["English", "spa", None]}, [2, 1, 0])
    tagged = [(d.lang, d.triggers[0].text) for d in model.tag(table["text"], table["lang"])]
    assert tagged == [("English", "died"), ("spa", "murió"), ("es", "murió")]
    with pytest.raises(PolyeventError, match="3 texts, but lang has 1"):
        model.tag(table["text"], ["en"])
    with pytest.raises(PolyeventError, match="Only texts has an entry 1"):
        list(model.tag(table["text"], iter(["en"])))


def test_a_newer_format_is_refused(copy):
    (copy / "card.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(PolyeventError, match="format 99 is newer"):
        polyevent.load(copy)


def test_each_damaged_file_of_a_model_is_named(copy):
    unread = (*NOT_FOR_TAGGING, "tokenizer_config.json")  # that one is for AutoTokenizer
    for path in [path for path in copy.rglob("*") if path.is_file() and path.name not in unread]:
        whole = path.read_bytes()
        path.write_bytes(whole[: len(whole) // 2])
        with pytest.raises(PolyeventError, match="moved"):
            list(polyevent.load(copy).tag(["He died.", Document("a", "He died.", "en")]))
        path.write_bytes(whole)


def test_whoever_can_read_the_card_can_read_the_weights(folder):
    assert len({path.stat().st_mode for path in folder.rglob("*") if path.is_file()}) == 1
