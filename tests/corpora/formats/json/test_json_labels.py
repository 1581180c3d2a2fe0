"""Prodigy, tokens with tags, labels in unknown layouts, and folders of several formats."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from polyevent import PolyeventError, corpora
from polyevent.cli import main
from polyevent.corpora.ingest.assemble import assemble
from polyevent.corpora.ingest.settings import IngestSettings
from polyevent.corpora.lenient import LenientCorpus
from polyevent.params import Params

TEXT, TOKENS, TAGS = "He died .", ["He", "died", "."], ["O", "B-Die", "O"]
SPAN = {"start": 3, "end": 7, "label": "Die"}
DIED = [(3, 7, "died", "Die")]


def test_only_accepted_prodigy_tasks_are_labelled(saved, spans):
    tasks = [{"text": TEXT, "spans": [SPAN], "answer": answer} for answer in ("accept", "reject", "ignore")]
    tasks += [{"text": "Calm.", "answer": "accept"}, {"text": TEXT, "label": "SPORT", "answer": "accept"}]
    assert spans(saved("a.jsonl", tasks)) == [DIED, None, None, [], None]


def test_a_prodigy_annotator_can_be_chosen(saved, spans, refusal):
    task = {"text": TEXT, "answer": "accept", "_task_hash": 1}
    path = saved("a.jsonl", [task | {"_annotator_id": "ann", "spans": [SPAN]}, task | {"_annotator_id": "bob"}])
    assert spans(path, annotator="ann") == [DIED]
    assert '["ann", "bob"]' in refusal(path, annotator="cy")
    assert "--label-column" in refusal(path, label_column="misspelt")


@pytest.mark.parametrize("export", [{"spans": [SPAN], "answer": "accept"}, {"label": [[3, 7, "Die"]], "Comments": []}])
def test_corrections_win_over_the_predictions_that_were_imported(export, saved, spans):
    tagged = {"text": TEXT, "triggers": [], "polyevent_model": "m"}
    assert spans(saved("corrected.jsonl", [tagged | export])) == [DIED]
    assert spans(saved("tagged.jsonl", [export | tagged])) == [[]]


@pytest.mark.parametrize(
    "row",
    [
        {"tokens": TOKENS, "ner_tags": TAGS},
        {"tokens": TOKENS, "ner_tags": ["B-PER", "O", "O"], "event_tags": ["O", "Die", "O"]},
        {"Words": TOKENS, "Tags": TAGS, "text": TEXT},
        {"tokens": TOKENS, "pos_tags": [1, 2, 3], "chunk_tags": ["B-NP", "B-VP", "O"], "ner_tags": TAGS},
    ],
)
def test_tokens_and_tags(row, saved, spans, tmp_path):
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "a.parquet")
    assert spans(saved("a.jsonl", [row])) == spans(tmp_path / "a.parquet") == [DIED]


def test_two_lists_of_tags_need_a_choice(saved, spans, refusal):
    path = saved("a.jsonl", [{"tokens": TOKENS, "ner_tags": ["B-PER", "O", "O"], "tags": TAGS}])
    assert "--label-column" in refusal(path)
    assert spans(path, label_column="tags") == [DIED]


@pytest.mark.parametrize("nest", [lambda classes: {"feature": classes, "_type": "Sequence"}, lambda classes: [classes]])
def test_integer_tags_are_named_by_parquet_metadata(nest, spans, tmp_path):
    features = {"id": {"_type": "Value"}, "ner_tags": nest({"names": ["O", "B-Die"], "_type": "ClassLabel"})}
    table = pa.table({"tokens": [TOKENS] * 2, "ner_tags": [[0, 1, 0], [-1, -1, -1]]})
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(table.replace_schema_metadata(metadata), tmp_path / "a.parquet")
    assert spans(tmp_path / "a.parquet") == [DIED, None]


def test_integer_tags_without_names_have_a_remedy(saved, spans, refusal, tmp_path):
    path = saved("a.jsonl", [{"tokens": TOKENS, "ner_tags": [0, 1, 0]}])
    assert "the tag 0 has no name" in refusal(path) and "--tag-names" in refusal(path)
    assert "the tag 1 is not among the 1" in refusal(path, tag_names="O")
    main(["convert", str(path), str(tmp_path / "b.jsonl"), "--tag-names", "O, B-Die"])
    assert spans(tmp_path / "b.jsonl") == [DIED]


def test_remedies_work_in_params(saved):
    path = saved("a.jsonl", [{"tokens": [*TOKENS, str(n)], "tags": [0, 1, 0, 0], "ner": [0] * 4} for n in range(20)])

    def ingested(**options):
        corpus = {"English": {"train": {"path": str(path), "options": options}}}
        return assemble("en", [], IngestSettings.model_validate({"corpora": corpus}))

    with pytest.raises(PolyeventError, match=r"--label-column is `options: \{label_column: \.\.\.\}`"):
        ingested()
    assert ingested(label_column="tags", tag_names=["O", "B-Die"], sheet="a", trigger_column="b").types == ("Die",)


def test_params_take_language_names():
    params = Params(source="English", targets=["spa", "Türkçe"], method="encoder", parser={"Spanish": "none"}, seed=1)
    assert (params.languages, params.parser_for("es")) == (["en", "es", "tr"], "none")


@pytest.mark.parametrize(
    ("fields", "remedy"),
    [
        ({"spans": [SPAN]}, "--label-column spans"),
        ({"events": [{"begin": 3, "end": 7, "event_type": "Die", "trigger": "died"}]}, "--label-column events"),
        ({"gold": [[3, 7, "Die"]]}, "--label-column gold"),
        ({"events": [{"type": "Die", "trigger": {"start": 3, "end": 7}}]}, '"triggers"'),
        ({"meta": {"entities": [[3, 7, "Die"]]}}, '"triggers"'),
        ({"trigger": "died", "type": "Die"}, '"triggers"'),
        ({"bio": TAGS}, '"triggers"'),
        (SPAN, '"triggers"'),
    ],
)
def test_labels_in_an_unknown_layout_are_refused_however_late(fields, remedy, saved, spans, refusal):
    path = saved("a.jsonl", [{"text": "Calm."}] * 300 + [{"text": TEXT} | fields])
    assert refusal(path).startswith(f"{path}:301:") and remedy in refusal(path) and "--from jsonl" in refusal(path)
    assert spans(path, "jsonl")[-1] is spans(path, labels=False)[-1] is None
    if remedy.startswith("--label-column"):
        assert spans(path, label_column=remedy.split()[1])[-1] == DIED
        assert "--label-column" in refusal(path, label_column="misspelt")


def test_spans_in_a_parquet_column_are_asked_about(spans, refusal, tmp_path):
    pq.write_table(pa.Table.from_pylist([{"text": TEXT, "spans": [SPAN]}]), tmp_path / "a.parquet")
    assert "--label-column spans" in refusal(tmp_path / "a.parquet")
    assert spans(tmp_path / "a.parquet", label_column="spans") == [DIED]


def test_other_fields_are_not_taken_for_labels(saved, spans):
    fields = {"start": 1914, "end": 1918, "type": "war", "tags": ["O"], "links": [{"start": 0, "end": 2, "url": "u"}]}
    assert spans(saved("a.jsonl", [{"text": TEXT, "tokens": 3, "label": "news"} | fields])) == [None]


@pytest.mark.parametrize(
    "fields",
    [
        {"entities": [[3, 7, "Die"]], "label": "news", "relations": [], "Comments": ["seen"]},
        {"spans": [SPAN], "answer": "reject", "tokens": [{"text": "He"}]},
        {"tokens": TOKENS, "ner_tags": [0, 1, 0]},
        {"event_list": [], "source": {"name": "wire"}},
        {"annotator": 1, "annotation_id": 2, "label": [{"start": 3, "end": 7, "labels": ["Die"]}]},
    ],
)
def test_without_labels_every_field_passes_through(fields, saved, loaded):
    (document,) = loaded(saved("a.jsonl", [{"id": 1, "text": TEXT} | fields]), labels=False)
    assert (document.id, document.text, document.fields) == ("1", TEXT, fields)


def test_a_tagged_export_is_read_for_its_new_triggers(samples, loaded, spans, tmp_path):
    for name in "labelstudio.json", "labelstudio-min.json", "minion.json", "maven.jsonl", "doccano.jsonl":
        documents = loaded(samples / name, labels=False)
        for document in documents:
            document.triggers = ()
        corpora.write(documents, tmp_path / "out.jsonl")
        assert loaded(tmp_path / "out.jsonl") == documents


def test_a_folder_of_several_formats_is_read_whole(saved, loaded, spans, refusal, tmp_path):
    saved("a.jsonl", [{"id": 1, "text": TEXT, "label": [[3, 7, "Die"]]}])
    saved("b.csv", f"id,text,start,end,type\n1,{TEXT},3,7,Die\n")
    saved("c.txt", TEXT), saved("c.ann", "T1\tDie 3 7\tdied\n")
    saved("d.txt", "He\tO\ndied\tB-Die\n.\tO\n")
    saved("e.jsonl", [{"id": "e", "tokens": TOKENS, "ner_tags": TAGS}])
    saved("f.txt", "Calm.")
    assert spans(tmp_path) == [DIED] * 5 + [None]
    assert [document.id for document in loaded(tmp_path)][:3] == ["1", "b.csv/1", "c"]
    saved("g.json", [{"about": "this folder"}])
    assert "name it with --from: doccano, csv, brat" in refusal(tmp_path)


def test_a_large_job_takes_every_format_in_a_folder(saved, tmp_path):
    saved("a.csv", "text\nx\n"), saved("b.jsonl", [{"text": "y"}])
    corpus = LenientCorpus(str(tmp_path), None, corpora.ReadOptions(), "elsewhere")
    assert [d.text for file in corpus.files for _, d in corpus.read(file, None, print)] == ["x", "y"]


def test_tac_kbp_event_hoppers(saved, spans):
    saved("d.txt", TEXT)
    mention = '<event_mention type="life" subtype="die"><trigger offset="3" length="4">died</trigger></event_mention>'
    content = (
        f'<deft_ere_event_nuggets doc_id="d"><hoppers><hopper>{mention}</hopper></hoppers></deft_ere_event_nuggets>'
    )
    path = saved("d.event_hoppers.xml", content)
    assert spans(path) == spans(path.parent) == [[(3, 7, "died", "life:die")]]
