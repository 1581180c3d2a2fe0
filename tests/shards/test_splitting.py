import random

from hypothesis import given
from hypothesis import strategies as st

from polyevent.document import Document, Token
from polyevent.shards.splitting import decode_documents, encode_document, split_into_shards


@given(st.lists(st.binary(min_size=1, max_size=40)), st.integers(1, 100))
def test_runs_keep_every_line_in_order_and_within_bounds(lines, size):
    runs = list(split_into_shards(lines, size))
    assert [line for run in runs for line in run] == lines
    assert all(sum(map(len, run[:-1])) < 2 * size for run in runs)
    assert all(sum(map(len, run)) >= size // 2 for run in runs[:-1])


def test_an_insertion_changes_few_runs():
    chance = random.Random(0)
    lines = [chance.randbytes(chance.randrange(20, 200)) for _ in range(10_000)]
    before = set(map(tuple, split_into_shards(lines, 10_000)))
    assert 90 < len(before) < 130
    for at in range(0, 10_000, 500):
        assert len(set(map(tuple, split_into_shards([*lines[:at], b"new" * 30, *lines[at:]], 10_000))) - before) <= 4


@given(st.text())
def test_a_document_travels_unchanged(text):
    trees = ((Token(0, 0, text, None, 0, "root"),),)
    lines = [
        encode_document(Document("a", text, "es", None, trees, {"n": 10**30})),
        encode_document(Document(text, "\r\x0b\x85")),
    ]
    documents = [Document("a", text, "es", None, trees), Document(text, "\r\x0b\x85")]
    assert decode_documents(b"\n".join(lines)) == (documents, [f'{{"n":{10**30}}}', None])
