"""The machine-translated baseline."""

import pandas as pd
import pytest

from polyevent import PolyeventError

TO_TRANSLATED = ("ingest", "parse", "embed", "align", "index", "translate")
FROM_FILE = "translate.sentences.es={from: file, path: data/raw/mt.jsonl}"


def translated(workspace, change):
    """The toy dictionary's translation of each text, with its words rearranged by `change`."""
    words = dict(line.split("\t") for line in workspace.raw("en-es.tsv").read_text(encoding="utf-8").splitlines())
    texts = (record["text"] for record in workspace.read("en/a.jsonl"))
    spanish = {text: [words[word] for word in text.lower().rstrip(".").split()] for text in texts}
    workspace.write(
        "mt.jsonl",
        ({"text": text, "translation": " ".join(change(spanish_words))} for text, spanish_words in spanish.items()),
    )
    return workspace


def test_labels_follow_their_words_into_the_translation_and_are_learnt(toy):
    def change(words):
        return ["enlazó" if word == "casarse" else word for word in reversed(words)]

    workspace = translated(toy(FROM_FILE), change).run()
    table = pd.read_parquet(workspace.folder / "data/translated/es.parquet")
    assert table["candidates"].map(list).tolist() == [[word] for word in table["word"]]
    labelled = table[table["types"].map(len) > 0]
    assert set(zip(labelled["word"], labelled["types"].map(tuple), strict=True)) == {
        ("murió", ("Life:Die",)),
        ("bombardeó", ("Conflict:Attack",)),
        ("pisó", ("Personnel:End-Position",)),
    }
    lost = workspace.report("gates/translate")["skipped"]["triggers that could not be carried into the es translation"]
    assert lost == (table["word"] == "enlazó").sum() > 0
    found = {row["type"]: row["f1"] for row in workspace.report("types")}
    assert found["es Life:Die"] > 80
    assert found["es Life:Marry"] == 0


def test_translations_that_carry_no_trigger_are_refused(toy):
    with pytest.raises(PolyeventError, match="Check that they are in es"):
        translated(toy(FROM_FILE), lambda words: ["nada"]).run(*TO_TRANSLATED)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("translate.sentences.de={from: apertium}", "names de, which is not a target"),
        ("translate.sentences.es={from: model}", "needs a name"),
        ("translate.sentences.es={from: apertium, path: a.csv}", "path does not go with"),
        ("translate.sentences.es={from: file, path: a.csv, missing: dictionary}", "only for wei2017"),
    ],
)
def test_bad_sources_are_refused(toy, setting, message):
    with pytest.raises(PolyeventError, match=message):
        toy(setting)
