"""Arguments and attributes, through every format that holds them."""

from dataclasses import replace

import pandas as pd
import pyarrow.parquet as pq
import pytest

from polyevent import Argument, Document, Trigger, corpora
from polyevent.corpora.formats.tabular import parquet

TEXT = "Two men died in Lima. War."
WORDS = ["Two", "men", "died", "in", "Lima", ".", "War", "."]
MEN, LIMA = Argument(0, 7, "Two men", "Victim"), Argument(16, 20, "Lima", "Place")
DIED = Trigger(8, 12, "died", "Die", arguments=(MEN, LIMA))
WAR = Trigger(22, 25, "War", "Attack", arguments=())
RICH = replace(
    DIED,
    type="Life:Die",
    score=0.5,
    realis="Actual",
    attributes={"polarity": "NEG", "Speculation": "true"},
    arguments=(
        replace(MEN, score=0.0),
        Argument(0, 20, "Two Lima", "sub org", fragments=((0, 3), (16, 20))),
        Argument(4, 7, "men", "Victim"),
        Argument(16, 20, "Lima", "Arg0"),
        Argument(16, 20, "Lima", "Place2"),
    ),
)


def native(**trigger):
    return [{"text": TEXT, "triggers": [{"start": 8, "end": 12, "text": "died", "type": "Die", **trigger}]}]


def mention(kind, start, arguments):
    return {"event_type": kind, "trigger": {"start": start, "end": start + 1}, "arguments": arguments}


def oneie(*arguments, key="s"):
    entities = [{"id": "m", "start": 0, "end": 2, "text": "Two men"}, {"id": "l", "start": 4, "end": 5}]
    events = [mention("Die", 2, [{"entity_id": e, "role": role} for e, role in arguments]), mention("Attack", 6, [])]
    return {"sent_id": key, "sentence": TEXT, "tokens": WORDS, "entity_mentions": entities, "event_mentions": events}


@pytest.mark.parametrize("format", ["jsonl", "parquet", "csv", "tsv", "brat"])
def test_round_trip(format, loaded, tmp_path):
    assert not corpora.write([Document("a", TEXT, None, (RICH, WAR))], tmp_path / f"a.{format}", format)
    assert loaded(tmp_path / f"a.{format}", suggestions=True)[0].triggers == (RICH, WAR)


@pytest.mark.parametrize("format", ["jsonl", "parquet", "csv"])
def test_not_labelled_stays_apart_from_none_when_the_first_argument_comes_late(format, loaded, tmp_path):
    documents = [Document(str(number), TEXT, "en", (replace(WAR, arguments=None),)) for number in range(5000)]
    documents.append(Document("last", TEXT, "en", (RICH, WAR)))
    corpora.write(documents, tmp_path / f"a.{format}")
    assert loaded(tmp_path / f"a.{format}") == documents


def test_a_table_has_the_old_fields_unless_it_needs_more(tmp_path):
    for trigger, last in ((replace(WAR, arguments=None), "realis"), (RICH, "attributes"), (WAR, "attributes")):
        documents = [Document("a", TEXT, "en", (trigger,))]
        parquet.write_documents(documents, tmp_path / "a.parquet")
        assert pq.read_schema(tmp_path / "a.parquet").field("triggers").type.value_type.names[-1] == last
        assert parquet.read_documents(tmp_path / "a.parquet") == documents


def test_a_table_that_pandas_saved_again(loaded, tmp_path):
    corpora.write([Document("a", TEXT, "en", (RICH, WAR))], tmp_path / "a.parquet")
    pd.read_parquet(tmp_path / "a.parquet").to_parquet(tmp_path / "b.parquet")
    assert loaded(tmp_path / "b.parquet")[0].triggers == (RICH, WAR)


@pytest.mark.parametrize("format", ["conll", "tbf"])
def test_a_writer_with_no_room_counts_the_loss(format, tmp_path):
    losses = corpora.write([Document("a", TEXT, None, (RICH, replace(DIED, type="Other")))], tmp_path / f"a.{format}")
    assert (losses["arguments"], losses["attributes"]) == (7, 2)
    assert "Victim" not in (tmp_path / f"a.{format}").read_text()


