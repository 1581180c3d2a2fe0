import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyevent import Document, Trigger, corpora
from polyevent.corpora.formats.tokens import Tokens


def test_documents_sentences_and_a_hash_as_a_token(samples, loaded, spans):
    assert [d.text for d in loaded(samples / "tags.conll")] == ["She stepped down .\n# 1 merged", "Calm"]
    assert spans(samples / "tags.conll") == [
        [(4, 16, "stepped down", "Personnel:End-Position"), (23, 29, "merged", "Business:Merge-Org")],
        [],
    ]


@pytest.mark.parametrize("tags", ["B-X I-X B-X O", "I-X I-X B-X O", "B-X E-X S-X O", "b_X l_X u_X o"])
@pytest.mark.parametrize("gap", [" ", "\t", "  ", ";", ",", " NN "])
def test_tag_schemes_and_separators(tags, gap, saved, spans):
    lines = [f"{word}{gap}{tag}" for word, tag in zip("abcd", tags.split(), strict=True)]
    assert spans(saved("a.conll", "\n".join(lines))) == [[(0, 3, "a b", "X"), (4, 5, "c", "X")]]


@pytest.mark.parametrize(
    "content", ["token\ttag\nHe\tO\ndied\tB-X\n.\tO\n", "1 He O\n2 died B-X\n3 . O\n", "# mine\nHe O\ndied B-X\n. O\n"]
)
@pytest.mark.parametrize("name", ["a.txt", "a.tsv"])
def test_columns_are_recognised_under_other_names(content, name, saved, spans):
    assert spans(saved(name, content)) == [[(3, 7, "died", "X")]]


LAYOUTS = {
    "empty second level": "He\tO\tO\ndied\tB-Die\tO\n.\tO\tO\n",
    "tag in the middle": "# sent_id = 1\n1\tHe\tO\t-\t-\n2\tdied\tB-Die\t-\tann\n3\t.\tO\t-\t-\n",
    "tag before a part of speech": "He O PRP\ndied U-Die VBD\n. O .\n",
    "tag first": "O\tHe\nB-Die\tdied\nO\t.\n",
    "bare": "He\tO\ndied\tDie\n.\tO\n",
    "empty column": "\tHe\tO\n\tdied\tB-Die\n\t.\tO\n",
    "text and tag": "text\ttag\nHe\tO\ndied\tB-Die\n.\tO\n",
    "bare among blanks": "He\t_\ndied\tDie\n.\t_\n",
    "phrase chunks": "He PRP B-NP O\ndied VBD B-VP B-Die\n. . O O\n",
    "document and index": "wsj 0 He O\nwsj 1 died S-Die\nwsj 2 . O\n",
    "title and header": "My labels\n\nLemma\tWord\tNER\tEvent\nhe\tHe\tB-PER\tO\ndie\tdied\tO\tDie\n.\t.\tO\tO\n",
    "declared": "# global.columns = LEMMA FORM EVENT\nhe\tHe\tO\ndie\tdied\tB-Die\n.\t.\tO\n",
    "spreadsheet": 'word,pos,tag\r\n"He",PRP,O\r\ndied,VBD,B-Die\r\n.,",",O\r\n,,\r\n',
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ["a.conll", "a.tsv", "a.txt"])
def test_tags_in_any_column(layout, name, saved, loaded):
    (document,) = loaded(saved(name, LAYOUTS[layout]))
    assert (document.text, document.triggers) == ("He died .", (Trigger(3, 7, "died", "Die"),))


@pytest.mark.parametrize(
    "content",
    ["Caiu. O carro parou\nEle morreu ontem à noite\nTodos fugiram de lá\n", "An e-mail\nMy e-book\nAn e-bike\n"],
)
def test_prose_is_not_taken_for_columns(content, saved, loaded):
    assert [document.text for document in loaded(saved("a.txt", content))] == [content]


def test_spaces_in_tokens_and_types(saved, loaded):
    content = "Ann Lee X O\nstepped down X B-End Position\nby X O\nan e-mail X O\nand X O\nleft X B-Move Far Away\n"
    (document,) = loaded(saved("a.conll", content))
    assert document.text == "Ann Lee stepped down by an e-mail and left"
    assert [(t.text, t.type) for t in document.triggers] == [
        ("stepped down", "End Position"),
        ("left", "Move Far Away"),
    ]


def test_no_word_is_dropped(saved, loaded, refusal):
    assert loaded(saved("a.conll", "Last week O\ndied B-Die\n"))[0].text == "Last week died"
    assert loaded(saved("a.tsv", 'died\tB-Die\n""""\tO\n'))[0].text == 'died "'
    assert "a.conll:2: " in refusal(saved("a.conll", "He O\ndied B-Die B-End\n"))
    assert "a.tsv:1: " in refusal(saved("a.tsv", "My work\nHe\tO\ndied\tDie\n.\tO\n"))


