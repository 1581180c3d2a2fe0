import datetime
import io
import tracemalloc
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest

from polyevent import Argument, Document, PolyeventError, Trigger, corpora
from polyevent.corpora.formats.events import workbook
from polyevent.corpora.formats.events.rows import ModelLabels

TEXT = "Todo en calma. El juez condenó a José y a Zoë a un año. Nadie murió."
READERS = {
    "csv": pd.read_csv,
    "csv.gz": pd.read_csv,
    "tsv": lambda path: pd.read_csv(path, sep="\t"),
    "xlsx": pd.read_excel,
    "parquet": pd.read_parquet,
}


def placed(words, text=TEXT):
    return text.index(words), text.index(words) + len(words), words


def one_event(text, words, **fields):
    return Document("a", text, "es", (Trigger(*placed(words, text), "Die"),), fields=fields)


ROLES = [("Zoë", "Defendant"), ("José", "Defendant"), ("un año", "Sentence")]
TRIGGERS = (
    Trigger(*placed("condenó"), "Sentence", 0.9, arguments=tuple(Argument(*placed(a), role) for a, role in ROLES)),
    Trigger(*placed("murió"), "Die", 0.75, realis="Other", attributes={"type": "NEG"}),
)
DOCUMENTS = [
    Document("a", TEXT, "es", TRIGGERS, fields={"url": "http://a.es/1", "defendant": 3}),
    Document("b", "Nada.", "es", ()),
    Document("c", "Mort.", "fr", None, fields={"polyevent_untagged": "in fr"}),
]
EXPECTED = {
    "document": ["a", "a", "c"],
    "language": ["es", "es", "fr"],
    "type": ["Sentence", "Die", None],
    "trigger": ["condenó", "murió", None],
    "score": [0.9, 0.75, None],
    "realis": [None, "Other", None],
    "attribute_type": [None, "NEG", None],
    "Defendant": ["José; Zoë", None, None],
    "role_Sentence": ["un año", None, None],
    "sentence": ["El juez condenó a José y a Zoë a un año.", "Nadie murió.", None],
    "start": [23, 62, None],
    "end": [30, 67, None],
    "sentence_start": [15, 56, None],
    "url": ["http://a.es/1", "http://a.es/1", None],
    "input_defendant": [3, 3, None],
    "polyevent_untagged": [None, None, "in fr"],
}


def columns(frame):
    return list(frame.astype(object).where(frame.notna(), None).to_dict("list").items())


@pytest.mark.parametrize("suffix", READERS)
def test_each_kind_of_file_holds_the_same_table(tmp_path, suffix):
    assert not corpora.write(DOCUMENTS, tmp_path / f"a.{suffix}", "events")
    assert columns(READERS[suffix](tmp_path / f"a.{suffix}")) == list(EXPECTED.items())
    corpora.write([], tmp_path / f"none.{suffix}", "events")
    assert READERS[suffix](tmp_path / f"none.{suffix}").shape == (0, 9)


def test_so_do_the_data_frame_and_standard_output(cli, tmp_path):
    frame = corpora.events(DOCUMENTS)
    assert (columns(frame), frame["start"].dtype) == (list(EXPECTED.items()), "Int64")
    corpora.write(DOCUMENTS, tmp_path / "a.jsonl")
    status, out, _ = cli("convert", tmp_path / "a.jsonl", "-", "--to", "events")
    assert (status, columns(pd.read_csv(io.StringIO(out)))) == (0, list(EXPECTED.items()))


def test_a_models_roles_are_columns_and_a_lack_of_any_is_said(caplog):
    documents = [one_event("Murió.", "Murió")]
    assert list(corpora.events(documents, ModelLabels(["realis"], ["Time"])))[5:8] == ["realis", "Time", "sentence"]
    assert not caplog.messages
    assert list(corpora.events(documents, ModelLabels()))[5] == "sentence"
    assert "This model finds no arguments" in caplog.text


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("Sube el pan\nUn actor murió\nHuelga en el puerto", "Un actor murió"),
        ("Llovió ayer en la ciudad. El rey\nmurió de noche en su palacio de\nverano. Fin.", None),
        ("<p>Llovió.</p><p>El Sr. Vega murió ayer.</p>", "El Sr. Vega murió ayer."),
        ("Llovió ayer.El rey murió.", "El rey murió."),
    ],
)
def test_the_sentence_is_the_one_that_a_model_reads(text, sentence):
    (row,) = corpora.events([one_event(text, "murió")]).itertuples()
    assert row.sentence == (sentence or text[26:-5])
    assert row.sentence[row.start - row.sentence_start : row.end - row.sentence_start] == "murió"