def test_realis_is_one_attribute(saved, loaded):
    path = saved("a.jsonl", native(attributes={"Realis": "Other", "negated": True, "tense": None}))
    (trigger,) = loaded(path)[0].triggers
    assert (trigger.realis, trigger.attributes, trigger.arguments) == ("Other", {"negated": "true"}, None)
    assert trigger.all_attributes == {"realis": "Other", "negated": "true"}
    assert len({trigger, replace(trigger)}) == 1


@pytest.mark.parametrize(
    "bad",
    [
        {"start": 1, "end": 7, "text": "Two men", "role": "Victim"},
        {"start": 20, "end": 99, "role": "Victim"},
        {"start": 0, "end": 7},
        {"role": "Victim", "text": "Two men"},
        "Two men",
    ],
)
def test_a_bad_argument_is_counted_and_costs_nothing_else(bad, saved, loaded):
    log, lima = corpora.ReadLog(), {"start": 16, "end": 20, "role": "Place"}
    assert loaded(saved("a.jsonl", native(arguments=[bad, lima])), log=log)[0].triggers[0].arguments == (LIMA,)
    assert log.skipped == {"bad arguments": 1} and 'a.jsonl:1: under trigger "died", ' in log.bad[0]
    assert loaded(saved("b.jsonl", native(arguments=[bad])))[0].triggers == (replace(DIED, arguments=None),)


def test_other_shapes_under_the_same_keys_are_counted(saved, loaded):
    log = corpora.ReadLog()
    (document,) = loaded(saved("a.jsonl", native(arguments={"Victim": "men"}, attributes=["negated"])), log=log)
    assert document.triggers == (replace(DIED, arguments=None),)
    assert log.skipped == {"bad arguments": 1, "attributes that are not a name with one value": 1}


def test_an_entity_of_another_record_is_a_bad_argument(saved, loaded):
    log = corpora.ReadLog()
    path = saved("a.json", [oneie(key="first"), oneie(("l", "Place"), ("elsewhere", "Agent"), ("m", "Victim"))])
    assert [d.triggers for d in loaded(path, log=log)] == [(replace(DIED, arguments=()), WAR), (DIED, WAR)]
    assert log.skipped == {"bad arguments": 1}


def test_a_corpus_of_empty_lists_has_no_arguments(saved, loaded):
    assert [t.arguments for t in loaded(saved("a.json", [oneie()]))[0].triggers] == [None, None]


def fewfc(*words):
    mentions = [("died", "trigger"), *words]
    spans = [{"word": w, "role": role, "span": [TEXT.index(w), TEXT.index(w) + len(w)]} for w, role in mentions]
    return {"type": "Die", "mentions": spans}


SPANS = [{"role": "Victim", "start": 0, "end": 2}, {"role": "Place", "start": 4, "end": 5}]
DUEE = [{"role": a.role, "argument": a.text, "argument_start_index": a.start} for a in (MEN, LIMA)]
LAYOUTS = {
    "fewfc": {"content": TEXT, "events": [fewfc(("Lima", "Place")), fewfc(("Two men", "Victim"), ("Lima", "Place"))]},
    "m2e2": {"words": WORDS, "golden-event-mentions": [mention("Die", 2, SPANS)]},
    "wikievents": oneie(("m", "Victim"), ("l", "Place")) | {"doc_id": "a", "sentences": [[[], TEXT]]},
    "dygie": {"doc_key": "a", "sentences": [WORDS], "events": [[[[2, "Die"], [0, 1, "Victim"], [4, 4, "Place"]]]]},
    "duee": {
        "text": TEXT,
        "event_list": [{"event_type": "Die", "trigger": "died", "trigger_start_index": 8, "arguments": DUEE}],
    },
}


@pytest.mark.parametrize("format", LAYOUTS)
def test_json_layouts(format, saved, loaded):
    assert loaded(saved("a.json", [LAYOUTS[format]]), format)[0].triggers[0] == DIED


