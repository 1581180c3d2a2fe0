"""The trigger counts of the public corpora. docs/formats.md explains where they differ from the published ones."""

import json

import pytest

from polyevent import corpora

MINION = {
    "en": {"dev": 1688, "test": 1763},
    "es": {"train": 4830, "dev": 629, "test": 604},
    "tr": {"train": 6700, "dev": 880, "test": 814},
    "pl": {"dev": 1167, "test": 1234},
    "ja": {"train": 1298, "dev": 158, "test": 170},
}
COUNTS = {
    **{f"minion/{lang}/{split}.json": count for lang, splits in MINION.items() for split, count in splits.items()},
    "bkee/data.tar.gz/train": 5351,
    "bkee/data.tar.gz/dev": 1799,
    "bkee/data.tar.gz/test": 1567,
    "fewfc/train_base.json": 4009,
    "fewfc/test_base.json": 2728,
    "fewfc/train_trans.json": 844,
    "fewfc/test_trans.json": 3764,
    "cec/CEC.tar.gz": 5953,
    "m2e2/m2e2_annotations.zip/text_only_event.json": 1105,
    "wikievents/dev.jsonl": 345,
    "wikievents/test.jsonl": 365,
    "geneva/val.json": 1442,
    "geneva/test.json": 1893,
    "e3c/English.tar.gz": 4885,
    "e3c/Spanish.tar.gz": 4767,
    "e3c/French.tar.gz": 4312,
    "formats/brat": 20,
    "formats/timeml": 37,
}
BAD = {"bkee/data.tar.gz/train": 2 + 3, "cec/CEC.tar.gz": 1 + 1}  # triggers and arguments


@pytest.mark.parametrize("path", COUNTS)
def test_counts(path, public_data, loaded):
    log = corpora.ReadLog()
    documents = loaded(public_data / path, log=log)
    assert sum(len(corpora.gold_triggers(document)) for document in documents) == COUNTS[path]
    assert len(log.bad) == BAD.get(path, 0)


@pytest.mark.parametrize("lang", MINION)
def test_minion_is_joined_by_spaces_except_in_japanese(lang, public_data, loaded):
    for split in MINION[lang]:
        path = public_data / f"minion/{lang}/{split}.json"
        gap = "" if lang == "ja" else " "
        expected = [gap.join(json.loads(line)["tokens"]) for line in path.read_bytes().splitlines()]
        assert [document.text for document in loaded(path)] == expected
