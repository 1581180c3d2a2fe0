"""Offsets, and the policy on bad annotations."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyevent import Trigger, corpora
from polyevent.corpora.offsets import from_utf16


def record(text, start, end, quoted=None, **more):
    return {"text": text, "triggers": [{"start": start, "end": end, "text": quoted, "type": "T", **more}]}


def test_line_ends_are_not_translated(saved, loaded, spans):
    assert loaded(saved("a.txt", "Calm.\r\nHe died."))[0].text[10:14] == "died"
    assert spans(saved("a.ann", "T1\tDie 10 14\tdied\r\nE1\tDie:T1\r\n")) == [[(10, 14, "died", "Die")]]


def test_a_trigger_far_into_a_text_is_kept(saved, spans):
    path = saved("a.json", [{"tokens": ["very"] * 600 + ["bombed"], "labels": ["O"] * 600 + ["B_Attack"]}])
    assert spans(path) == [[(3000, 3006, "bombed", "Attack")]]


def test_the_message_shows_both_texts(saved, refusal):
    path = saved("train.jsonl", [record("José hoy died ayer", 10, 14, "died")])
    assert refusal(path) == (
        f'{path}:1: trigger "died" is at 10-14, but the text there is "ied ". Were the offsets counted in bytes?'
    )


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (record("🔥 Rebels attacked.", 10, 18, "attacked"), '"ttacked.". Were the offsets counted in UTF-16'),
        (record("🔥 Rebels attacked.", 10, 18), 'not the word "attacked". Were the offsets counted in UTF-16'),
        (record("🔥 died", 3, 7, "died"), "UTF-16"),
        (record("Calm.\r\nHe died.", 9, 13, "died"), "each CRLF line end as one"),
        (record("A\nB\nHe died.", 9, 13, "died"), "when the text had CRLF"),
        (record("He died.", 3, 6, "died"), "Is the end included?"),
        (record("He died.", 4, 8, "died"), "counted from 1"),
        (record("He died.", 2, 7, "died"), 'the text there is " died"'),
        (record("He died.", 3, 70), "the text ends at 8"),
        (record("He died.", -5, -1, "died"), "has the offset -5"),
        (record("He died.", 3.5, 7), "has the offset 3.5"),
        (record("He died.", True, 7), "has the offset true"),
        (record("a" * 2000, 0, 2000), "covers over 1,000 characters"),
        (record("He died.", 3, 3), "empty"),
        (record("He died.", 2, 3), "only white space"),
        (record("He died.", 3, 7, "died", type=None), "has the type null"),
        (record("He died.", 3, 7, "died", score="high"), 'has the score "high"'),
        (record("He died.", 0, 7, fragments=[[3, 7], [0, 2]]), "out of order"),
        (record("He died.", 0, 7, fragments=[3, 7]), "pairs"),
        ({"text": "He died.", "triggers": ["died"]}, 'a trigger is "died"'),
        ({"text": "He died.", "triggers": "died"}, "Give a list"),
    ],
)
def test_the_cause_is_named(item, cause, saved, refusal):
    assert cause in refusal(saved("a.jsonl", [item]))


def test_offsets_declared_as_utf16_are_converted(saved, spans):
    path = saved("a.jsonl", [record("🔥 Rebels attacked.", 10, 18, "attacked")])
    assert spans(path, utf16=True) == [[(9, 17, "attacked", "T")]]


def test_utf16_does_not_move_offsets_that_come_from_tokens(saved, spans):
    assert spans(saved("a.conll", "🔥 O\ndied B-T\n"), utf16=True) == [[(2, 6, "died", "T")]]


@given(st.text("a🔥é𠀀"), st.text("b😀", min_size=1))
def test_utf16_agrees_with_the_codec(before, inside):
    start, end = (len(text.encode("utf-16-le")) // 2 for text in (before, before + inside))
    assert from_utf16(before + inside + "🔥")([(start, end)]) == [(len(before), len(before + inside))]


def test_numbers_as_pandas_and_people_write_them(saved, spans):
    assert spans(saved("a.jsonl", [record("He died.", 3.0, "7")])) == [[(3, 7, "died", "T")]]


def test_a_trigger_listed_twice_counts_once(saved, spans):
    item, log = record("He died.", 3, 7, "died"), corpora.ReadLog()
    item["triggers"] *= 2
    assert spans(saved("a.jsonl", [item]), log=log) == [[(3, 7, "died", "T")]]
    assert log.skipped == {"triggers listed twice": 1}


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_under_one_percent_is_set_aside_and_still_gold(suffix, saved, loaded, tmp_path, caplog):
    path = saved("a.jsonl", [record("He died.", 0, 4, "died")] + [record("He died.", 3, 7, "died")] * 100)
    log = corpora.ReadLog()
    documents = loaded(path, log=log)
    assert (log.documents, log.triggers, log.skipped) == (101, 100, {"bad annotations": 1})
    assert log.bad[0].startswith(f"{path}:1: ") and log.bad[0] in caplog.text
    corpora.write(documents, tmp_path / f"b.{suffix}")
    for first in documents[0], loaded(tmp_path / f"b.{suffix}")[0]:
        assert (first.triggers, corpora.gold_triggers(first)) == ((), (Trigger(0, 4, "died", "T"),))
    assert loaded(tmp_path / f"b.{suffix}", labels=False)[0].fields == {}


def test_one_percent_stops_the_read_with_the_first(saved, refusal):
    message = refusal(saved("a.jsonl", ([record("He died.", 3, 7, "died")] * 99 + [record("x", 0, 1, "y")]) * 2))
    assert "a.jsonl:100: " in message and "2 of 200" in message


def test_token_positions_as_pandas_and_people_write_them(saved, spans):
    event = {"event_type": "T", "trigger": {"start": "1", "end": 2.0}}
    assert spans(saved("a.json", [{"tokens": ["He", "died"], "event_mentions": [event]}])) == [[(3, 7, "died", "T")]]


SENTENCES = [("Él y José murieron allí.\r\nSí.", "murieron"), ("Ana, sí.\r\nY\r\nellos atacaron la vía.", "atacaron")]


@pytest.mark.parametrize(
    ("count", "left", "right", "remedy"),
    [
        (len, 0, -1, "Add 1 to every end"),
        (len, 1, 1, "Subtract 1 from every start and end"),
        (len, 1, 0, "Subtract 1 from every start."),
        (lambda text: len(text.encode()), 0, 0, "counted in bytes? Count characters"),
    ],
)
def test_unquoted_spans_that_are_wrong_in_one_way_are_refused(count, left, right, remedy, saved, refusal):
    starts = [(text, count(text.partition(word)[0]), len(word)) for text, word in SENTENCES]
    records = [record(text, start + left, start + length + right) for text, start, length in starts]
    assert remedy in refusal(saved("a.jsonl", records))


def test_line_ends_counted_as_one_are_refused_and_the_remedy_works(saved, refusal, spans):
    text = "Calm.\r\nRain.\r\nHe died there."
    assert "line ends to LF" in refusal(saved("a.jsonl", [record(text, 15, 19)]))
    assert spans(saved("a.jsonl", [record(text.replace("\r", ""), 15, 19)])) == [[(15, 19, "died", "T")]]


@pytest.mark.parametrize(
    "records",
    [
        [record("两人死亡了。", 2, 4), record("사람이 사망했다", 4, 6), record("เขาตายแล้ว", 3, 6)],
        [record("وقتل رجل", 1, 4), record("ثم قتل رجل", 3, 6), record("ثم مات رجل", 3, 6)],
        [record("He died.", 3, 6, "die")],
    ],
)
def test_spans_inside_words_may_be_right(records, saved, loaded):
    assert [len(d.triggers) for d in loaded(saved("a.jsonl", records))] == [1] * len(records)


def test_a_span_past_the_end_of_plain_text_is_not_blamed_on_utf16(saved, refusal):
    assert refusal(saved("a.jsonl", [record("He died", 5, 9)])).endswith("code points from 0, end excluded.")
