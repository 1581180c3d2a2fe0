import csv

import pytest

from polyevent import Document, Trigger, corpora

DIED = [(3, 7, "died", "Die")]


@pytest.mark.parametrize(
    "content",
    [
        "text;start;end;type\nHe died, sadly.;3;7;Die\n",
        "sep=;\ntext;start;end;type\nHe died, sadly.;3,0;7,0;Die\n",
        "Text\tStart\tEnd\tEvent Type\nHe died, sadly.\t3\t7\tDie \n",
        'My labels,,,\n,,,\nTYPE,END,START,TEXT,,\n\nDie,7.0,3.0,"He died, sadly.",,\n,,,\n',
        'text, start, end, type\n"He died, sadly.", 3, 7, Die\n',
        ",text,start,end,label\r0,He died.,3,7,Die\r",
        "```csv\ntext,start,end,type,score\n,,,,%\nHe died.,3,7,Die,n/a\n```\n",
        "He died, sadly.\t3\t7\tDie\n",
        "text,start,end,type\ntext,start,end,type\nHe died.,3,7,Die\n",
    ],
)
def test_tables_as_people_save_them(content, saved, spans):
    assert spans(saved("a.csv", content)) == [DIED]


def test_a_tsv_that_quotes_nothing(saved, loaded):
    path = saved("a.tsv", 'id\ttext\na\t"No," he said.\nb\t"Never\nc\tCalm.\n')
    assert [d.text for d in loaded(path)] == ['"No," he said.', '"Never', "Calm."]


def test_text_may_be_left_out_after_a_documents_first_row(saved, spans):
    path = saved("a.csv", "id,text,start,end,type\na,He died.,3,7,Die\na,,0,2,X\nb,Calm.,NA,NA,NA\n")
    assert spans(path) == [[(0, 2, "He", "X"), *DIED], []]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\na,He died, sadly.\n", ':2: 3 cells under 2 headings, ending in " sadly."'),
        ('id,text\na,"He died\nb,Calm\n', ":2: a quote is out of place"),
        ("id;body\na;x\n", '["id", "body"]. Name the right one with --text-column'),
        ("text,start,end\nHe died.,3,7\n", 'no "type"'),
        ("text,start,type\nHe died.,3,Die\n", 'no "end"'),
        ("text,start,end,type\nHe died.,,,Die\n", ':2: a trigger has the offset ""'),
        ("id,text,start,end,type\na,x,,,\na,y,,,\n", ':3: the id "a" was already used'),
    ],
)
def test_unclear_tables(content, message, saved, refusal):
    assert message in refusal(saved("a.csv", content))


def test_articles_keep_their_columns(saved, loaded):
    path = saved("a.csv", 'key,Body,Language,start,end,type,note,note\n007,"a\r\nb",es,2020-01-02,,news,x,y\n')
    fields = {"start": "2020-01-02", "end": "", "type": "news", "note": "x", "note_8": "y"}
    found = loaded(path, text_column="body", id_column="key", labels=False)
    assert found == [Document("007", "a\r\nb", "es", fields=fields)]


def test_no_cell_is_a_formula_and_every_document_has_a_row(tmp_path, loaded):
    documents = [
        Document("=1", "=A1 died", triggers=(Trigger(0, 3, "=A1", "@T"),), fields={"+k": "-1+2", "n": "-3.5"}),
        Document("'=2", " @x", triggers=(), fields={"+k": "\tx", "n": "'a"}),
        Document("3", "-", fields={"+k": "", "n": ""}),
    ]
    corpora.write(documents, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.reader(stream))
    assert len(rows) == 4
    assert [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@"))] == ["-3.5"]
    assert loaded(tmp_path / "a.csv") == documents


def test_a_field_named_like_a_column_is_kept_apart(tmp_path, loaded):
    corpora.write(
        [Document("a", "x", fields={"Type": "news"}), Document("b", "y", fields={"n": [1]})], tmp_path / "a.tsv"
    )
    assert [d.fields for d in loaded(tmp_path / "a.tsv")] == [
        {"input_Type": "news", "n": ""},
        {"input_Type": "", "n": "[1]"},
    ]


def test_the_times_of_a_transcript_are_not_offsets(saved, loaded):
    found = loaded(saved("a.csv", "start,end,text\n0,2,Yes.\n5,6,Yes.\n"), labels=False)
    assert [d.fields for d in found] == [{"start": "0", "end": "2"}, {"start": "5", "end": "6"}]
