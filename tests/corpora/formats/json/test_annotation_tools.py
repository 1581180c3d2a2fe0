"""Label Studio and doccano."""

import json

import pytest

from polyevent import corpora

DIED = [(3, 7, "died", "Die")]


def annotation(user, kind="Die", **more):
    return {
        "completed_by": user,
        "result": [{"value": {"start": 3, "end": 7, "text": "died", "labels": [kind]}}],
    } | more


def task(*annotations):
    return [{"id": 1, "data": {"article": "He died."}, "annotations": list(annotations)}]


def test_what_is_not_a_label_is_counted(samples, loaded):
    log = corpora.ReadLog()
    loaded(samples / "labelstudio.json", log=log)
    assert log.skipped == {
        "predictions": 1,
        "labels of cancelled tasks": 1,
        "labels of unannotated tasks": 1,
        "spaces at the edge of a trigger": 1,
    }


def test_annotators_who_agree_or_a_ground_truth_or_a_later_version(saved, spans):
    for annotations in (
        [annotation(1), annotation(2)],
        [annotation(1, "X"), annotation(2, ground_truth=True)],
        [annotation(1, updated_at="2024-02"), annotation(1, "X", updated_at="2024-01")],
        [annotation(1), annotation(2, "X", was_cancelled=True)],
    ):
        assert spans(saved("a.json", task(*annotations))) == [DIED]


def test_annotators_who_disagree_need_a_choice(saved, spans, refusal):
    path = saved("a.json", task(annotation(1, "X"), annotation({"id": 2, "email": "ann@example.org"})))
    assert '["1", "ann@example.org"] disagree on task 1' in refusal(path)
    assert spans(path, annotator="2") == spans(path, annotator="Ann@example.org") == [DIED]
    assert 'nothing is by annotator "3"' in refusal(path, annotator="3")
    assert spans(path, labels=False) == [None]


def test_label_studio_spells_out_line_ends(saved, spans):
    value = {"start": 0, "end": 3, "text": "a\\nb", "labels": ["X"]}
    path = saved("a.json", [{"data": {"text": "a\nb"}, "completions": [{"result": [{"value": value}]}]}])
    assert spans(path) == [[(0, 3, "a\nb", "X")]]


def test_doccano_texts_without_labels_are_negatives_only_if_declared(samples, spans):
    assert spans(samples / "doccano.jsonl", empty_is_negative=True)[0] == []


def test_doccano_has_a_file_for_each_annotator(saved, spans, refusal, tmp_path):
    for name, kind in ("ann", "Die"), ("bob", "X"):
        saved(f"{name}.jsonl", [{"id": 1, "data": "He died.", "label": [[3, 7, kind]]}])
    assert "--annotator" in refusal(tmp_path)
    assert spans(tmp_path, annotator="ann") == [DIED]
    assert '["ann", "bob"]' in refusal(tmp_path, annotator="cy")


def test_articles_with_topic_labels_are_not_doccano(saved, loaded):
    path = saved("a.jsonl", [{"text": "a", "label": []}, {"text": "b", "label": ["sport"]}])
    assert [d.fields for d in loaded(path)] == [{"label": []}, {"label": ["sport"]}]


def test_an_export_that_starts_with_unannotated_tasks_is_recognised(saved, spans):
    label = [{"start": 3, "end": 7, "text": "died", "labels": ["Die"]}]
    assert spans(saved("a.json", [{"id": 1, "text": "x"}, {"id": 2, "text": "He died.", "label": label}])) == [
        None,
        DIED,
    ]


def result(control="event", to_name="text", **value):
    return {"from_name": control, "to_name": to_name, "value": {"start": 3, "end": 7, "text": "died"} | value}


def full(*results, **data):
    return {"data": data or {"text": "He died."}, "annotations": [{"result": list(results)}]}


def flat(*results):
    controls = {each["from_name"]: [each["value"]] for each in results}
    return {"text": "He died.", "annotator": 1, "annotation_id": 1} | controls


@pytest.mark.parametrize("layout", [full, flat])
class TestBothLayouts:
    def test_a_taxonomys_path_is_the_type(self, layout, saved, spans):
        assert spans(saved("a.json", [layout(result(taxonomy=[["Life", "Die"]]))])) == [[(3, 7, "died", "Life:Die")]]

    def test_a_span_without_a_label_is_bad(self, layout, saved, refusal):
        assert 'trigger "died" at 3-7 has the type null' in refusal(saved("a.json", [layout(result())]))

    def test_a_choice_on_a_span_is_no_second_control(self, layout, saved, spans):
        path = saved("a.json", [layout(result(labels=["Die"]), result("tense", choices=["Past"]))])
        assert spans(path) == [DIED]
        assert spans(path, label_column="tense") == [[(3, 7, "died", "Past")]]

    def test_two_controls_need_a_choice(self, layout, saved, spans, refusal):
        person = result("entity", start=0, end=2, text="He", labels=["PER"])
        path = saved("a.json", [layout(person), layout(result(labels=["Die"]))])
        assert '["entity", "event"]' in refusal(path) and "--label-column" in refusal(path)
        assert spans(path, label_column="Event") == [[], DIED]
        assert '["entity", "event"]' in refusal(path, label_column="misspelt")

    @pytest.mark.parametrize("key", ["labels", "hypertextlabels"])
    def test_spans_in_html_are_refused(self, layout, key, saved, refusal):
        span = result(start="/p[1]/text()[1]", end="/p[1]/text()[1]", startOffset=3, endOffset=7, **{key: ["Die"]})
        assert "HyperText" in refusal(saved("a.json", [layout(span)]))


