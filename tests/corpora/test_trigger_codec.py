from collections import Counter
from dataclasses import fields, replace

import pyarrow as pa

from polyevent import Argument, Document, Trigger, corpora
from polyevent.corpora import trigger_codec
from polyevent.corpora.records import Mark

TEXT = "They shot him down."
FULL = Trigger(5, 18, "shot down", "Conflict:Attack", 0.25, ((5, 9), (14, 18)), "Actual")
NAMES = [field.name for field in fields(Trigger)]


def test_every_field_of_a_trigger_is_encoded():
    """Fails when `Trigger` gains a field that the codec lacks."""
    full = replace(FULL, arguments=(Argument(10, 13, "him", "Target", 0.5),), attributes={"tense": "Past"})
    item, kind = trigger_codec.encode(full), trigger_codec.arrow_type(with_arguments=True)
    assert list(item) == kind.names == NAMES
    assert len(trigger_codec.COLUMNS + trigger_codec.OPTIONAL_COLUMNS) == len(NAMES)
    assert trigger_codec.decode(pa.scalar(item, kind).as_py()) == full
    mark = trigger_codec.parse(item, Counter())
    assert {name: getattr(mark, name) for name in NAMES} == item | {
        "arguments": [Mark(10, 13, "him", "Target", 0.5, None)]
    }


def test_a_table_keeps_every_field_and_a_score_of_zero(loaded, tmp_path):
    triggers = (Trigger(0, 4, "They", "NA", 0.0), FULL)
    corpora.write([Document("a", TEXT, "en", triggers)], tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()[1:] == [
        f"a,en,{TEXT},0,4,They,NA,0.0,,",
        f"a,en,{TEXT},5,18,shot down,Conflict:Attack,0.25,5-9;14-18,Actual",
    ]
    assert loaded(tmp_path / "a.csv")[0].triggers == triggers