def test_tags_without_a_type_or_a_prefix(saved, spans):
    assert spans(saved("a.conll", "a B\nb I\nc B\nd O\n")) == [[(0, 3, "a b", "EVENT"), (4, 5, "c", "EVENT")]]
    assert spans(saved("a.conll", "a O\n#b\tX\nc X\nd O\n")) == [[(2, 6, "#b c", "X")]]


def test_a_first_token_may_look_like_a_header(saved, spans):
    assert spans(saved("a.conll", "Forms X\na O\nb X\n")) == [[(0, 5, "Forms", "X"), (8, 9, "b", "X")]]


def test_nested_levels_are_read_together(saved, spans):
    content = "a\tB-X\tB-Y\nb\tI-X\tO\nc\tO\tO\nd\tB-Y\tO\n"
    assert spans(saved("a.conll", content)) == [[(0, 1, "a", "Y"), (0, 3, "a b", "X"), (6, 7, "d", "Y")]]


@pytest.mark.parametrize("calm", [0, 1500])
@pytest.mark.parametrize("outside", ["O", "_"])
def test_unrelated_columns_raise_a_question_that_the_option_answers(calm, outside, saved, refusal, spans):
    path = saved("a.conll", f"Ann\tB-PER\t{outside}\n\n" * calm + f"He\tB-PER\t{outside}\ndied\tO\tB-Die\n")
    assert "2 (PER) or 3 (Die)? Name it with --label-column" in refusal(path)
    assert spans(path, label_column="3")[-1] == [(3, 7, "died", "Die")]
    assert len(spans(path, label_column="2,3")[-1]) == 2
    assert "Choose from: 2, 3." in refusal(path, label_column="4")
    assert spans(path, labels=False)[-1] is None


def test_the_files_of_a_folder_must_agree_on_the_column(saved, refusal, tmp_path):
    saved("a.conll", "He B-PER O\nsat O O\n"), saved("b.conll", "It O O\ndied O B-Die\n")
    assert "--label-column" in refusal(tmp_path)


def test_a_file_without_tags_is_refused_unless_a_column_is_named(saved, refusal, spans):
    path = saved("a.conll", "He 0\ndied 1\n")
    assert "no column holds tags" in refusal(path)
    assert spans(path, label_column="2") == [[(3, 7, "died", "EVENT")]]


@pytest.mark.parametrize("count", [3, 1500])
def test_a_lone_docstart_does_not_make_one_document(count, saved, loaded):
    content = "-DOCSTART- -X- O\n" + "He -X- _ O\ndied -X- _ B-Die\n\n" * count
    assert len(loaded(saved("a.conll", content))) == count
    assert len(loaded(saved("a.conll", content * 2))) == 2


@pytest.mark.parametrize(
    "content",
    [
        "ID FORM EVENT\n1\tHe\t*\n2\tdied\tB-Die\n",
        "FORM EVENT\nHe\t*\ndied\tB-Die\n",
        "ID MY:EVENT NER FORM\n1\t*\tB-PER\tHe\n2\tDie\tO\tdied\n",
        "ID FORM MISC\n1\tHe\t_\n2\tdied\tB-Die\n",
    ],
)
def test_conllu_plus_declares_its_columns(content, saved, spans):
    assert spans(saved("a.conllup", f"# global.columns = {content}")) == [[(3, 7, "died", "Die")]]


def test_conllu_with_several_places_for_labels(saved, spans, refusal):
    path = saved("a.conllu", "1\tDied" + "\t_" * 7 + "\tKind=End\tB-Die\tB-Other\n")
    assert "holds the events: 11, 12?" in refusal(path)
    assert spans(path, label_column="11") == [[(0, 4, "Died", "Die")]]
    assert spans(path, label_column="kind") == [[(0, 4, "Died", "End")]]


def test_bad_lines_are_named(saved, refusal):
    assert 'a.conll:2: the tag "Die"' in refusal(saved("a.conll", "He O\ndied Die\nfled B-Move\n"))
    assert "a.conll:2: " in refusal(saved("a.conll", "He O\ndied\n"))


@given(st.lists(st.sampled_from(["O", "B-a", "I-a", "B-b-c", "I-b-c", "E-a", "S-a"]), min_size=1))
def test_chunks_agree_with_seqeval(tags):
    from seqeval.metrics.sequence_labeling import get_entities

    marks = Tokens.joined(["x"] * len(tags)).tagged(tags)
    assert [(mark.type, mark.start // 2, mark.end // 2) for mark in marks] == get_entities(tags)


def test_written_tags_cut_tokens_at_triggers(capsysbinary, caplog):
    triggers = (Trigger(2, 3, "打", "Attack"), Trigger(2, 4, "打死", "Die"), Trigger(9, 13, "shot", "Attack"))
    corpora.write([Document("a", "他被打死了。gunshots", triggers=triggers)], None, "conll")
    rows = [line for line in capsysbinary.readouterr().out.decode().splitlines() if not line.startswith("#")]
    assert rows[2:4] + rows[6:] == ["打\tB-Attack", "死\tO", "", "gun\tO", "shot\tB-Attack", "s\tO", ""]
    assert "kept in comments and not in tags: 1" in caplog.text
