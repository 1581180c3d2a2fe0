"""Labels in layouts that could pass for unlabelled text, and unlabelled text that could pass for labels."""

import pytest

DIED = [[(12, 16, "died", "Die")]]


@pytest.mark.parametrize(
    ("table", "hint", "options"),
    [
        ("text;Auslöser;Art\nTwo sailors died.;died;Die\n", '"Auslöser" seems', {"trigger_column": "Auslöser"}),
        ("text;von;bis;Art\nTwo sailors died.;12;16;Die\n", '["von", "bis"] seem', {}),
    ],
)
def test_labels_under_unknown_headings_are_noticed_and_both_remedies_work(saved, refusal, spans, table, hint, options):
    path = saved("a.csv", table)
    assert hint in refusal(path) and "--from csv" in refusal(path)
    assert spans(path, label_column="Art", **options) == DIED
    assert spans(path, "csv") == [None]


def test_places_and_counts_are_no_labels(saved, spans):
    assert spans(saved("a.jsonl", [{"text": "Sun in Rome.", "metrics": {"likes": 0, "shares": 3}}])) == [None]
    assert (
        spans(saved("a.csv", "text,city,likes,shares\nRain in Oslo.,Oslo,1,3\nSun in Rome.,Rome,0,3\n")) == [None] * 2
    )


@pytest.mark.parametrize("header", ["trigger1,type1,trigger2,type2", "trigger,type,trigger,type"])
def test_a_second_column_of_triggers_is_not_passed_over(saved, refusal, header):
    assert "its own row" in refusal(saved("a.csv", f"text,{header}\nShot and died.,Shot,Attack,died,Die\n"))


def test_a_trigger_under_merged_cells_belongs_to_the_text_above(saved, spans):
    path = saved("a.csv", "id,text,trigger,type\n1,Shot and died.,Shot,Attack\n,,died,Die\n2,Calm.,,\n")
    assert spans(path) == [[(0, 4, "Shot", "Attack"), (9, 13, "died", "Die")], []]


def test_a_table_saved_as_txt_keeps_its_labels(saved, spans):
    assert spans(saved("a.txt", "Text\tTrigger\tType\r\nTwo sailors died.\tdied\tDie\r\n")) == DIED


def test_a_text_named_alone_has_the_annotations_beside_it(saved, spans):
    saved("a.ann", "T1\tDie 12 16\tdied\n")
    assert spans(saved("a.txt", "Two sailors died.")) == DIED


@pytest.mark.parametrize(
    "field",
    [
        {"labels": "O B-Die"},
        {"eventos": [{"inicio": 4, "fin": 8, "tipo": "Die"}]},
        {"spans": {"Die": [[4, 8]]}},
        {"events": [["died", "Die"]]},
        {"trigger": "died"},
        {"tags": "['O', 'B-Die']"},
        {"annotation": [{"label": ["Die"], "points": [{"start": 4, "end": 7}]}]},
    ],
)
def test_labels_in_other_shapes_are_noticed(saved, refusal, field):
    assert "holds labels" in refusal(saved("a.jsonl", [{"text": "Two died", **field}]))


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("a.csv", "Sentence #,Word,POS,Tag\nSentence: 1,Two,CD,O\n,died,VBD,B-Die\nSentence: 2,All,DT,O\n,calm,JJ,O\n"),
        ("a.tsv", "sentence_id\twords\tlabels\n0\tTwo\tO\n0\tdied\tB-Die\n1\tAll\tO\n1\tcalm\tO\n"),
    ],
)
def test_a_data_frame_of_tokens_is_cut_into_its_sentences(saved, spans, name, table):
    assert spans(saved(name, table)) == [[(4, 8, "died", "Die")], []]


@pytest.mark.parametrize(
    "tags", [{"etiquetas": ["O", "B-Die"]}, {"triggers": ["O", "B-Die"]}, {"events": ["O", "Die"]}]
)
def test_tags_under_other_keys_are_read(saved, spans, tags):
    assert spans(saved("a.jsonl", [{"tokens": ["Two", "died"], **tags}])) == [[(4, 8, "died", "Die")]]


def test_a_trigger_may_be_typed_with_a_straight_apostrophe(saved, spans):
    assert spans(saved("a.csv", "text,trigger,type\nUn coup d’État.,coup d'État,Attack\n"))[0][0][:2] == (3, 14)


def test_a_tag_may_end_in_its_position(saved, spans):
    assert spans(saved("a.conll", "They\tO\ndied\tDie_B\nout\tDie_I\n")) == [[(5, 13, "died out", "Die")]]


def test_rows_with_a_quoted_word_stay_apart_for_tagging(saved, loaded):
    path = saved("a.csv", "text,word,category\nThe king died.,king,royals\nThe king died.,died,deaths\n")
    assert [document.fields["word"] for document in loaded(path, labels=False)] == ["king", "died"]


def test_a_language_that_is_no_string_stays_a_field_for_tagging(saved, loaded):
    (document,) = loaded(saved("a.jsonl", [{"text": "a", "language": ["es", "en"]}]), labels=False)
    assert (document.lang, document.fields) == (None, {"language": ["es", "en"]})
