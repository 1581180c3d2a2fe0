import json
from collections import Counter

import pytest

from polyevent import PolyeventError
from polyevent.corpora import gold_triggers
from polyevent.corpora.ingest import benchmarks
from polyevent.corpora.ingest.assemble import assemble
from polyevent.corpora.ingest.settings import IngestSettings
from polyevent.corpora.schemas import MINION16

BENCHMARK = IngestSettings(schema="minion16", benchmark="minion")


def triggers(documents):
    return Counter(document.lang for document in documents for _ in gold_triggers(document))


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Made-up passages: English and `xx` with a train split, and `yy` without."""
    for name in ("en/train", "en/dev", "en/test", "xx/train", "xx/dev", "xx/test", "yy/dev", "yy/test"):
        path = tmp_path / f"minion/{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        rows = ({"tokens": [name, str(n), "died"], "labels": ["O", "O", "B_Life:Die"], "pageID": n} for n in range(20))
        path.write_text("\n".join(map(json.dumps, rows)))
    monkeypatch.setenv("POLYEVENT_MIRROR", str(tmp_path))


def files(documents):
    return Counter(document.text.split()[0] for document in documents)


@pytest.mark.parametrize(
    ("source", "target", "learnt"),
    [("en", "xx", {"en/dev", "en/test"}), ("xx", "en", {"xx/train"}), ("yy", "xx", {"yy/dev", "yy/test"})],
)
def test_any_language_is_a_source_or_a_target(mirror, source, target, learnt):
    corpus = assemble(source, [target], BENCHMARK)
    assert files(corpus.train + corpus.heldout) == dict.fromkeys(learnt, 20)
    assert set(files(corpus.text)) == learnt | {f"{target}/train"}
    assert files(corpus.gold["test"])[f"{target}/test"] == 20


def test_with_no_train_split_half_of_dev_is_text(mirror):
    corpus = assemble("en", ["yy"], BENCHMARK)
    text, dev = files(corpus.text)["yy/dev"], files(corpus.gold["dev"])["yy/dev"]
    assert text and dev and text + dev == 20


def test_a_language_that_the_benchmark_lacks(mirror):
    with pytest.raises(PolyeventError, match=r"no data for de.*ingest\.corpora\.de"):
        benchmarks.minion("de", is_source=False)


def test_the_published_counts(public_data, monkeypatch):
    monkeypatch.setenv("POLYEVENT_MIRROR", str(public_data))
    corpus = assemble("en", ["pl", "ja"], BENCHMARK)
    assert triggers(corpus.train + corpus.heldout) == {"en": 1688 + 1763}
    assert len(corpus.heldout) == pytest.approx(260, abs=30)
    assert triggers(corpus.gold["test"]) == {"pl": 1234, "ja": 170}


def test_vietnamese_and_chinese(public_data, monkeypatch):
    monkeypatch.setenv("POLYEVENT_MIRROR", str(public_data))
    corpus = assemble("ja", ["vi", "zh"], BENCHMARK)
    test = {lang: [document for document in corpus.gold["test"] if document.lang == lang] for lang in ("vi", "zh")}
    types = {lang: {t.type for document in documents for t in document.triggers} for lang, documents in test.items()}
    assert len(test["vi"]) == 211 and types["vi"] == set(MINION16)
    assert types["zh"] == set(corpus.gold_card["zh"]["types"]) == set(benchmarks.FEWFC_TYPES.values())
    assert "rough check" in corpus.gold_card["zh"]["note"]
    assert corpus.skipped["training copies of a dev or test text"] >= 31 + 84
    assert not {document.text for document in corpus.text} & {document.text for document in test["vi"] + test["zh"]}
