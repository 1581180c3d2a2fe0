"""Ids, languages, fields, JSON as people save it, and recognising formats."""

import io
import json
import os
import subprocess
import sys

import pytest

from polyevent import corpora


def test_empty_documents_keep_their_order(saved, loaded):
    texts = ["", " \n", "He died."]
    assert [d.text for d in loaded(saved("a.jsonl", [{"text": text} for text in texts]))] == texts
    assert loaded(saved("none.jsonl", "")) == loaded(saved("none.csv", "")) == []


def test_an_id_used_twice_names_both_lines(saved, refusal):
    path = saved("a.jsonl", [{"id": 7, "text": "a"}, {"id": "b", "text": "b"}, {"id": "7", "text": "c"}])
    assert refusal(path).startswith(f'{path}:3: the id "7" was already used at {path}:1.')


def test_a_records_language_wins_and_scopes_its_id(saved, loaded):
    path = saved("a.jsonl", [{"id": "a", "lang": "ES", "text": "x"}, {"id": "a", "text": "x"}])
    assert [d.lang for d in loaded(path, lang="tr")] == ["es", "tr"]


def test_made_ids_depend_on_the_text_alone(saved, loaded):
    first = [d.id for d in loaded(saved("a.jsonl", [{"text": "x"}, {"text": "y"}, {"text": "x"}]))]
    second = [d.id for d in loaded(saved("b.csv", "text\nnew\ny\nx\nx\n"))]
    assert len(set(first)) == 3 and second[1:] == [first[1], first[0], first[2]]


def test_files_that_share_a_stem_get_their_folders(saved, loaded, tmp_path):
    for name in "a/1.txt", "b/1.txt", "b/2.txt":
        saved(name, "x")
    assert [d.id for d in loaded(tmp_path)] == ["a/1", "b/1", "2"]


def test_other_fields_pass_through(saved, loaded):
    path = saved("a.jsonl", '{"key": 1, "body": "x", "text": "old", "meta": {"a": [1, NaN]}}')
    (document,) = loaded(path, text_column="Body", id_column="key")
    assert (document.id, document.text, document.fields) == ("1", "x", {"input_text": "old", "meta": {"a": [1, None]}})


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_larger_than_the_buffer(indent, saved, loaded):
    records = [{"id": str(n), "text": "é" * 997, "flag": True, "n": n} for n in range(600)]
    documents = loaded(saved("a.json", json.dumps(records, indent=indent)))
    assert [{"id": d.id, "text": d.text, **d.fields} for d in documents] == records


def test_indented_records_and_keys_in_another_case(saved, spans):
    item = {"Text": "He died.", "Triggers": [{"Start": 3, "End": 7, "Type": "Die"}]}
    assert spans(saved("a.json", json.dumps(item, indent=1) * 2)) == [[(3, 7, "died", "Die")]] * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a"}\n\n{"text": "b', ":3: not JSON"),
        ('[\n{"text": "a"},\n{"text": oops}]', ":3: not JSON"),
        ('[{"text": "a"}', "cut short"),
        ('{"text": "\\ud83d"}', "surrogates"),
        ('{"text": "a", "x": ' + "[" * 300 + "]" * 300 + "}", "nested too deeply"),
        ('"He died."', "Give an object"),
        ('{"body": "a"}', '["body"]. Name the right one with --text-column'),
        ('{"text": 3}', "the text is 3"),
        ('{"text": "a", "id": [1]}', "the id is [1]"),
        ('{"text": "a", "lang": 1}', "the language is 1"),
        ('{"text": "a", "triggers": [], "set_aside_triggers": [1]}', "not triggers"),
        ('{"text": "a", "dependency_trees": [[{"start": 0}]]}', "does not fit"),
        (b'{"text": "muri\xf3"}', "not UTF-8"),
    ],
)
def test_bad_json(content, message, saved, refusal):
    assert message in refusal(saved("a.jsonl", content))


def test_records_come_before_the_file_is_read_to_its_end(saved):
    assert next(corpora.read(saved("a.jsonl", '{"text": "a"}\nbroken'))).text == "a"


def test_standard_input(monkeypatch, loaded, samples):
    def piped(content, format=None):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        return loaded("-", format)

    assert [(d.id, d.text) for d in piped(b'{"text": "a"}\r\n')] == [("stdin", '{"text": "a"}\r\n')]
    for name, format in ("native.jsonl", "jsonl"), ("trees.conllu", "CoNLL-U"), ("triggers.csv", "csv"):
        assert piped((samples / name).read_bytes(), format) == loaded(samples / name)


def test_unknown_input_asks_for_the_format(saved, loaded, refusal, tmp_path):
    assert "holds no files" in refusal(tmp_path)
    assert "--from" in refusal(saved("a.dat", "x"))
    saved("a.txt", "x"), saved("b.csv", "text\ny\n")
    assert [d.text for d in loaded(tmp_path)] == ["x", "y"]
    log = corpora.ReadLog()
    assert [d.text for d in loaded(tmp_path, "csv", log=log)] == ["y"]
    assert log.skipped == {"files that are not csv": 2}
    assert "unknown format 'docx'" in refusal(tmp_path, "docx")
    assert "No such file" in refusal(tmp_path / "missing.jsonl")


@pytest.mark.parametrize("text", ["3 people died in a crash on the road today.", "Plan B-1\nPlan B-2\nPlan B-3\n"])
def test_prose_is_not_taken_for_columns(text, saved, loaded):
    assert [d.text for d in loaded(saved("a.txt", text))] == [text]


def test_reading_is_light_and_utf8_under_the_c_locale(saved, samples):
    code = (
        "import sys; from polyevent import corpora; documents = list(corpora.read(sys.argv[1:]));"
        "print(documents[0].text.index('muri'), {'pandas', 'pyarrow', 'pydantic', 'torch', 'numpy'} & set(sys.modules))"
    )
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", code, saved("José.txt", "José murió."), samples / "native.jsonl"]
    assert subprocess.run(command, env=environment, capture_output=True, check=True).stdout == b"5 set()\n"


def test_a_language_may_be_a_name_or_a_three_letter_code(saved, loaded):
    names = ["Spanish", "spa", "pt_BR", "zh-Hant", "Python", None]
    path = saved("a.jsonl", [{"text": "x", "lang": name} for name in names])
    assert [d.lang for d in loaded(path, lang="Türkçe")] == ["es", "es", "pt-BR", "zh-Hant", "python", "tr"]
