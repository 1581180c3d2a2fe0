import json

import openpyxl
import pandas as pd
import pytest

from polyevent.corpora.feed import HEAD_RECORDS, UNTAGGED, WARNING

GOOD = '{"id": "a", "text": "Murió."}\n'.encode()
LAST = b'{"id": "z", "text": "Fin."}\n'


def marks(document):
    return [name for name in (UNTAGGED, WARNING) if name in document.fields]


def given(document):
    return {name: value for name, value in document.fields.items() if name not in (UNTAGGED, WARNING)}


@pytest.mark.parametrize(
    ("line", "key", "text", "mark", "fields"),
    [
        (b'{"id": "b", "text": null, "url": "u"}', "b", "", UNTAGGED, {"url": "u"}),
        (b'{"id": "b", "text": NaN}', "b", "", UNTAGGED, {}),
        (b'{"id": "b", "body": "x"}', "b", "", UNTAGGED, {"body": "x"}),
        (b'{"id": "b", "text": 7}', "b", "", UNTAGGED, {"input_text": 7}),
        (
            b'{"id": "b", "text": ["x"], "input_text": 1}',
            "b",
            "",
            UNTAGGED,
            {"input_text": 1, "input_input_text": ["x"]},
        ),
        (b'{"id": "b", "text": " "}', "b", " ", WARNING, {}),
        (b'{"id": "a", "text": "x"}', "a#2", "x", WARNING, {"input_id": "a"}),
        (b'{"id": [1], "text": "x"}', None, "x", WARNING, {"input_id": [1]}),
        (b'{"id": 1.5, "text": "x"}', None, "x", WARNING, {"input_id": 1.5}),
        (b'{"id": "b", "text": "x", "lang": ["es"]}', "b", "x", WARNING, {"input_lang": ["es"]}),
        (b'{"id": "b", "text": "x", "lang": "??"}', "b", "x", WARNING, {"input_lang": "??"}),
        (b'{"id": "b", "text": "x \\ud83d"}', "b", "x \ufffd", WARNING, {}),
        (b'{"id": "b", "text": "x\ty \xe9"}', "b", "x\ty \ufffd", WARNING, {}),
        (b'{"id": "b", "text": "x", "dependency_trees": 3}', "b", "x", WARNING, {}),
        (b'{"id": "b", "te', None, "", UNTAGGED, {"input_record": '{"id": "b", "te'}),
        (b'{"id": "b", "text": "x",}', "b", "x", WARNING, {}),
        (b'{"id": "b", "text": "x"},', "b", "x", WARNING, {}),
        (b"[1]", None, "", UNTAGGED, {"input_record": [1]}),
        (b"null", None, "", UNTAGGED, {"input_record": None}),
    ],
)
def test_an_odd_line_is_kept_in_its_place_and_marked(loaded, saved, caplog, line, key, text, mark, fields):
    first, odd, last = loaded(saved("a.jsonl", GOOD + line + b"\n" + LAST), labels=False, feed=True)
    assert [(d.id, d.fields) for d in (first, last)] == [("a", {}), ("z", {})]
    assert (odd.id, odd.text, odd.lang, marks(odd), given(odd)) == (key or odd.id, text, None, [mark], fields)
    assert "a.jsonl:2: " in odd.fields[mark]
    assert [message[:15] for message in caplog.messages] == ["Odd records: 1 "]


def test_the_first_record_may_be_the_odd_one_and_a_chosen_column_may_be_missing(loaded, saved):
    path = saved("a.jsonl", [{"key": 1, "title": "T"}, {"body": "x"}, {"key": 3, "title": "U", "body": "y"}])
    options = {"text_column": "body", "leading_columns": ("title",), "id_column": "key"}
    documents = loaded(path, labels=False, feed=True, **options)
    assert [(d.text, marks(d)) for d in documents] == [("T", [WARNING]), ("x", [WARNING]), ("U\n\ny", [])]


def test_a_missing_id_or_an_unknown_language_is_not_odd(loaded, saved, caplog):
    path = saved("a.jsonl", [{"text": "x"}, {"text": "x", "id": None, "lang": "unknown"}, {"text": "x", "lang": ""}])
    assert [d.fields for d in loaded(path, labels=False, feed=True)] == [{}, {}, {}]
    assert not caplog.messages