def test_choices_alone_are_not_texts_without_events(saved, refusal):
    path = saved("a.json", [full({"from_name": "topic", "value": {"choices": ["Die"]}})])
    assert 'no span was read, though it has results of ["topic"]' in refusal(path)
    assert 'its labels may be in ["topic"]' in refusal(saved("a.json", [flat() | {"topic": "Die"}]))


@pytest.mark.parametrize("to_name", ["body", "text"])
def test_spans_tell_which_string_is_the_text(to_name, saved, loaded, spans):
    tasks = [
        full(text="Weather", body="Calm."),
        full(result(to_name=to_name, labels=["Die"]), text="A loss", body="He died."),
    ]
    path = saved("a.json", tasks)
    assert spans(path) == [[], DIED]
    assert [document.text for document in loaded(path, labels=False)] == ["Calm.", "He died."]


def test_spans_in_two_strings_need_a_choice(saved, spans, refusal):
    results = result(to_name="title", labels=["X"]), result(to_name="body", labels=["Die"])
    path = saved("a.json", [full(*results, title="It died", body="He died.")])
    assert "--text-column" in refusal(path)
    assert spans(path, text_column="body") == [DIED]


@pytest.mark.parametrize(
    "address", ["/data/upload/1/0a1b2c3d-a.txt", "s3://news/a.txt", "/data/local-files/?d=x/a.txt"]
)
def test_an_uploads_address_is_not_its_text(address, saved, spans, refusal):
    path = saved("a.json", [full(result(labels=["Die"], text=None), text=address)])
    assert "path or URL of an upload" in refusal(path) and "--texts" in refusal(path)
    assert spans(path, texts=saved("uploads/a.txt", "He died.").parent) == [DIED]


def test_imported_triggers_are_not_the_labels_of_a_flat_export(saved, spans):
    row = flat(result(labels=["Die"])) | {"triggers": [{"start": 0, "end": 2, "type": "Guess"}]}
    assert spans(saved("a.json", json.dumps([row]))) == [DIED]


@pytest.mark.parametrize("start", [9, 11])
def test_doccanos_line_ends_are_counted_as_the_words_show(start, saved, spans):
    path = saved("a.jsonl", [{"text": "Ho\r\nHa\r\nHe died there", "label": [[start, start + 4, "Die"]]}])
    assert spans(path) == [[(11, 15, "died", "Die")]]


@pytest.mark.parametrize(
    ("prefix", "start", "flag", "declared", "other"),
    [
        ("😀", 3, "--no-utf16", {"utf16": True}, {"utf16": False}),
        ("\r\n", 2, "--crlf-length", {"crlf_length": 1}, {"crlf_length": 2}),
    ],
)
def test_doccano_asks_where_words_do_not_show_the_count(prefix, start, flag, declared, other, saved, loaded, refusal):
    path = saved("a.jsonl", [{"text": f"{prefix}他死亡的消息", "label": [[start, start + 2, "Die"]]}])
    assert flag in refusal(path)
    assert loaded(path, **declared)[0].triggers[0].text == "死亡" != loaded(path, **other)[0].triggers[0].text


def test_one_doccano_record_shows_how_the_file_counts_emoji(saved, loaded):
    path = saved("a.jsonl", [{"text": f"😀他死亡{rest}", "label": [[3, 5, "Die"]]} for rest in ("的消息", "。")])
    assert [document.triggers[0].text for document in loaded(path)] == ["死亡", "死亡"]


def test_a_span_past_the_end_is_not_blamed_on_counting(saved, refusal):
    message = refusal(saved("a.jsonl", [{"text": "😀\r\nHe died", "label": [[30, 34, "Die"]]}]))
    assert "the text ends at 10" in message and "utf16" not in message


def test_doccano_spans_under_two_keys_need_a_choice(saved, spans, refusal):
    path = saved("a.jsonl", [{"text": "He died.", "label": [[3, 7, "Die"]], "entities": [[0, 2, "PER"]]}])
    assert "--label-column" in refusal(path)
    assert spans(path, label_column="label") == [DIED]
