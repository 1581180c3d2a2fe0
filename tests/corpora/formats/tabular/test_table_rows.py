"""What the rows of a table mean, in each format that holds one."""

import csv
import datetime
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from polyevent import corpora

DIED = [(3, 7, "died", "Die")]


def workbook(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def delimited(rows, delimiter=","):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    return out.getvalue()


@pytest.fixture(params=["csv", "tsv", "xlsx", "parquet"])
def table(request, saved, tmp_path):
    def save(heading, *rows):
        path, header = tmp_path / f"a.{request.param}", heading.split(",")
        if request.param == "xlsx":
            return workbook(path, data=[header, *rows])
        if request.param == "parquet":
            pq.write_table(pa.table(dict(zip(header, zip(*rows, strict=True), strict=True))), path)
            return path
        return saved(path.name, delimited([header, *rows], "\t" if request.param == "tsv" else ","))

    return save


@pytest.mark.parametrize(
    ("heading", "rows"),
    [
        ("text,start,end,label", [("Habló ayer.", 0, 3, "A"), ("No.", 0, 2, "B"), ("No.", 7, 9, "B")]),
        ("text,start,end,type,score", [("Cayó.", 1914, 1918, "war", 0.5), ("Cayó.", 1936, 1939, "war", 0.25)]),
        (
            "text,start,end,type",
            [("Ya.", "", "", "a"), ("No.", "2020-01-01", "x", "b"), ("No.", "2021-01-01", "y", "b")],
        ),
        ("text,Trigger,Type,triggers,fields", [("No.", "cron", "job", "x", "y"), ("No.", "push", "job", "z", "y")]),
    ],
)
def test_a_row_in_is_a_record_out_with_every_field(heading, rows, table, loaded, tmp_path):
    documents = loaded(table(heading, *rows), labels=False)
    expected = [dict(zip(heading.split(",")[1:], map(str, row[1:]), strict=True)) for row in rows]
    for suffix in ("jsonl", "csv", "parquet"):
        corpora.write(documents, tmp_path / f"out.{suffix}")
        again = loaded(tmp_path / f"out.{suffix}", labels=False)
        assert [{k.removeprefix("input_"): str(v) for k, v in d.fields.items()} for d in again] == expected


def test_a_table_of_triggers_has_the_same_documents_without_its_labels(table, loaded):
    path = table("text,start,end,type", ("He died.", 3, 7, "Die"), ("He died.", 0, 2, "X"))
    (document,) = loaded(path, labels=False)
    assert (document.id, document.fields["type"]) == (loaded(path)[0].id, ["Die", "X"])


@pytest.mark.parametrize(
    "heading", ["text,trigger,type", "Sentence,Trigger Word,Event Type", "TEXT,word,Event", "text,event,label"]
)
def test_a_trigger_is_found_by_its_word(heading, table, spans):
    rows = [
        ("He studied, died and Fell.", "died", "Die"),
        ("All calm.", "", ""),
        ("He studied, died and Fell.", " fell ", "Fall"),
        ("两人死亡。", "死亡", "Die"),
        ("Ya murio\u0301.", "murió", "Die"),
        ("हमलावर का हमला", "हमला", "Attack"),
    ]
    assert spans(table(heading, *rows)) == [
        [(12, 16, "died", "Die"), (21, 25, "Fell", "Fall")],
        [],
        [(2, 4, "死亡", "Die")],
        [(3, 9, "murio\u0301", "Die")],
        [(10, 14, "हमला", "Attack")],
    ]


def test_a_word_that_occurs_twice_is_ambiguous_and_the_remedy_works(table, refusal, spans):
    row = ("They fired him, then fired shots.", "fired", "Attack")
    message = refusal(table("text,trigger,type", row))
    assert '"fired" is ambiguous: it occurs twice' in message and '"occurrence"' in message
    assert spans(table("text,trigger,type,occurrence", (*row, 2))) == [[(21, 26, "fired", "Attack")]]
    assert "from 1 to 2" in refusal(table("text,trigger,type,occurrence", (*row, 3)))


def test_part_of_a_word_needs_its_start(table, refusal, spans):
    assert 'column "start"' in refusal(table("text,trigger,type", ("He died.", "die", "Die")))
    assert spans(table("text,trigger,type,start", ("He died.", "die", "Die", 3))) == [[(3, 6, "die", "Die")]]


@pytest.mark.parametrize(
    ("heading", "option", "column"),
    [("text,verbo,type", "trigger_column", "verbo"), ("text,trigger,clase", "label_column", "Clase")],
)
def test_labels_under_other_headings_are_asked_about(heading, option, column, table, refusal, spans):
    path = table(heading, ("He died.", "died", "Die"))
    assert "--" + option.replace("_", "-") in refusal(path)
    assert spans(path, **{option: column}) == [DIED]


def test_articles_with_a_topic_are_not_labelled(table, spans):
    assert spans(table("text,label,author", ("He died.", "news", "Ann"))) == [None]


def test_a_text_whose_only_label_is_bad_is_not_a_text_with_no_events(table, spans):
    rows = [(f"He died {n}.", "died", "Die") for n in range(200)]
    assert spans(table("text,trigger,type", ("She fell.", "", "Fall"), *rows))[:2] == [None, DIED]


@pytest.mark.parametrize("written", [json.dumps, repr])
def test_a_column_of_trigger_lists(written, table, spans):
    rows = ("He died.", written([{"start": 3, "end": 7, "type": "Die"}])), ("Calm.", "[]"), ("Unread.", "")
    assert spans(table("text,triggers", *rows)) == [DIED, [], None]


def test_a_column_of_other_spans_is_asked_about(table, refusal, spans):
    path = table("text,label", ("He died.", '[[3, 7, "Die"]]'), ("Unread.", ""))
    assert "--label-column label" in refusal(path)
    assert spans(path, label_column="label") == [DIED, None]


def test_label_studios_table(table, spans, loaded):
    label = json.dumps([{"start": 3, "end": 7, "text": "died", "labels": ["Die"]}])
    rows = (
        ("He died.", 1, label, "1", "1"),
        ("He died.", 1, label, "2", "2"),
        ("Calm.", 2, "", "1", "3"),
        ("Unread.", 3, "", "", ""),
    )
    path = table("text,id,label,annotator,annotation_id", *rows)
    assert spans(path) == [DIED, [], None]
    assert [d.id for d in loaded(path, labels=False)] == [d.id for d in loaded(path)] == ["1", "2", "3"]


def test_two_stray_quotes_do_not_join_the_rows_between_them(saved, loaded):
    path = saved("a.tsv", 'id\ttext\n1\t"Calm\n2\tRain\n3\tWind"\n4\t"two\nlines"\n')
    assert [d.text for d in loaded(path)] == ['"Calm', "Rain", 'Wind"', "two\nlines"]


def test_a_sheet_as_people_make_it(tmp_path, loaded):
    rows = [["Example"], [], [None, "Text", "Day"], [None, 'a "b"_x000D_\nc', datetime.date(2024, 1, 2)], [None, 1984]]
    documents = loaded(workbook(tmp_path / "a.xlsx", notes=[["Read me"]], data=rows, empty=[]))
    assert [(d.text, d.fields["Day"]) for d in documents] == [('a "b"\r\nc', "2024-01-02"), ("1984", "")]


def test_several_sheets_of_texts_are_asked_about(tmp_path, refusal, loaded):
    path = workbook(tmp_path / "a.xlsx", Train=[["text"], ["a"]], Test=[["text"], ["b"]])
    assert '--sheet from ["Train", "Test"]' in refusal(path)
    assert 'no sheet "dev"' in refusal(path, sheet="dev")
    assert [d.text for d in loaded(path, sheet="test")] == ["b"]


def test_damaged_and_huge_workbooks_are_refused(saved, tmp_path, refusal, monkeypatch):
    assert "not a readable workbook" in refusal(saved("b.xlsx", "text\n"))
    monkeypatch.setattr("polyevent.corpora.formats.tabular.xlsx.MAX_UNPACKED", 100)
    assert "Save it as CSV" in refusal(workbook(tmp_path / "a.xlsx", data=[["text"]]))