def test_no_row_repeats_a_whole_article(caplog):
    text = "y " * 2000 + "murió" + " y" * 2000
    frame = corpora.events([one_event(text, "murió", html=text, title="T"), one_event("murió", "murió", html="x")])
    assert (len(frame["sentence"][0]), "html" in frame, frame["title"][0]) == (1005, False, "T")
    assert 'the field "html"' in caplog.text and "sentences of over 1,000 characters: 1" in caplog.text


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_fields_keep_their_types_where_all_records_agree(tmp_path, suffix):
    noon = datetime.datetime(2024, 5, 1, 12)
    first = {
        "when": noon,
        "zoned": noon.replace(tzinfo=datetime.UTC),
        "n": 1,
        "mixed": 1,
        "tweet": 2**62,
        "tags": ["a"],
    }
    documents = [one_event("murió", "murió", **fields) for fields in (first, {"n": 0.5, "mixed": "x"})]
    corpora.write(documents, path := tmp_path / f"a.{suffix}", "events")
    row = (pd.read_excel(path, dtype=object) if suffix == "xlsx" else pd.read_parquet(path)).iloc[0]
    zoned = first["zoned"].isoformat() if suffix == "xlsx" else first["zoned"]
    assert row[list(first)].tolist() == [noon, zoned, 1, "1", str(2**62), '["a"]']


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    fields = {"=a": "=1+1", "error": "#N/A", "bell": "a\x07_x0041_", "minus": -3}
    documents = [replace(one_event("=cmd|x murió", "murió", **fields), id="@1")]
    for suffix in ("csv", "xlsx"):
        corpora.write(documents, tmp_path / f"a.{suffix}", "events")
    header, row = (tmp_path / "a.csv").read_bytes().decode().splitlines()
    assert header.startswith("\ufeffdocument,") and ",'=a," in header
    assert row == "'@1,es,Die,murió,,'=cmd|x murió,7,12,0,'=1+1,#N/A,a\x07_x0041_,-3"
    header, row = openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_rows()
    assert {cell.data_type for cell in (*header, *row) if isinstance(cell.value, str)} == {"s"}
    assert [cell.value for cell in row[-4:]] == ["=1+1", "#N/A", "a_x0007__x005F_x0041_", -3]


def test_a_workbook_keeps_within_excels_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 2)
    documents = [replace(one_event("murió", "murió"), id=key) for key in ("a", "b", "c", "😀" * 20_000)]
    assert corpora.write(documents, tmp_path / "a.xlsx", "events").total() == 1
    sheets = pd.read_excel(tmp_path / "a.xlsx", sheet_name=None)
    assert {name: sheet["document"].tolist() for name, sheet in sheets.items()} == {
        "events": ["a", "b"],
        "events 2": ["c", "😀" * 16_383],
    }


def test_memory_does_not_grow_with_the_rows(tmp_path):
    def peak(count):
        tracemalloc.start()
        documents = (Document(str(n), "x", "es", None, fields={"n": f"{n:1000}"}) for n in range(count))
        corpora.write(documents, tmp_path / "a.csv", "events")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(6000) < 1.5 * peak(1500)


@pytest.mark.parametrize("name", ["a.jsonl", "a.xls", "a.xlsx.gz"])
def test_other_kinds_of_file_are_refused(tmp_path, name):
    with pytest.raises(PolyeventError, match=r"Name a \.csv, \.tsv, \.xlsx or \.parquet"):
        corpora.write(DOCUMENTS, tmp_path / name, "events")
