from collections import Counter
from dataclasses import fields

import pyarrow as pa

from polyevent import Document, Trigger, corpora
from polyevent.corpora import trigger_codec

TEXT = "They shot him down."
FULL = Trigger(5, 18, "shot down", "Conflict:Attack", 0.25, ((5, 9), (14, 18)), "Actual")
NAMES = [field.name for field in fields(Trigger)]


def test_every_field_of_a_trigger_is_encoded():
    """Fails when `Trigger` gains a field that the codec lacks."""
    item = trigger_codec.encode(FULL)
    assert list(item) == trigger_codec.arrow_type().names == NAMES
    assert len(trigger_codec.COLUMNS + trigger_codec.OPTIONAL_COLUMNS) == len(NAMES)
    assert trigger_codec.decode(pa.scalar(item, trigger_codec.arrow_type()).as_py()) == FULL
    mark = trigger_codec.parse(item, Counter())
    assert {name: getattr(mark, name) for name in NAMES} == item


def test_a_table_keeps_every_field_and_a_score_of_zero(loaded, tmp_path):
    triggers = (Trigger(0, 4, "They", "NA", 0.0), FULL)
    corpora.write([Document("a", TEXT, "en", triggers)], tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()[1:] == [
        f"a,en,{TEXT},0,4,They,NA,0.0,,",
        f"a,en,{TEXT},5,18,shot down,Conflict:Attack,0.25,5-9;14-18,Actual",
    ]
    assert loaded(tmp_path / "a.csv")[0].triggers == triggers
