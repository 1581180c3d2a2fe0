"""The committed sample corpus and its seed dictionaries are well formed."""

import json
from collections import Counter
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parents[1] / "data" / "sample"
LABELLED = ["en.train", "es.dev", "zh.dev"]
UNLABELLED = ["es.unlabelled", "zh.unlabelled"]
TYPES = {
    "Business:Start-Org",
    "Conflict:Attack",
    "Conflict:Demonstrate",
    "Contact:Meet",
    "Contact:Phone-Write",
    "Justice:Arrest-Jail",
    "Life:Be-Born",
    "Life:Die",
    "Life:Divorce",
    "Life:Injure",
    "Life:Marry",
    "Movement:Transport",
    "Personnel:End-Position",
    "Personnel:Start-Position",
    "Transaction:Transfer-Money",
    "Transaction:Transfer-Ownership",
}


def lines(filename):
    return (SAMPLE / filename).read_text(encoding="utf-8").splitlines()


def records(name):
    return [json.loads(line) for line in lines(f"{name}.jsonl")]


@pytest.mark.parametrize("name", LABELLED)
def test_triggers_match_their_spans_in_order(name):
    for record in records(name):
        end = 0
        for trigger in record["triggers"]:
            assert end <= trigger["start"] < trigger["end"] <= len(record["text"]), record["id"]
            end = trigger["end"]
            assert record["text"][trigger["start"] : end] == trigger["text"], record["id"]


@pytest.mark.parametrize("name", LABELLED)
def test_labelled_files_have_every_type_and_negatives(name):
    triggers = [record["triggers"] for record in records(name)]
    assert {trigger["type"] for found in triggers for trigger in found} == TYPES
    assert [] in triggers


@pytest.mark.parametrize("name", UNLABELLED)
def test_unlabelled_files_have_no_triggers(name):
    assert {frozenset(record) for record in records(name)} == {frozenset({"id", "lang", "text"})}


@pytest.mark.parametrize("name", LABELLED + UNLABELLED)
def test_language_matches_the_file_name(name):
    assert {record["lang"] for record in records(name)} == {name.split(".")[0]}


@pytest.mark.parametrize("key", ["id", "text"])
def test_unique_across_files(key):
    counts = Counter(record[key] for name in LABELLED + UNLABELLED for record in records(name))
    assert [value for value, count in counts.items() if count > 1] == []


@pytest.mark.parametrize("filename", ["en-es.tsv", "en-zh.tsv"])
def test_dictionaries_hold_distinct_lower_case_pairs(filename):
    pairs = lines(filename)
    assert len(set(pairs)) == len(pairs) > 0
    for pair in pairs:
        english, translation = pair.split("\t")
        for side in (english, translation):
            assert side == side.strip().lower() != "", pair
