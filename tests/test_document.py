import datetime
import json

import numpy as np
import pytest

from polyevent import Argument, Document, PolyeventError, Trigger, corpora, scoring
from polyevent.document import Token, with_ids

DIED = {"start": 4, "end": 8, "type": "Die"}


def test_a_dict_is_the_line_that_is_written_and_gives_the_document_that_is_read(tmp_path):
    victim = Argument(0, 3, "She", "Victim", 0.5)
    trigger = Trigger(4, 8, "died", "Die", 0.9, (), "Actual", (victim,), {"polarity": "POS"})
    tree = (Token(0, 3, "she", "PRON", 2, "nsubj"), Token(4, 8, "die", "VERB", 0, "root"))
    fields = {"day": datetime.date(2020, 1, 2), "text": "other", "big": 2**70}
    documents = [Document("a", "She died", "en", (trigger,), (tree,), fields), Document("b", "😀 " * 200_000)]
    corpora.write(documents, path := tmp_path / "out.jsonl")
    lines = list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))
    assert [document.to_dict() for document in documents] == lines
    assert list(map(Document.from_dict, lines)) == list(corpora.read(path))
    assert Document.from_dict(lines[0]).triggers == (trigger,)


def test_from_dict_takes_what_python_code_holds_and_leaves_it_unchanged():
    record = {"ID": 7, "Text": "She died", "language": "English", "Triggers": (DIED | {"end": np.int64(8)},)}
    before = dict(record)
    assert Document.from_dict(record) == Document("7", "She died", "en", (Trigger(4, 8, "died", "Die"),))
    assert record == before


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ("She died", "is 'She died'. Give an object"),
        ({"body": "x"}, r'no "text" among \["body"\]'),
        ({"text": b"x"}, "the text is b'x'. Give a string"),
        ({"text": "\ud83d"}, "cannot be held as JSON"),
        ({"text": "x", "id": [1]}, r"the id is \[1\]"),
        ({"text": "x", "lang": 3}, "the language is 3"),
        ({"text": "x", "triggers": "none"}, '"triggers" is "none"'),
        ({"text": "She died", "triggers": [DIED | {"text": "dead"}]}, 'the text there is "died"'),
        ({"text": "She died", "triggers": [DIED | {"arguments": [{"start": 0, "end": 3}]}]}, "has the role null"),
    ],
)
def test_from_dict_names_the_place_and_the_fault(record, message):
    with pytest.raises(PolyeventError, match=f"^row 3: .*{message}"):
        Document.from_dict(record, place="row 3")


def test_from_dict_can_leave_the_labels_unread():
    assert Document.from_dict({"text": "x", "triggers": [DIED]}, labels=False) == Document(text="x")


def test_a_document_needs_a_text_but_no_id():
    bare = Document(text="b")
    assert Document.from_dict({"text": "b"}) == Document.from_dict(bare.to_dict()) == bare
    assert [document.id for document in with_ids([Document("x", "a"), bare, bare])] == ["x", "1", "2"]
    assert bare.id == ""
    with pytest.raises(TypeError, match=r"Document\(text="):
        Document("She died")


def test_documents_without_ids_are_written_and_scored_by_position(tmp_path):
    gold = [Document(text="She died", triggers=(Trigger(4, 8, "died", "Die"),)), Document(text="No", triggers=())]
    corpora.write(gold, tmp_path / "out.csv")
    written = list(corpora.read(tmp_path / "out.csv"))
    assert [document.id for document in written] == ["0", "1"]
    assert scoring.score(gold, written).f1 == 100
