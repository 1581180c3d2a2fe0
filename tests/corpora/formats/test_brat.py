import pytest

from polyevent import Argument, Document, PolyeventError, Trigger, corpora

DIED = [(3, 7, "died", "Die")]


def test_fragments_and_realis(samples, loaded):
    assert loaded(samples / "brat/story.ann")[0].triggers == (
        Trigger(
            4, 16, "made way", "Transport", fragments=((4, 8), (13, 16)), arguments=(Argument(0, 3, "Ann", "Agent"),)
        ),
        Trigger(27, 31, "died", "Die", realis="Actual", arguments=()),
    )


def test_spans_are_triggers_only_if_the_corpus_has_no_events(saved, spans, tmp_path, caplog):
    saved("a.txt", "He died."), saved("a.ann", "T1\tDie 3 7\tdied\n")
    assert spans(tmp_path) == [DIED] and "every span is a trigger" in caplog.text
    saved("b.txt", "He died."), saved("b.ann", "T1\tDie 3 7\tdied\nE1\tDie:T1\n")
    assert spans(tmp_path) == [[], DIED]


@pytest.mark.parametrize("event", ["E1\tDie:T2 Victim:T1\nM1\tNegation E1\n", ""])
def test_bionlp_has_entities_in_a1_and_events_in_a2(event, saved, spans, tmp_path):
    for stem in "ab":
        saved(f"{stem}.txt", "He died."), saved(f"{stem}.a1", "T1\tPerson 0 2\tHe\n")
    saved("a.a2", f"T2\tDie 3 7\tdied\n{event}")
    assert spans(tmp_path) == [DIED, None]
    assert spans(tmp_path / "a.a1") == spans(tmp_path / "a.a2") == [DIED]


@pytest.mark.parametrize("offsets", ["3 7", "4 8"])
def test_a_bom_may_or_may_not_be_counted(offsets, saved, spans):
    saved("a.txt", "\ufeffHe died.")
    assert spans(saved("a.ann", f"\ufeffT1\tDie {offsets}\tdied\n")) == [DIED]


def test_bkee_has_spaces_for_underscores_and_quotes_line_ends(saved, spans):
    saved("EV-dev-0001.txt", "A\nB thiệt_mạng")
    path = saved("EV-dev-0001.ann", "T1\tORG 0 3\tA\nB\nT2\tDie 4 14\tthiệt_mạng\nE1\tDie:T2\n")
    assert spans(path) == [[(4, 14, "thiệt mạng", "Die")]]
    assert spans(path, "brat") == [[(4, 14, "thiệt_mạng", "Die")]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("T1\tDie three 7\tdied", "a.ann:1: "),
        ("My notes\n", "is not brat"),
        ("E1\tDie:T9", "refers to T9"),
        ("T1\tDie 3 7\tdied\nT1\tDie 0 2\tHe", "a.ann:2: T1 was already used"),
    ],
)
def test_bad_lines_are_named(content, message, saved, refusal):
    saved("a.txt", "He died.")
    assert message in refusal(saved("a.ann", content))


def test_ids_stay_inside_the_folder(tmp_path, loaded):
    ids = ["../up", "/root", ".hidden", "a/b", "CON", "README", "100%25", "-rf", "打死"]
    corpora.write([Document(key, "x", triggers=()) for key in ids], tmp_path / "out", "brat")
    assert {path.parent for path in tmp_path.rglob("*")} == {tmp_path, tmp_path / "out"}
    assert sorted(d.id for d in loaded(tmp_path / "out")) == sorted(ids)


def test_ids_that_file_names_cannot_tell_apart_are_reported(tmp_path, loaded):
    losses = corpora.write([Document(key, "x") for key in ("a", "A", "b" * 300)], tmp_path / "out", "brat")
    assert (sum(losses.values()), len(loaded(tmp_path / "out"))) == (2, 3)


def test_type_names_are_valid_brat_and_an_edit_wins_over_the_note(tmp_path, spans):
    corpora.write([Document("a", "He died.", triggers=(Trigger(3, 7, "died", "Life:Die"),))], tmp_path / "o", "brat")
    path = tmp_path / "o/a.ann"
    assert path.read_text().startswith("T1\tLife_Die 3 7\tdied\nE1\tLife_Die:T1\n")
    path.write_text(path.read_text().replace("Life_Die", "Die"))
    assert spans(path) == [DIED]


def test_a_folder_with_files_is_never_replaced(saved, tmp_path):
    kept = saved("mine.txt", "x")
    with pytest.raises(PolyeventError, match="new or empty folder"):
        corpora.write([], tmp_path, "brat")
    assert kept.exists()
