import io
import json
import logging
import math
import shutil
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch

import polyevent
from polyevent import Argument, Document, PolyeventError, Trigger
from polyevent.corpora.supervision import Supervision, with_supervision
from polyevent.detectors.card import LanguageCard, NetworkCard
from polyevent.detectors.examples import NO_EVENT, Divider, Event, Example, RoleSpan, training_examples
from polyevent.detectors.loading import LoadOptions
from polyevent.detectors.model_hash import content_hash
from polyevent.detectors.neural.arguments.decoding import argument_spans, attribute_values
from polyevent.detectors.neural.arguments.describer import Describer
from polyevent.detectors.neural.arguments.head import ArgumentHead
from polyevent.detectors.neural.arguments.inventory import attribute_counts
from polyevent.detectors.neural.arguments.layers import EventLogits
from polyevent.detectors.neural.training import _copy_events
from polyevent.parsing import load_parser
from polyevent.shards.splitting import encode_document
from polyevent.shards.tag_shard import ModelSpec, TagShard
from polyevent.shards.versions import installed_versions

CARD = NetworkCard(
    method="encoder",
    source="en",
    targets=[],
    types=["Die", "Meet"],
    several_types=False,
    languages={"en": LanguageCard(parser="none", threshold=0.5)},
    graph_layers=0,
    hidden=8,
    roles={"Die": ["Time", "Victim"], "Meet": ["Time"]},
    attributes={"polarity": {"": 9, "NEG": 1}},
)
SUBJECTS = {"Life:Die": "Victim", "Conflict:Attack": "Attacker", "Life:Marry": "Person"}


def sentence(length, *events, **supervision):
    words = ["w"] * length
    return Example(
        "en", words, [0] * length, [NO_EVENT] * length, supervision=Supervision(**supervision), events=events
    )


def test_arguments_follow_words_that_become_several():
    example = sentence(3, Event(1, 1, "Die", (RoleSpan(0, 0, "Victim"), RoleSpan(2, 2, "Time"))))
    (event,) = example.divided([["cảnh", "sát"], ["qua", "đời"], ["hôm", "nay", "rồi"]]).events
    assert event == Event(2, 3, "Die", (RoleSpan(0, 1, "Victim"), RoleSpan(4, 6, "Time")))


def test_an_event_has_the_arguments_of_its_own_sentence():
    arguments = (Argument(0, 3, "Ann", "Victim"), Argument(19, 28, "on Monday", "Time"))
    document = Document(
        "1", "Ann fell. She died on Monday.", "en", (Trigger(14, 18, "died", "Die", arguments=arguments),)
    )
    document = with_supervision(document, Supervision(roles=("Time", "Victim")))
    (parse,) = load_parser("none", "en", None).parse([document])
    first, second = training_examples(document, parse, "en", Divider())
    assert (first.events, second.events) == ((), (Event(1, 1, "Die", (RoleSpan(2, 3, "Time"),)),))


def test_a_sentence_with_only_a_sentence_translation_is_learnt_in_the_source():
    originals = [replace(sentence(1, Event(0, 0, "Die", ())), place=("a", number)) for number in (0, 1)]
    by_word, by_sentence = replace(originals[0], events=()), replace(originals[1], lang="es", events=())
    assert _copy_events(originals, [[by_word], [by_sentence]]) == originals[1:]
    assert (by_word.events, by_sentence.events) == (originals[0].events, ())


