import numpy as np
import pyarrow.parquet as pq
import pytest

from polyevent import PolyeventError
from polyevent.lexicon.vectors.table import WordVectors
from polyevent.stages.align import check_map
from polyevent.stages.embed import check_vectors
from polyevent.stages.harness.gate import Gate
from polyevent.workspace import describe


def test_a_dictionary_the_wrong_way_round_stops_the_run(toy):
    workspace = toy("align.dictionaries={es-en: [data/raw/en-es.tsv]}")
    with pytest.raises(PolyeventError, match=r"en-es\.tsv: the dictionary is the wrong way round"):
        workspace.run()
    assert not (workspace.folder / "models" / "alignment").exists()
    assert not workspace.report("gates/align")["checks"][-1]["passed"]


def test_a_dictionary_that_covers_almost_nothing_stops_the_run(toy):
    workspace = toy()
    workspace.raw("en-es.tsv").write_text("zebra\tcebra\n")
    with pytest.raises(PolyeventError, match="covers almost none of the en text"):
        workspace.run()


def test_targets_with_a_glossary_or_nothing_run_through_every_stage(toy, tiny_encoder):
    workspace = toy(
        "targets=[ee,xx]",
        "method=encoder",
        f"train.encoder.name={tiny_encoder}",
        "train.encoder.min_updates=20",
        "ingest.corpora={en: {train: data/raw/en}}",
        f"embed.vectors={{default: {{from: encoder, name: {tiny_encoder}}}}}",
        "align.dictionaries={default: [muse], en-ee: [data/raw/glossary.tsv]}",
    )
    workspace.raw("glossary.tsv").write_text("die\tku\nrebels\taglãdzelawo\n", encoding="utf-8")
    workspace.run()
    assert [figures["trust"] for figures in workspace.report("alignment").values()] == [0, 0]
    assert [warning[:2] for warning in workspace.report("gates/align")["warnings"]] == ["ee", "xx"]
    choices = pq.read_table(workspace.folder / "data/choices.parquet").to_pylist()
    assert {(row["lang"], row["word"].lower(), row["translation"]) for row in choices if row["candidates"]} == {
        ("ee", "died", "ku"),
        ("ee", "rebels", "aglãdzelawo"),
    }


def test_languages_that_share_a_finding_share_one_warning(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    gate = Gate("align")
    for lang, finding in [("ee", "weak."), ("sw", "none."), ("yo", "weak.")]:
        gate.warn(lang, finding)
    gate.record()
    assert [message for message in caplog.messages if message.endswith(("weak.", "none."))] == [
        "ee, yo: weak.",
        "sw: none.",
    ]
    assert "## Warnings\n\n| `warning` |\n| --- |\n| `ee, yo: weak.` |\n| `sw: none.` |" in describe("align")


def test_liu2019_refuses_a_target_with_no_translations(toy):
    with pytest.raises(PolyeventError, match="no word has a translation into es"):
        toy("align.dictionaries={en-es: []}").run()


def test_vectors_of_another_language_stop_the_run(toy):
    workspace = toy()
    workspace.raw("es.vec").write_text("chat 1 2\nchien 2 1\n")
    with pytest.raises(PolyeventError, match="the vectors cover almost none of the text"):
        workspace.run()


def test_bad_numbers_are_shown_with_their_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    vectors = WordVectors.from_raw("en", ["fine", "broken"], np.eye(2, dtype=np.float32))
    vectors.matrix[1, 0] = np.inf
    with pytest.raises(PolyeventError, match=r"(?s)NaN or infinity.*broken"):
        check_vectors(Gate("embed"), vectors, [], tmp_path)
    for matrix in (2 * np.eye(2), np.full((2, 2), np.nan)):
        with pytest.raises(PolyeventError, match="not orthogonal"):
            check_map(Gate("align"), "map", matrix)
