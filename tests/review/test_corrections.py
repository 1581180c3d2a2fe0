"""Corrected rounds as a corpus, and what they gained."""

import json
from pathlib import Path

import pytest

from polyevent import Document, PolyeventError, Trigger, corpora, review
from polyevent.corpora.ingest.assemble import assemble
from polyevent.corpora.ingest.settings import IngestSettings
from polyevent.corpora.supervision import supervision_of
from polyevent.report.summary import describe_scores
from polyevent.scoring.gain import gain, remember

KING, COUPLE, QUIET = "El viejo rey died ayer.", "La pareja wed en junio.", "Nada pasó en todo el día."


def marked(text, word, name, lang="es"):
    return Document(text, text, lang, (Trigger(text.index(word), text.index(word) + len(word), word, name),))


@pytest.fixture
def ingest(model):
    english = [marked(f"{who} died.", "died", "Life:Die", "en") for who in ("She", "He")]
    corpora.write(english, "en.jsonl")

    def run(schema=model.types, **spanish):
        settings = {"schema": schema, "reviewed": "reviewed", "corpora": {"en": {"train": "en.jsonl"}, "es": spanish}}
        return assemble("en", ["es"], IngestSettings.model_validate(settings))

    return run


def export(model, name, texts, lang="es", submit=True, keep=True, sample=False):
    """The tasks of these texts, submitted with their suggestions or with none."""
    batch = review.choose(model, texts, len(texts) * (not sample), lang=lang, sample=len(texts) * sample)
    tasks = json.loads(review.write(batch, "batch.json")[0].read_bytes())
    for task in tasks:
        result = [each for prediction in task["predictions"] for each in prediction["result"] if keep]
        task["annotations"] = [{"result": result, "was_cancelled": not submit}]
    Path("reviewed").mkdir(exist_ok=True)
    Path("reviewed", name).write_text(json.dumps(tasks * 2))  # as if imported twice


def labels(documents, lang="es"):
    return sorted((d.text, [trigger.text for trigger in d.triggers]) for d in documents if d.lang == lang)


def test_the_folder_need_not_exist_yet(ingest):
    assert labels(ingest().train) == []


def test_rounds_add_up_and_the_last_review_of_a_passage_wins(ingest, model):
    export(model, "round9.json", [KING, COUPLE])
    export(model, "round10.json", [KING, QUIET], keep=False)
    export(model, "round11.json", [COUPLE], submit=False, keep=False)
    assert labels(ingest().train) == [(KING, []), (COUPLE, ["wed"]), (QUIET, [])]


def test_a_review_replaces_a_training_document_and_leaves_gold_alone(ingest, model):
    corpora.write([marked(KING, "rey", "Life:Die")], "dev.jsonl")
    export(model, "1.json", [KING])
    export(model, "2.json", ["She died."], "en", keep=False)
    corpus = ingest(dev="dev.jsonl")
    assert labels(corpus.train + corpus.heldout, "en") == [("He died.", ["died"]), ("She died.", [])]
    assert (labels(corpus.train), labels(corpus.gold["dev"])) == ([], [(KING, ["rey"])])


def test_a_random_sample_is_measured_on_and_never_learnt_from(ingest, model):
    export(model, "1.json", [QUIET], sample=True)
    export(model, "2.json", [QUIET, KING])
    corpus = ingest()
    assert (labels(corpus.train), labels(corpus.gold["dev"])) == ([(KING, ["died"])], [(QUIET, [])])


def test_a_round_says_nothing_of_a_type_that_was_added_later(ingest, model):
    export(model, "1.json", [KING])
    export(model, "2.json", [QUIET], sample=True)
    assert supervision_of(ingest().train[-1]).covers is None
    corpus = ingest([*model.types, "Flood"])
    assert list(supervision_of(corpus.train[-1]).covers) == list(corpus.gold_card["es"]["types"]) == model.types


@pytest.mark.parametrize("languages", [["es", "es"], ["es", "en"]])
def test_brat_is_corrected_in_place(ingest, model, languages):
    review.write(review.choose(model, [KING, COUPLE], 2, lang=languages), "reviewed/1", "brat")
    review.write(review.choose(model, [QUIET], 0, lang="es", sample=1), "reviewed/2", "brat")
    for path in Path("reviewed").rglob("*.ann"):
        if path.with_suffix(".txt").read_text() != COUPLE:
            path.write_bytes(path.read_bytes().partition(b"\n")[2])
    corpus = ingest()
    assert (labels(corpus.train), labels(corpus.gold["dev"])) == ([(KING, ["died"])], [(QUIET, [])])


def test_any_language_is_learnt_from_but_it_must_be_given(ingest):
    corpora.write([marked("Il est mort.", "mort", "Life:Die", "fr-CA")], "reviewed/1.jsonl")
    corpora.write([marked(KING, "died", "Life:Die", None)], "reviewed/2.jsonl")
    with pytest.raises(PolyeventError, match=r"2\.jsonl: does not give the language .* reviewed/es"):
        ingest()
    Path("reviewed/es").mkdir()
    Path("reviewed/2.jsonl").rename("reviewed/es/2.jsonl")
    assert [document.lang for document in ingest().train] == ["en", "es", "fr"]


def described(gained):
    summary = {"source": "en", "heldout_source_f1": 1, "languages": {}, "split": "dev", "gain": gained}
    Path("summary.json").write_text(json.dumps(summary))
    Path("scores.json").write_text("{}")
    return describe_scores(Path())


@pytest.mark.parametrize(("right", "line"), [(51, "then 51.0. The gain is +1.0"), (80, "then 80.0. The gain is +30.0")])
def test_the_gain_is_measured_on_the_texts_that_both_models_tagged(model, right, line):
    def predictions(count):
        return [marked(f"{n} died", "died", "Life:Die" if n < count else "Other") for n in range(120)]

    assert gain(predictions(120), predictions(right), 180, {"es": None}) is None
    remember(predictions(0), "oldest", 40)
    remember(predictions(0), "replaced", 80)
    remember(predictions(50)[:60], "before", 80)
    remember(predictions(50)[60:100], "before", 80)
    remember(predictions(right), "this", 180)
    gained = gain(predictions(120), predictions(right), 180, {"es": None})
    text, figures = described(gained), gained["languages"]["es"]
    assert "from 80 to 180" in text and f"on 100 dev documents: F1 50.0, {line}" in text
    assert ("may be chance" in text) == (right == 51)
    if right == 80:  # 30 of 100 documents gain: 1.96 standard errors of a binomial are 9 points
        assert (figures["low"], figures["high"]) == pytest.approx((21, 39), abs=1.5)


def test_with_no_gold_the_gain_is_said_to_be_unmeasured(model):
    remember([], "before", 80)
    assert "What that gained was not measured" in described(gain([], [], 180, {}))
