import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyevent import Document, PolyeventError
from polyevent.corpora.ingest import splits

DOCUMENTS = [Document(str(number), f"Story number {number}.") for number in range(1000)]
NAMED = [Document(name, name) for name in ("CNN_1900.06-1", "AFP.0476", "alt.x_2331")]


def texts(documents):
    return {document.text for document in documents}


def test_shares_are_near_their_size_and_new_data_moves_nothing():
    shares = {"test": 0.1, "dev": 0.2, "train": 0.7}
    roles = splits.by_shares(DOCUMENTS, shares)
    renumbered = [Document(str(number), document.text) for number, document in enumerate(DOCUMENTS[300:])]
    for role, earlier in splits.by_shares(renumbered, shares).items():
        assert len(roles[role]) == pytest.approx(1000 * shares[role], abs=40)
        assert texts(earlier) < texts(roles[role])


def test_each_document_is_tested_in_one_fold():
    folds = [splits.by_folds(DOCUMENTS, 10, fold) for fold in range(1, 11)]
    assert sorted(int(document.id) for roles in folds for document in roles["test"]) == list(range(1000))
    for roles, following in zip(folds, folds[1:] + folds[:1], strict=True):
        assert roles["dev"] == following["test"]
        assert sum(map(len, roles.values())) == 1000


@given(st.lists(st.sampled_from(["a b", " a  b", "c", "d", "é", "e\u0301"]), min_size=1), st.floats(0.01, 0.99))
def test_holding_out_keeps_copies_together_and_leaves_no_side_empty(words, share):
    kept, held = splits.hold_out([Document(str(number), text) for number, text in enumerate(words)], share)
    sides = [{splits.text_key(document.text) for document in side} for side in (kept, held)]
    assert len(kept) + len(held) == len(words)
    assert held and not sides[0] & sides[1]
    assert kept or len(sides[1]) == 1


def test_a_tenth_of_a_training_share_is_held_out():
    _, held = splits.hold_out(splits.by_shares(DOCUMENTS, {"test": 0.5, "train": 0.5})["train"], 0.1)
    assert len(held) == pytest.approx(50, abs=20)


def test_subsets_are_nested_whatever_the_order():
    small, large = splits.subset(DOCUMENTS, 10), splits.subset(DOCUMENTS[::-1], 50)
    assert (len(small), len(large)) == (10, 50)
    assert texts(small) < texts(large)


@pytest.mark.parametrize(
    "content",
    [
        "CNN_1900.06-1\nalt.x_2331\n",
        "\ufeffcnn_1900_06_1\r\n\r\nALT_X_2331 \r\n",
        "Doc ID,\nalt.x_2331,\nCNN_1900.06-1,",
    ],
)
def test_id_lists_as_people_save_them(tmp_path, content):
    (tmp_path / "test.txt").write_bytes(content.encode())
    assert splits.by_lists(NAMED, {"test": tmp_path / "test.txt"}, "train") == {"test": NAMED[::2], "train": [NAMED[1]]}


@pytest.mark.parametrize(
    ("dev", "problem"),
    [
        ("alt.x_2331\nnone\n", r"dev\.txt:2: no document has the id 'none' \(1 of 2"),
        ("\nafp_0476\n", r"dev\.txt:2: 'afp_0476' is also listed at .*test\.txt:1"),
        ("a_b\n", r"dev\.txt:1: 'a_b' fits 2 documents"),
    ],
)
def test_bad_id_lists(tmp_path, dev, problem):
    (tmp_path / "test.txt").write_text("AFP.0476\na.b\n")
    (tmp_path / "dev.txt").write_text(dev)
    documents = [*NAMED, Document("a.b", "1"), Document("a-b", "2")]
    with pytest.raises(PolyeventError, match=problem):
        splits.by_lists(documents, {role: tmp_path / f"{role}.txt" for role in ("test", "dev")})
