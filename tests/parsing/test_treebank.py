import pytest

from polyevent.errors import PolyeventError
from polyevent.parsing.treebank import read_treebank, running_text


def row(name, form="a", head="0", upos="X"):
    return f"{name}\t{form}\t_\t{upos}\t_\t_\t{head}\tdep\t_\t_\n"


def test_text_is_rebuilt_from_the_tokens(treebanks):
    trees = read_treebank(treebanks["es"], "es")
    text, spans = running_text(trees[:2])
    assert text == "Salió del país para casarse. José murió ayer."
    assert (spans[0][4], len(trees[0].tokens), len(trees[0].words)) == ((20, 27), 6, 8)
    assert trees[6].words[4].deprel == "nsubj"


def test_version_1_labels_become_version_2_and_chinese_gets_no_spaces(treebanks):
    trees = read_treebank(treebanks["zh"], "zh")
    assert running_text(trees[:2])[0] == "他們離開國家。軍隊攻擊城市和機場。"
    assert trees[1].words[2:4] == [("城市", None, "NOUN", 2, "obj"), ("和", None, "CCONJ", 5, "cc")]
    assert [word.deprel for word in trees[2].words] == ["nsubj", "aux", "root", "aux", "punct"]
    assert trees[3].words[0].deprel == "obl"


def test_comments_empty_nodes_a_bom_and_crlf_are_read(tmp_path):
    content = "\ufeff# newdoc\n\n# text = a b\n" + row(1) + row("1.1", head="_") + row(2, "b", 1)
    (tmp_path / "t.conllu").write_bytes(content.replace("\n", "\r\n").encode())
    assert running_text(read_treebank(tmp_path / "t.conllu", "en"))[0] == "a b"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# nothing\n", "t.conllu: holds no sentences"),
        ("\nHe died.\n", 't.conllu:2: "He died." is not CoNLL-U'),
        (row(1) + row(1), "t.conllu:2: word 1 follows word 1"),
        (row(1, " "), "t.conllu:1: the form is ''"),
        (row(1, head="_"), "t.conllu:1: the head .*_.* is not 0 to 1"),
        (row(1, upos="_"), "t.conllu:1: the form is 'a', the tag ''"),
        (row("1-2") + row(1), "t.conllu:1: the token 1-2 lacks words"),
        (row(1) + row(2), "not a tree"),
        (row(1) + row(2, head=9), "t.conllu:2: the head .*9.* is not 0 to 2"),
        (row(1) + row(2, head=3) + row(3, head=2), "not a tree"),
    ],
)
def test_a_bad_treebank_is_refused_at_its_line(tmp_path, content, message):
    (tmp_path / "t.conllu").write_text(content)
    with pytest.raises(PolyeventError, match=message):
        read_treebank(tmp_path / "t.conllu", "en")