def test_bionlp_has_numbered_roles_flags_and_events_as_arguments(saved, loaded):
    saved("a.txt", TEXT)
    saved("a.a1", "T1\tPER 0 7\tTwo men\nT2\tGPE 16 20\tLima\n")
    spans = "T3\tDie 8 12\tdied\nT4\tAttack 22 25\tWar\n"
    saved("a.a2", f"{spans}E1\tDie:T3 Theme-Arg:T1 Theme2:T2 Cause:E2 Site:T9\nE2\tAttack:T4\nM1\tNegation E1\n")
    saved("b.txt", TEXT)
    log = corpora.ReadLog()
    first, second = loaded(saved("b.ann", f"{spans}E1\tAttack:T4\n").parent, log=log)
    found = [(a.text, a.role) for a in first.triggers[0].arguments]
    assert found == [("Two men", "Theme"), ("Lima", "Theme"), ("War", "Cause")]
    assert first.triggers[0].attributes == {"Negation": "true"} and log.skipped["bad arguments"] == 1
    assert first.triggers[1:] == second.triggers == (WAR,)


def test_brat_is_told_the_roles_and_attributes(tmp_path):
    corpora.write([Document("a", TEXT, None, (replace(DIED, attributes={"polarity": "NEG"}),))], tmp_path / "a", "brat")
    assert "E1\tDie:T1 Victim:T2 Place:T3\nA4\tpolarity E1 NEG\n" in (tmp_path / "a/a.ann").read_text()
    assert (tmp_path / "a/annotation.conf").read_text() == (
        "[entities]\nArgument\n[relations]\n[events]\nDie\tPlace*:<ENTITY>, Victim*:<ENTITY>\n"
        "[attributes]\npolarity\tArg:<EVENT>, Value:NEG\n"
    )


def test_ace(saved, loaded):
    saved("a.sgm", f"<DOC>{TEXT}</DOC>")
    content = """<source_file><document>
      <entity ID="e"><entity_mention ID="l"><extent><charseq START="16" END="19">Lima</charseq></extent>
      </entity_mention></entity>
      <event ID="v" TYPE="Die" POLARITY="Negative"><event_argument REFID="e" ROLE="Place"/><event_mention ID="w">
      <anchor><charseq START="8" END="11">died</charseq></anchor><event_mention_argument REFID="l" ROLE="Place"/>
      <event_mention_argument REFID="m" ROLE="Victim"><extent><charseq START="0" END="6">Two men</charseq></extent>
      </event_mention_argument></event_mention></event></document></source_file>"""
    assert loaded(saved("a.apf.xml", content))[0].triggers == (replace(DIED, attributes={"polarity": "Negative"}),)


def test_ere(saved, loaded):
    saved("a.cmp.txt", TEXT)
    content = """<deft_ere><entity_mention id="m" offset="0" length="7"> <mention_text>Two men</mention_text>
      </entity_mention><filler id="f" offset="16" length="4">Lima</filler>
      <event_mention id="v" type="Die" realis="actual" ways="voluntary"><trigger offset="8" length="4">died</trigger>
      <em_arg entity_id="e" entity_mention_id="m" role="Victim">Two men</em_arg>
      <em_arg filler_id="f" role="Place">Lima</em_arg><em_arg filler_id="g" role="Time">now</em_arg>
      </event_mention></deft_ere>"""
    expected = replace(DIED, realis="actual", attributes={"ways": "voluntary"})
    assert loaded(saved("a.rich_ere.xml", content))[0].triggers == (expected,)


def test_cec_gives_an_argument_to_the_nearest_event(saved, loaded):
    content = """<Body><Event eid="1" polarity="negative"><Participant>记者</Participant><Denoter type="a">说</Denoter>
      <Event eid="2"><Location>北京</Location><Denoter type="b">地震</Denoter></Event></Event></Body>"""
    outer, inner = loaded(saved("a.xml", content))[0].triggers
    assert (outer.arguments, outer.attributes) == ((Argument(0, 2, "记者", "Participant"),), {"polarity": "negative"})
    assert (inner.arguments, inner.attributes) == ((Argument(3, 5, "北京", "Location"),), None)


