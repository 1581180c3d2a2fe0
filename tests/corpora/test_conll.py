import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyevent import Document, Trigger, corpora
from polyevent.corpora.tokens import Tokens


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


def test_bad_lines_are_named(saved, refusal):
    assert 'a.conll:2: the tag "Die"' in refusal(saved("a.conll", "He O\ndied Die\n"))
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
