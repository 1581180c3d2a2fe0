"""Many records, and one long one, in little memory."""

import csv
import json
import random
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq
import pytest

from polyevent import Document, Trigger, corpora
from polyevent.corpora import scratch_database
from polyevent.corpora.formats.json import jsonl
from polyevent.corpora.formats.tabular import parquet


@pytest.fixture
def spilling(monkeypatch):
    """Ids leave memory after a few."""
    monkeypatch.setattr(scratch_database, "MAX_IN_MEMORY", 50)


def peak_memory(source, target):
    tracemalloc.start()
    try:
        corpora.write(corpora.read(source, options=corpora.ReadOptions(labels=False)), target)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_an_id_that_has_left_memory_is_still_refused(spilling, saved, refusal):
    records = [{"id": f"a\0{n}", "text": "x"} for n in range(500)]
    path = saved("a.jsonl", [*records, records[6] | {"lang": "es"}, records[6]])
    assert refusal(path).startswith(f'{path}:502: the id "a\\u00006" was already used at {path}:7.')


def test_repeated_texts_are_numbered_across_spills_and_threads(spilling, saved):
    texts = [str(n) for n in random.Random(0).choices(range(100), k=600)]
    documents = corpora.read(saved("a.jsonl", [{"text": text} for text in texts]))
    found = [next(documents) for _ in range(300)]
    with ThreadPoolExecutor(1) as pool:
        found += pool.submit(list, documents).result()
    for position, (text, document) in enumerate(zip(texts, found, strict=True)):
        first, copy = found[texts.index(text)].id, texts[: position + 1].count(text)
        assert document.id == (first if copy == 1 else f"{first}-{copy}")


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_memory_does_not_grow_with_the_records(suffix, spilling, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_BYTES", 1)
    peaks = []
    for count in 1, 1100, 6000:  # the first run imports what the others need
        source, target = tmp_path / f"in.{suffix}", tmp_path / f"out.{suffix}"
        corpora.write((Document(f"document {n}", f"He died {n} times.") for n in range(count)), source)
        peaks.append(peak_memory(source, target))
        assert sum(1 for _ in corpora.read(target)) == count
    assert peaks[2] < peaks[1] + 300_000


def test_a_book_beyond_the_limit_of_a_record_is_held_once(tmp_path):
    size = 70 << 20
    (tmp_path / "book.txt").write_bytes(b"He died. " * (size // 9))
    assert peak_memory(tmp_path / "book.txt", tmp_path / "book.jsonl") < 1.2 * size
    assert (tmp_path / "book.jsonl").stat().st_size > size


@pytest.mark.parametrize("fields", [{}, {"year": 1}])
@pytest.mark.parametrize("count", [None, 0, 7])
def test_a_line_written_in_pieces_is_the_same_line(count, fields, tmp_path, monkeypatch):
    triggers = None if count is None else tuple(Trigger(n, n + 1, "a", "Die", 0.5) for n in range(count))
    document = Document("a", 'a "🔥"\r\n\\' * 9, "es", triggers, fields=fields)
    corpora.write([document], tmp_path / "whole.jsonl")
    monkeypatch.setattr(jsonl, "PIECE", 5)
    monkeypatch.setattr(jsonl, "TRIGGERS_AT_ONCE", 3)
    corpora.write([document], tmp_path / "pieces.jsonl")
    assert (tmp_path / "pieces.jsonl").read_bytes() == (tmp_path / "whole.jsonl").read_bytes()


def test_a_table_does_not_repeat_a_long_text_for_each_trigger(tmp_path, loaded):
    text = "He died. " * 4000
    document = Document("a", text, "en", tuple(Trigger(n, n + 4, "died", "Die") for n in range(3, 900, 9)))
    corpora.write([document], tmp_path / "a.csv")
    assert (tmp_path / "a.csv").stat().st_size < 2 * len(text)
    assert loaded(tmp_path / "a.csv") == [document]


@pytest.mark.parametrize("indent", [None, 1])
def test_integers_beyond_64_bits_pass_through_exactly(indent, saved, loaded, tmp_path):
    fields = {"big": 2**64 + 1, "low": -(2**63) - 1, "deep": {"ids": [10**30 + 1, 1, True]}, "real": 1e30}
    records = [{"id": 10**25 + 1, "text": "x", **fields}, {"id": "b", "text": "x", "big": 2**64 + 1}]
    documents = loaded(saved("a.jsonl", "\n".join(json.dumps(record, indent=indent) for record in records)))
    for suffix in "jsonl", "parquet", "csv":
        corpora.write(documents, tmp_path / f"b.{suffix}")
    written = json.loads((tmp_path / "b.jsonl").read_text().splitlines()[0])
    assert repr(written) == repr({"id": str(10**25 + 1), "lang": None, "text": "x", **fields})
    assert [d.fields for d in loaded(tmp_path / "b.parquet")] == [fields, {"big": 2**64 + 1}]
    assert parquet.from_table(pq.read_table(tmp_path / "b.parquet"))[0].fields == fields
    with (tmp_path / "b.csv").open(encoding="utf-8-sig") as stream:
        assert [row["low"] for row in csv.DictReader(stream)] == ["-9223372036854775809", ""]


def test_text_json_and_csv_need_only_orjson(saved, samples, tmp_path):
    code = (
        "import sys; before = set(sys.modules); from polyevent import corpora; import polyevent.cli.corpus_options\n"
        "for path in sys.argv[2:]: corpora.write(corpora.read(path), sys.argv[1])\n"
        "print(*sorted({name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names))"
    )
    inputs = [saved("a.txt", "x"), *(samples / name for name in ("native.jsonl", "articles.csv", "triggers.csv"))]
    run = subprocess.run([sys.executable, "-c", code, tmp_path / "o.jsonl", *inputs], capture_output=True, check=True)
    assert [name for name in run.stdout.split() if not name.startswith(b"_sysconfig")] == [b"orjson", b"polyevent"]
