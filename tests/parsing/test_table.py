import pandas as pd
import pytest

from polyevent.document import Document, Token
from polyevent.io.tables import write_table
from polyevent.parsing.table import TOKENS, read_parses, to_table

DOCUMENTS = [Document("a", "Go. 🔥 Ran", "en"), Document("b", " ", "en"), Document("a", "Ya", "es")]
PARSES = [
    (
        (Token(0, 2, "go", "VERB", 0, "root"), Token(2, 3, ".", "PUNCT", 1, "punct")),
        (Token(4, 5, None, None, 2, None), Token(6, 9, "run", "VERB", 0, "root")),
    ),
    (),
    ((Token(0, 2, None, None, 0, None),),),
]


def test_parses_survive_a_file_that_pandas_reads(tmp_path):
    write_table(to_table(DOCUMENTS, PARSES), tmp_path / "t.parquet")
    assert read_parses(tmp_path / "t.parquet") == {("en", "a"): PARSES[0], ("es", "a"): PARSES[2]}
    row = pd.read_parquet(tmp_path / "t.parquet").iloc[3]
    assert list(row) == ["en", "a", 1, 2, 6, 9, "Ran", "run", "VERB", 0, "root"]


def test_no_documents_make_an_empty_table_with_its_schema(tmp_path):
    table = to_table([], [])
    write_table(table, tmp_path / "t.parquet")
    assert table.schema.equals(TOKENS, check_metadata=True)
    assert read_parses(tmp_path / "t.parquet") == {}


def test_documents_and_parses_must_pair_up():
    with pytest.raises(ValueError, match="shorter"):
        to_table(DOCUMENTS, PARSES[:2])
