import logging
import random
import shutil

import pandas as pd
import pytest

import polyevent
from polyevent import PolyeventError
from polyevent.detectors.neural import fitting

UP_TO_TRAIN = ("ingest", "parse", "embed", "align", "index", "translate")


def f1(workspace, lang="es"):
    return workspace.report("scores")["accurate"][lang]["f1"]


def test_english_labels_give_a_spanish_detector(trained):
    choices = pd.read_parquet(trained.folder / "data/choices.parquet")
    assert not list(trained.model.rglob("choices.parquet"))  # it spells out the training text
    assert f1(trained) > 90
    assert set(choices.query("word == 'died'")["translation"]) == {"murió"}


def test_shuffling_the_targets_labels_leaves_zero_shot_weights_identical(toy, method, trained):
    shuffled = toy(*method)
    for name in ("es.train.jsonl", "es.dev.jsonl"):
        records = shuffled.read(name)
        types = [trigger["type"] for record in records for trigger in record["triggers"]]
        random.Random(0).shuffle(types)
        for record in records:
            record["triggers"] = [{"start": 0, "end": 2, "type": types.pop()} for _ in record["triggers"]]
        shuffled.write(name, records)
    shuffled.run()
    assert shuffled.weights == trained.weights
    assert (shuffled.model / "card.json").read_bytes() == (trained.model / "card.json").read_bytes()
    assert f1(shuffled) < 50


def test_another_seed_gives_other_weights(toy, method, trained):
    assert toy(*method, "seed=1").run().weights != trained.weights


@pytest.mark.parametrize("weight", [0.7, 0])
def test_target_labels_teach_what_the_source_lacks(toy, weight):
    workspace = toy("ingest.target_labels=all", f"train.lambda={weight}")
    records = workspace.read("es.train.jsonl")
    for record in records:
        if (start := record["text"].find("cantó")) >= 0:
            record["triggers"] = [{"start": start, "end": start + 5, "type": "Contact:Meet"}]
    workspace.write("es.train.jsonl", records)
    (document,) = polyevent.load(workspace.run().model).tag("Ella cantó hoy.")
    assert [trigger.type for trigger in document.triggers] == ["Contact:Meet"]


def test_nothing_to_learn_from_is_an_error(toy):
    with pytest.raises(PolyeventError, match=r"train\.lambda is 0"):
        toy("train.lambda=0").run()


def test_the_direction_can_be_reversed(toy):
    workspace = toy("source=es", "targets=[en]", "ingest.corpora.en={dev: data/raw/en}").run()
    assert workspace.report("scores")["accurate"]["en"]["recall"] > 70  # Spanish has three of the four types


def test_a_target_with_no_data_at_all_is_said_to_be_unmeasured(toy, caplog):
    with caplog.at_level(logging.INFO):
        workspace = toy("ingest.corpora.es={}").run()
    assert workspace.report("scores") == {"accurate": {}, "fast": {}}
    assert "es: accuracy was not measured" in caplog.text
    assert [t.text for t in next(polyevent.load(workspace.model).tag("Ella murió.")).triggers] == ["murió"]


def test_gold_data_with_no_event_gives_no_score(toy, caplog):
    workspace = toy("ingest.corpora.es.dev=calm.jsonl")
    (workspace.folder / "calm.jsonl").write_text('{"text": "Ella duerme hoy.", "triggers": []}\n')
    assert workspace.run().report("scores") == {"accurate": {}, "fast": {}}
    assert "es: none of its 1 dev documents has an event" in caplog.text


def test_two_triggers_in_one_chinese_word_and_two_types_on_one_span_are_found(toy, method, tiny_encoder):
    encoder = shutil.copytree(tiny_encoder, tiny_encoder.with_name(f"copy-{method[0]}"))
    workspace = toy(
        *method,
        "targets=[zh]",
        "ingest.corpora.zh={train: data/raw/zh.jsonl}",
        "ingest.target_labels=all",
        f"embed.vectors={{default: {{from: encoder, name: {encoder}}}}}",
        "align.dictionaries={en-zh: [data/raw/en-zh.tsv]}",
    )
    marks = {
        "被打死了。": [(2, 3, "Conflict:Attack"), (3, 4, "Life:Die")],
        "走了。": [(1, 2, "Movement:Transport"), (1, 2, "Personnel:End-Position")],
        "睡了。": [],
    }
    records = [
        {"text": who + deed + "。" * tail, "triggers": [{"start": a, "end": b, "type": kind} for a, b, kind in spans]}
        for who in "他她"
        for deed, spans in marks.items()
        for tail in range(3)
    ]
    workspace.write("zh.jsonl", records)
    workspace.raw("en-zh.tsv").write_text("he\t他\nshe\t她\ndied\t死\nbombed\t打\nslept\t睡\n", encoding="utf-8")
    workspace.run()
    shutil.rmtree(encoder)  # the model has its own copy, which the unseen word needs
    *tagged, _ = polyevent.load(workspace.model).tag(["他被打死了。", "他走了。", "新词"])
    assert [[(t.start, t.end, t.type) for t in document.triggers] for document in tagged] == list(marks.values())[:2]


def test_an_interrupted_training_resumes_to_the_same_weights(toy, method, trained, monkeypatch, caplog):
    broken = toy(*method).run(*UP_TO_TRAIN)
    save = fitting.save_checkpoint

    def save_then_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(fitting, "save_checkpoint", save_then_stop)
        with pytest.raises(KeyboardInterrupt):
            broken.run("train")
    assert not broken.model.exists()
    with caplog.at_level(logging.INFO):
        broken.run("train")
    assert "resuming after epoch 1 of 2" in caplog.text
    assert broken.weights == trained.weights


def test_skipgram_vectors_serve_unseen_words_from_the_model_folder(toy):
    workspace = toy("embed.vectors={default: {from: skipgram, dimensions: 16}}").run()
    shutil.rmtree(workspace.folder / "data")
    assert polyevent.load(workspace.model).detector.reader.space.lookup("es", ["bombardearon"]).any()