def test_new_ids_take_none_that_is_in_use(loaded, saved):
    path = saved("a.jsonl", [{"id": key, "text": "x"} for key in ("a#2", "a", "a", "a", "a#3")])
    assert [d.id for d in loaded(path, labels=False, feed=True)] == ["a#2", "a", "a#3", "a#4", "a#3#2"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_a_table_keeps_every_row(loaded, tmp_path, caplog, suffix):
    rows = [
        ("a", "Murió.", "es"),
        ("b", None, "es"),
        ("a", "Otra.", "es"),
        (None, "Sin id.", "#N/A!"),
        ("z", "Fin.", None),
    ]
    frame, path = pd.DataFrame(rows, columns=["id", "text", "lang"]), tmp_path / f"a.{suffix}"
    {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}[suffix](path, index=False)
    documents = loaded(path, labels=False, feed=True)
    assert [d.text for d in documents] == ["Murió.", "", "Otra.", "Sin id.", "Fin."]
    assert [bool(marks(d)) for d in documents] == [False, True, True, True, False]
    assert [message.partition(").")[0] for message in caplog.messages] == [
        "Odd records: 3 (no text: 1; repeated id: 1; bad language: 1"
    ]


def test_a_number_in_a_workbook_is_its_text(loaded, tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "text"], [1, 2024], [2, "Fin."]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert [d.text for d in loaded(tmp_path / "a.xlsx", labels=False, feed=True)] == ["2024", "Fin."]


def test_broken_rows_keep_their_places_though_the_table_is_read_ahead(loaded, saved):
    content = 'id,text,type\n1,Murió,x\n2,Uno, dos,x\n3,Tres,x\n4,"a"b,x\n'.encode() + b"5,Cinc\xf3,x\n"
    documents = loaded(saved("a.csv", content), labels=False, feed=True)
    assert [(d.text or d.fields["input_record"], marks(d)) for d in documents] == [
        ("Murió", []),
        ("2,Uno, dos,x", [UNTAGGED]),
        ("Tres", []),
        ('4,"a"b,x', [UNTAGGED]),
        ("Cinc\ufffd", [WARNING]),
    ]


def test_rows_that_look_like_triggers_may_repeat_an_id(loaded, saved):
    path = saved("a.csv", "id,start,end,label,text\n1,0,5,A,Hola\n1,5,9,B,Murió\n")
    assert [(d.id, d.text) for d in loaded(path, labels=False, feed=True)] == [("1", "Hola"), ("1#2", "Murió")]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.jsonl", [{"body": "x"}] * 2, {}, 'a.jsonl:1: no "text" among'),
        ("a.jsonl", [{"body": "x"}] * HEAD_RECORDS + [{"text": "x"}], {}, 'a.jsonl:1: no "text" among'),
        ("a.jsonl", [{"text": "x"}] * 2, {"id_column": "key"}, 'no "key" among'),
        ("a.jsonl", [{"text": ["x"]}] * 2, {}, "Give a string"),
        ("a.jsonl", "Murió.\nCayó.\n", {}, "a.jsonl:1: not JSON"),
        ("a.jsonl", LAST + GOOD.decode().encode("cp1252"), {}, "a.jsonl:2: byte 0xf3 is not UTF-8"),
        ("a.jsonl", json.dumps({"text": "x"}).encode("utf-16"), {}, "is not UTF-8"),
        ("a.csv", "text\nFin\nMurió\n".encode("cp1252"), {}, "a.csv:3: byte 0xf3 is not UTF-8"),
        ("a.csv", "text\nFin\n".encode("utf-16"), {}, "is not UTF-8"),
        ("a.txt", "Murió".encode("cp1252"), {}, "is not UTF-8"),
        ("a.csv", "body\nx\n", {}, 'no "text" among'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_wrong_as_a_whole_is_an_error(refusal, saved, name, content, options, message):
    assert message in refusal(saved(name, content), labels=False, feed=True, **options)
