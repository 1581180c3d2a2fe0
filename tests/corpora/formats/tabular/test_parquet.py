import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from polyevent import Document, corpora
from polyevent.corpora.formats.tabular import parquet
from polyevent.io import tables


def test_documents_survive_with_the_same_bytes(samples, loaded, tmp_path):
    documents = loaded([samples / "native.jsonl", samples / "trees.conllu"])
    for name in "ab":
        parquet.write_documents(documents, tmp_path / f"{name}.parquet")
    assert (tmp_path / "a.parquet").read_bytes() == (tmp_path / "b.parquet").read_bytes()
    assert parquet.read_documents(tmp_path / "a.parquet") == loaded(tmp_path / "a.parquet") == documents


def test_pandas_reads_it_and_may_save_it_again(samples, loaded, tmp_path):
    documents = loaded(samples / "native.jsonl")
    corpora.write(documents, tmp_path / "a.parquet")
    frame = pd.read_parquet(tmp_path / "a.parquet")
    assert (frame.triggers[0][0]["text"], frame.triggers[3], frame.source[0]) == ("murió", None, "radio")
    frame.iloc[[0, 1, 3]].to_parquet(tmp_path / "b.parquet")
    assert loaded(tmp_path / "b.parquet") == [documents[0], documents[1], documents[3]]


def test_no_documents_make_an_empty_table_with_its_schema(tmp_path, loaded):
    corpora.write([], tmp_path / "a.parquet")
    assert pq.read_schema(tmp_path / "a.parquet").equals(parquet.DOCUMENTS)
    assert loaded(tmp_path / "a.parquet") == []


def test_articles_keep_their_columns_and_types(tmp_path, loaded):
    when = datetime.datetime(2024, 1, 2, tzinfo=datetime.UTC)
    table = pa.table({"n": [1, 2], "body": ["Murió.", None], "language": ["es", None], "when": [when, None]})
    pq.write_table(table, tmp_path / "a.parquet")
    documents = loaded(tmp_path / "a.parquet", text_column="body", id_column="n", lang="en")
    assert documents == [
        Document("1", "Murió.", "es", fields={"when": when}),
        Document("2", "", "en", fields={"when": None}),
    ]
    corpora.write(documents, tmp_path / "b.parquet")
    assert pq.read_table(tmp_path / "b.parquet")["when"].to_pylist() == [when, None]
    assert parquet.read_documents(tmp_path / "b.parquet") == documents


def test_a_field_whose_type_changes_late_stays_in_json(tmp_path, loaded):
    documents = [Document(str(n), "x", fields={"k": n if n < 2100 else "many", "late": None}) for n in range(2101)]
    documents[-1].fields["late"] = 1.5
    corpora.write(documents, tmp_path / "a.parquet")
    assert pq.read_schema(tmp_path / "a.parquet").names[6:] == ["late"]
    assert loaded(tmp_path / "a.parquet") == documents


def test_other_files_are_refused(saved, tmp_path, refusal):
    assert "not a whole Parquet file" in refusal(saved("a.parquet", "text\n"))
    tables.write_table(tables.declare("vectors", [("text", pa.string())]).empty_table(), tmp_path / "b.parquet")
    assert "of kind 'vectors'" in refusal(tmp_path / "b.parquet")


def test_a_long_value_in_many_rows_is_not_expanded_all_at_once(tmp_path):
    column = pa.DictionaryArray.from_arrays([0] * 300, ["a" * (8 << 20)])
    pq.write_table(pa.table({"text": column}), tmp_path / "a.parquet", store_schema=False, compression="zstd")
    before, documents = pa.total_allocated_bytes(), corpora.read(tmp_path / "a.parquet")
    assert len(next(documents).text) == 8 << 20
    assert pa.total_allocated_bytes() - before < 200 << 20


def test_a_footer_that_contradicts_its_columns_is_refused(samples, refusal):
    assert "not a whole Parquet file" in refusal(samples / "damaged.parquet")