@pytest.mark.parametrize(
    ("arguments", "supervision", "odds"),
    [
        (None, {"roles": ("Time", "Victim")}, []),
        ((), {}, []),
        ((), {"roles": ("Time", "Victim")}, [3] * 6),
        ((), {"roles": ("Victim",)}, [3 / 2] * 6),  # each word may be a Time
        ((RoleSpan(0, 0, "Victim"),), {"roles": ("Time", "Victim")}, [3] * 6 + [2, 2]),  # and two edges
        ((RoleSpan(0, 0, "Victim"),), {"roles": ("Time", "Victim"), "heads_only": True}, [3, 1.5, 1.5, 1.5, 3, 3]),
    ],
)
def test_only_what_an_input_labels_is_a_negative_example(arguments, supervision, odds):
    example = sentence(6, event := Event(5, 5, "Die", arguments), **supervision)
    even = EventLogits(torch.zeros(1, 6, 3), torch.zeros(1, 6, 2), torch.zeros(1, 2))
    assert ArgumentHead(CARD, 4).argument_losses(even, [(example, event)]).item() == pytest.approx(
        sum(map(math.log, odds)), abs=1e-5
    )


def test_a_missing_attribute_is_a_value_only_in_an_input_that_has_the_attribute():
    plain, negated = Event(0, 0, "Die"), Event(0, 0, "Die", None, {"polarity": "NEG"})
    has_it, lacks_it = sentence(1, attributes=("polarity",)), sentence(1)
    logits = EventLogits(None, None, torch.tensor([[3.0, 1.0]] * 3).log())
    losses = ArgumentHead(CARD, 4).attribute_losses(logits, [(has_it, plain), (has_it, negated), (lacks_it, plain)])
    assert losses.tolist() == pytest.approx([math.log(4 / 3), math.log(4), 0])


