"""Label Studio and doccano."""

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