def test_xmi_slots_are_arguments_but_temporal_links_are_not(saved, loaded):
    content = """<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:custom="http:///webanno/custom.ecore">
      <custom:Event xmi:id="2" begin="7" end="11" label="Die" polarity="NEG" degree="N/A" args="4" TLINK="5"/>
      <custom:Actor xmi:id="3" begin="3" end="6"/><custom:EventArgsLink xmi:id="4" role="Victim" target="3"/>
      <custom:EventTLINKLink xmi:id="5" role="BEFORE" target="3"/>
      <cas:Sofa xmi:id="1" sofaString="😀 Ann died"/></xmi:XMI>"""
    (trigger,) = loaded(saved("a.xmi", content))[0].triggers
    assert (trigger.arguments, trigger.attributes) == ((Argument(2, 5, "Ann", "Victim"),), {"polarity": "NEG"})


def region(words, control, **value):
    start = TEXT.index(words)
    value |= {"start": start, "end": start + len(words), "text": words}
    return {"id": words, "from_name": control, "to_name": "text", "value": value}


def relation(source, target, *roles, direction="right"):
    return {"type": "relation", "from_id": source, "to_id": target, "labels": roles, "direction": direction}


def tasks(*results):
    return [{"id": n, "data": {"text": TEXT}, "annotations": [{"result": each}]} for n, each in enumerate(results)]


@pytest.mark.parametrize(
    ("events", "entities", "options"),
    [("label", "label", {}), ("trigger", "ner", {}), ("a", "b", {"label_column": "a"})],
)
def test_label_studio_relations(events, entities, options, saved, loaded):
    spans = [region("War", events, labels=["Attack"]), region("Two men", entities, labels=["Person"])]
    linked = [
        region("died", events, labels=["Die"]),
        region("died", "polarity", choices=["NEG"]),
        region("Lima", entities, labels=["Place"]),
        relation("Two men", "died", "Victim"),
        relation("Lima", "died", direction="left"),
        relation("died", "deleted", "Agent"),
    ]
    log = corpora.ReadLog()
    documents = loaded(saved("a.json", tasks(spans, spans + linked)), log=log, **options)
    assert [d.triggers for d in documents] == [(WAR,), (replace(DIED, attributes={"polarity": "NEG"}), WAR)]
    assert log.skipped["bad arguments"] == 1 and log.skipped.total() == 2  # and the first task's lone entity


def test_a_label_studio_relation_between_events_costs_neither(saved, loaded):
    results = [region("died", "label", labels=["Die"]), region("War", "label", labels=["Attack"])]
    died, war = loaded(saved("a.json", tasks([*results, relation("died", "War", "Cause")])))[0].triggers
    assert (died.arguments, war) == ((Argument(22, 25, "War", "Cause"),), WAR)


FEWFC = [f"fewfc/{split}_{part}.json" for split in ("train", "test") for part in ("base", "trans")]
PUBLIC = [  # the files, their own count, and how many of those are kept
    ([f"bkee/data.tar.gz/{split}" for split in ("train", "dev", "test")], 16010, 16007),
    ([f"m2e2/m2e2_annotations.zip/text_{part}_event.json" for part in ("only", "multimedia")], 1966, 1966),
    (["wikievents/dev.jsonl", "wikievents/test.jsonl"], 994, 994),
    (["geneva/val.json", "geneva/test.json"], 5492, 5492),
    (FEWFC, 40287, 37698),
    (["cec/CEC.tar.gz"], 8389 + 60 + 2, 8449),  # with <Means>, and <participant> in lower case
]


@pytest.mark.parametrize(("paths", "listed", "kept"), PUBLIC)
def test_every_argument_of_a_public_corpus_is_kept_or_counted(paths, listed, kept, public_data, loaded):
    log = corpora.ReadLog()
    documents = [document for path in paths for document in loaded(public_data / path, log=log)]
    assert sum(len(t.arguments or ()) for d in documents for t in corpora.gold_triggers(d)) == kept
    reasons = ("bad arguments", "arguments listed twice", "arguments of bad triggers")
    assert kept + sum(log.skipped[reason] for reason in reasons) == listed


def test_e3c_has_polarity_and_no_arguments(public_data, loaded):
    triggers = [t for document in loaded(public_data / "e3c/English.tar.gz") for t in document.triggers]
    assert sum(t.attributes["polarity"] == "NEG" for t in triggers) == 456
    assert all(t.arguments is None and "contextualModality" in t.attributes for t in triggers)
