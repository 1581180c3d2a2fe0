"""Reading back what was written gives the same documents, or the loss is reported."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyevent import Document, PolyeventError, Trigger, corpora

AWKWARD = "ab #O-_,;|'\"=\\\t\r\n\x00\x85\xa0\u2028\ufeffé\u0301打。🔥"
NAMES = st.text("aB:-_ ='打", min_size=1, max_size=5).filter(lambda name: name == name.strip())


@st.composite
def document(draw):
    text = draw(st.text(AWKWARD, max_size=24))
    triggers = {}
    for _ in range(draw(st.integers(0, 4)) if text else 0):
        edges = sorted(draw(st.sets(st.integers(0, len(text)), min_size=2, max_size=4)))
        spans = tuple(zip(edges[::2], edges[1::2], strict=False))
        words = " ".join(text[start:end] for start, end in spans)
        score, realis = draw(st.none() | st.floats(0, 1)), draw(st.sampled_from([None, "Actual"]))
        trigger = Trigger(spans[0][0], spans[-1][1], words, draw(NAMES), score, spans if spans[1:] else (), realis)
        if words.strip():
            triggers[trigger.start, trigger.end, trigger.type, trigger.fragments] = trigger
    labelled = tuple(triggers[key] for key in sorted(triggers)) if triggers or draw(st.booleans()) else None
    return Document(draw(st.text(AWKWARD, min_size=1, max_size=6)), text, draw(st.sampled_from([None, "es"])), labelled)


@pytest.mark.parametrize("format", ["jsonl", "parquet", "csv", "tsv", "brat", "conll"])
@given(documents=st.lists(document(), min_size=1, max_size=3, unique_by=lambda each: each.id))
def test_round_trip(format, documents, tmp_path_factory, loaded):
    path = tmp_path_factory.mktemp("trip") / "out"
    losses = corpora.write(documents, path, format)

    def held(each):
        lost = {name: None for name, part in (("score", "scores"), ("realis", "realis values")) if part in losses}
        triggers = each.triggers and tuple(replace(trigger, **lost) for trigger in each.triggers)
        return replace(each, triggers=triggers, lang=None if "languages" in losses else each.lang)

    assert losses.keys() <= set(corpora.FORMATS[format].lacks)
    assert {each.id: each for each in loaded(path, format, suggestions=True)} == {
        each.id: held(each) for each in documents
    }


def test_tbf_reads_back_beside_its_texts(samples, loaded, tmp_path):
    documents = loaded(samples / "native.jsonl")[:3]
    corpora.write(documents, tmp_path / "texts", "brat")
    assert corpora.write(documents, tmp_path / "a.tbf")["texts"] == 3
    assert [d.triggers for d in loaded(tmp_path / "a.tbf", texts=tmp_path / "texts")] == [d.triggers for d in documents]


def test_losses_are_reported(samples, loaded, tmp_path, caplog):
    corpora.write(loaded(samples / "native.jsonl"), tmp_path / "a.conll")
    assert "conll could not hold scores: 1; realis values: 1; other fields: 4." in caplog.text


def test_gzip_output_is_deterministic_and_keeps_trees(samples, loaded, tmp_path):
    documents = loaded(samples / "trees.conllu")
    for name in "ab":
        corpora.write(documents, tmp_path / f"{name}.jsonl.gz")
    assert (tmp_path / "a.jsonl.gz").read_bytes() == (tmp_path / "b.jsonl.gz").read_bytes()
    assert loaded(tmp_path / "a.jsonl.gz") == documents


@pytest.mark.parametrize("format", corpora.WRITABLE)
def test_a_failure_leaves_nothing(format, tmp_path):
    def failing():
        yield Document("a", "x", triggers=())
        raise PolyeventError("stop")

    with pytest.raises(PolyeventError, match="stop"):
        corpora.write(failing(), tmp_path / "out", format)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "format", "message"),
    [
        ("a.conllu", None, "only read"),
        ("a.zip", None, "not written"),
        ("a.ann", None, "--to brat"),
        ("", None, "folder"),
    ],
)
def test_outputs_that_cannot_be_written(name, format, message, tmp_path):
    with pytest.raises(PolyeventError, match=message):
        corpora.write([], tmp_path / name, format)
