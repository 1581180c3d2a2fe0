import pytest

from polyevent.document import Document
from polyevent.params import Params
from polyevent.parsing import load_parser
from polyevent.parsing.table import to_table
from polyevent.shards import parsing, versions
from polyevent.shards.workers import Workers

PARAMS = Params.model_construct(source="en", targets=[], parser={"default": "none"})


@pytest.fixture
def parse(tmp_path, monkeypatch):
    """Checks the table against the parser's own, and gives the number of shards that were parsed."""
    monkeypatch.setattr(parsing, "SHARD_BYTES", 1000)

    def run(documents):
        parsed = []
        table = parsing.parse_corpus(documents, PARAMS, tmp_path, Workers(task=lambda s: parsed.append(s) or s()))
        assert table == to_table(documents, load_parser("none", "en").parse(documents))
        return len(parsed)

    return run


@pytest.fixture
def documents():
    return [Document(str(number), f"On day {number}, he died. She left.", "en") for number in range(400)]


def test_one_changed_document_is_parsed_alone_and_the_store_does_not_grow(parse, documents, tmp_path):
    shards = parse(documents)
    assert (shards > 15, parse(documents)) == (True, 0)
    for number in range(0, 400, 80):
        documents[number].text = "Rebels attacked."
        assert 1 <= parse(documents) <= 3
    assert len(list(tmp_path.iterdir())) <= shards + 2
    parse(documents[:1])
    assert len(list(tmp_path.iterdir())) == 1


def test_a_damaged_shard_is_parsed_again(parse, documents, tmp_path):
    parse(documents)
    path = min(tmp_path.iterdir())
    path.write_bytes(path.read_bytes()[:-10])
    assert parse(documents) == 1


@pytest.mark.parametrize("name", ["polyevent", "icu4py"])
def test_another_version_parses_everything(parse, documents, monkeypatch, name):
    shards = parse(documents)
    assert name in versions.installed_versions()
    monkeypatch.setitem(versions.installed_versions(), name, "another")
    assert parse(documents) == shards


def test_a_parsers_files_are_part_of_the_fingerprint_and_a_worker_must_have_them(tmp_path):
    for kind in ("tokenize", "pos", "depparse"):
        (tmp_path / "es" / kind).mkdir(parents=True)
        (path := tmp_path / "es" / kind / "own.pt").write_text("weights")
    before = parsing.ParserSpec.of(str(tmp_path), "es")
    path.write_text("others")
    assert parsing.ParserSpec.of(str(tmp_path), "es").files != before.files
    with pytest.raises(parsing.PolyeventError, match="Give every worker that folder"):
        before.load()
