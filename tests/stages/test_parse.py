import pytest

from polyevent.corpora.formats.tabular.parquet import write_documents
from polyevent.document import Document, Token
from polyevent.errors import PolyeventError
from polyevent.io.files import read_json
from polyevent.params import Params
from polyevent.parsing import load_parser
from polyevent.parsing.table import read_parses
from polyevent.shards import parsing
from polyevent.stages import parse
from polyevent.stages.harness import layout


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(documents, parser):
    write_documents(documents, layout.TEXT)
    parse.run(Params.model_construct(source="en", targets=["zh"], method="encoder", parser=parser))


def with_tree(*tokens):
    sentence = tuple(Token(start, end, None, None, head, None) for start, end, head in tokens)
    return Document("a", "He died now", "en", sentences=(sentence,))


def test_each_language_gets_its_parser_and_the_bytes_repeat(capsys, monkeypatch):
    monkeypatch.setattr(parsing, "SHARD_BYTES", 8)
    english = with_tree((0, 2, 2), (3, 11, 0))
    chinese = [Document(name, "总统辞职。军队攻击。"[: 3 * size], "zh") for size, name in enumerate("dabc")]
    run([*chinese, english], {"en": "given", "default": "none"})
    expected = zip([("zh", name) for name in "abc"], load_parser("none", "zh").parse(chinese[1:]), strict=True)
    assert read_parses(layout.PARSED) == {("en", "a"): english.sentences, **dict(expected)}
    record = read_json(layout.REPORTS / "gates/parse.json")
    assert record["skipped"] == {"documents with no words": 1}
    assert {check["passed"] for check in record["checks"]} == {True}
    out, err = capsys.readouterr()
    assert (out, "parse 5 of 5 shards: 100%" in err) == ("", True)
    first = layout.PARSED.read_bytes()
    run([*chinese, english], {"en": "given", "default": "none"})
    assert layout.PARSED.read_bytes() == first


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ([], "has no rows"),
        ([Document("a", " ", "en")], "has no rows"),
        ([with_tree((0, 2, 0))] * 2, "listed twice"),
        ([with_tree((0, 3, 0))], "has space around it"),
        ([with_tree((8, 12, 0))], "outside its text"),
        ([with_tree((1, 1, 0))], "is empty"),
        ([with_tree((0, 2, 0), (1, 7, 1))], "starts before the previous one ends"),
        ([with_tree((0, 2, 0), (3, 7, 3), (8, 11, 2))], "a tree is broken"),
        ([with_tree((0, 2, 0), (3, 7, 2))], "a tree is broken"),
        ([with_tree((0, 2, 0), (3, 7, 3))], "a tree is broken"),
        ([with_tree((0, 2, 0), (3, 7, -1))], "a tree is broken"),
    ],
)
def test_the_gate_stops_a_bad_table(documents, message):
    with pytest.raises(PolyeventError, match=message):
        run(documents, {"default": "given"})
    assert not layout.PARSED.exists()


def test_the_deepest_tree_passes():
    run([Document("a", "very " * 600 + "bombed", "en")], {"default": "none"})
    assert read_parses(layout.PARSED)["en", "a"][-1][-1][:2] == (3000, 3006)