def test_an_attribute_of_free_text_is_reported_and_not_learnt(caplog):
    triggers = tuple(
        Trigger(0, 1, "a", "Die", realis="actual", attributes={"id": str(n // 2), "remark": str(n)}) for n in range(102)
    )
    document = with_supervision(Document("1", "a", "en", triggers), Supervision(attributes=("id", "realis", "remark")))
    assert attribute_counts([document]) == {"realis": {"actual": 102}}
    assert "50 values are not learnt: id." in caplog.text
    assert "only once are not learnt: 102, of remark." in caplog.text


def test_numpy_on_one_sentence_agrees_with_torch_on_a_padded_batch():
    torch.manual_seed(0)
    head, states = ArgumentHead(CARD, 6).eval(), torch.randn(11, 6)
    short = sentence(4, Event(0, 1, "Die"), Event(3, 3, "Meet"))
    with torch.no_grad():
        batch = head(states, [sentence(7, Event(2, 2, "Die")), short])
    alone = list(Describer(CARD, head.weights()).logits(states[7:].numpy(), short.events))
    for row, logits in enumerate(alone, 1):
        np.testing.assert_allclose(logits.roles, batch.roles[row, :4], rtol=1e-6, atol=1e-4)
        np.testing.assert_allclose(logits.edges, batch.edges[row, :4], atol=1e-4)
        np.testing.assert_allclose(logits.attributes, batch.attributes[row], atol=1e-4)
    assert alone[1].roles[:, 2].max() < -1000  # a meeting has no victim


def spans_of(inside, starts, ends):
    roles, edges = np.log([[1 - p, p] for p in inside]), np.array([starts, ends]).T * 12.0 - 6
    return [span[:2] for span in sorted(argument_spans(roles, edges, 0.3))]


def test_an_argument_grows_to_its_edges_through_doubtful_words():
    assert spans_of([0.01, 0.5, 0.25, 0.6, 0.25, 0.01], [0, 1, 0, 0, 0, 0], [0, 0, 0, 0, 1, 0]) == [(1, 4)]
    assert spans_of([0.9, 0.01, 0.8], [1, 0, 1], [1, 0, 1]) == [(0, 0), (2, 2)]
    assert spans_of([0.25, 0.9, 0.1], [1, 1, 1], [1, 1, 1]) == [(0, 1)]
    assert spans_of([0.1, 0.1], [1, 0], [0, 1]) == []


@pytest.mark.parametrize(("lang", "count"), [("en", 0), ("vi", 0), ("es", 1)])
def test_a_doubtful_argument_is_kept_only_in_a_language_without_argument_labels(lang, count, monkeypatch):
    describer = Describer(CARD.model_copy(update={"argument_languages": ["vi"]}), {})
    logits = EventLogits(np.log([[0.6, 0.01, 0.39]]), np.zeros((1, 2)), np.zeros(2))
    monkeypatch.setattr(describer, "logits", lambda *_: [logits])
    example = Example(lang, ["x"], [0], [NO_EVENT], [(0, 1)])
    (trigger,) = describer.describe("x", [example], [np.zeros((1, 4))], [Trigger(0, 1, "x", "Die")])
    assert len(trigger.arguments) == count


def test_a_rare_value_needs_less_than_even_odds():
    assert attribute_values(np.log([0.7, 0.3]), CARD.attributes) == {"polarity": "NEG"}
    assert attribute_values(np.log([0.8, 0.2]), CARD.attributes) == {}


def with_details(record):
    """The subject and any last word are arguments. What happens "again" is not actual."""
    text = record["text"]
    for trigger in record["triggers"]:
        who, when = text[: trigger["start"]].strip(), text[trigger["end"] :].strip(" .")
        trigger["arguments"], trigger["realis"] = [], "other" if when in ("again", "nuevamente") else "actual"
        if who and " " not in who and trigger["type"] in SUBJECTS:
            trigger["arguments"].append({"start": 0, "end": len(who), "role": SUBJECTS[trigger["type"]]})
        if when:
            trigger["arguments"].append(
                {"start": trigger["end"] + 1, "end": trigger["end"] + 1 + len(when), "role": "Time"}
            )
    return record


@pytest.fixture(scope="module")
def workspace(toy, tiny_encoder):
    made = toy(
        "method=encoder", f"train.encoder.name={tiny_encoder}", "train.encoder.min_updates=200", "distil.epochs=1"
    )
    far = [{"start": 0, "end": 3, "role": "Victim"}]
    outside = [
        {"id": f"far{n}", "text": f"She sang. {who} died.", "triggers": [
            {"start": 11 + len(who), "end": 15 + len(who), "type": "Life:Die", "realis": "actual", "arguments": far}]}
        for n, who in enumerate(["Very", "There", "Late"])
    ]  # fmt: skip
    made.write("en/a.jsonl", [*map(with_details, made.read("en/a.jsonl")), *outside])
    made.write("es.dev.jsonl", map(with_details, made.read("es.dev.jsonl")))
    return made.run("ingest", "parse", "embed", "align", "index", "translate", "train")


@pytest.fixture(scope="module")
def model(workspace):
    return polyevent.load(workspace.model)


def details(document):
    return [(t.text, t.realis, [(a.role, a.text) for a in t.arguments]) for t in document.triggers]


def test_english_labels_give_spanish_arguments_and_attributes(model):
    assert model.roles == ["Attacker", "Person", "Time", "Victim"]
    assert model.attributes == {"realis": ["actual", "other"]}
    assert list(map(details, model.tag(["Soldados murió hoy.", "Ella bombardeó nuevamente."], "es"))) == [
        [("murió", "actual", [("Victim", "Soldados"), ("Time", "hoy")])],
        [("bombardeó", "other", [("Attacker", "Ella"), ("Time", "nuevamente")])],
    ]


def test_arguments_outside_the_sentence_are_counted(workspace):
    training = polyevent.corpora.read(workspace.folder / "data/corpus/train.parquet")
    count = sum("far" in document.id for document in training)
    assert workspace.report("gates/train")["skipped"]["arguments outside their trigger's sentence"] == count > 0


def test_arguments_point_into_the_unchanged_text_and_do_not_depend_on_the_batch(model):
    text = "Ella cantó.\n\nSol\xaddados mu\u200brió hoy."
    (alone,), (_, together) = model.tag([text], "es"), model.tag(["Rebeldes bombardeó muy temprano allí.", text], "es")
    assert details(alone) == [("mu\u200brió", "actual", [("Victim", "Sol\xaddados"), ("Time", "hoy")])]
    assert all(text[a.start : a.end] == a.text and 0 < a.score <= 1 for a in alone.triggers[0].arguments)
    assert together.triggers == alone.triggers


def test_given_triggers_are_kept_in_their_order_and_spelling(model, caplog):
    text = "Ella cantó.\n\nSol\xaddados murió hoy."
    wrong = (Argument(0, 4, "Ella", "Victim"),)
    given = (
        Trigger(23, 28, "murió", "die", 0.25, realis="other", arguments=wrong, attributes={"tense": "past"}),
        Trigger(5, 10, "cantó", "Life:Marry"),
        Trigger(5, 10, "cantó", "Sing", arguments=wrong),
    )
    with caplog.at_level(logging.WARNING):
        kept, unlabelled = model.tag([Document("1", text, "es", given), "Ella murió."], "es", keep_triggers=True)
    assert [replace(t, realis=None, arguments=None) for t in kept.triggers] == [
        replace(t, realis=None, arguments=None) for t in given
    ]
    assert [(a.role, a.text) for a in kept.triggers[0].arguments] == [("Victim", "Sol\xaddados"), ("Time", "hoy")]
    assert [t.realis for t in kept.triggers] == ["actual", "actual", None]
    assert kept.triggers[2].arguments is None
    assert unlabelled.triggers is None
    assert "lacks their type: 1 (Sing 1)" in caplog.text
    assert "no triggers to keep: 1" in caplog.text


def test_the_command_keeps_triggers(workspace, cli, tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_text(json.dumps({"text": "Ella murió.", "triggers": [{"start": 5, "end": 10, "type": "Life:Die"}]}))
    status, out, _ = cli("tag", "--model", workspace.model, "--lang", "es", "--keep-triggers", path)
    assert (status, json.loads(out)["triggers"][0]["arguments"][0]["text"]) == (0, "Ella")
    path.write_text(json.dumps({"text": "Ella murió."}))
    status, _, err = cli("tag", "--model", workspace.model, "--keep-triggers", path, "-o", tmp_path / "out.jsonl")
    assert status != 0
    assert "no triggers to keep" in err
    assert not (tmp_path / "out.jsonl").exists()


def test_every_part_of_a_sharded_job_has_room_for_arguments(workspace):
    spec = ModelSpec(str(workspace.model), "accurate", content_hash(workspace.model), LoadOptions())
    parts = [
        pq.read_table(io.BytesIO(TagShard("", "", spec, installed_versions(), [("in", 1)], encode_document(d))()))
        for d in (Document("1", "Ella cantó.", "es"), Document("2", "Ella murió.", "es"))
    ]
    assert parts[0].schema == parts[1].schema
    assert parts[1]["triggers"].to_pylist()[0][0]["arguments"][0]["text"] == "Ella"


def test_the_score_stage_gives_arguments_and_realis(workspace, caplog):
    with caplog.at_level(logging.INFO):
        scores = workspace.run("distil", "score").report("scores")
    figures = scores["accurate"]["es"]["details_f1"]
    assert min(figures[name] for name in ("arguments, exact", "arguments, overlap", "realis=other")) > 80
    assert "details_f1" not in scores["fast"]["es"]
    assert f"arguments, exact {figures['arguments, exact']:.1f}" in caplog.text


@pytest.mark.parametrize(("name", "reason"), [("accurate", "Its labels had none"), ("fast", "No fast model does")])
def test_a_model_of_triggers_alone_says_so(distilled, name, reason):
    model = polyevent.load(distilled.folder / "models" / name)
    assert (model.roles, model.attributes) == ([], {})
    assert next(model.tag("Ella murió.", "es")).triggers[0].arguments is None
    with pytest.raises(PolyeventError, match=reason):
        model.tag([], keep_triggers=True)


def test_missing_weights_are_a_clear_error(workspace, tmp_path):
    copy = shutil.copytree(workspace.model, tmp_path / "model", ignore=shutil.ignore_patterns("arguments.*"))
    with pytest.raises(PolyeventError, match=r"arguments\.safetensors: cannot be loaded"):
        polyevent.load(copy)
