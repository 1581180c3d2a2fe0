import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyevent import Document, PolyeventError, Trigger, corpora
from polyevent.corpora import ReadOptions

TEXT = "She made her way to the U.S."
TABLE = "token_id\ttoken_str\ttkn_begin\ttkn_end\n" + "".join(
    f"t{n}\t{TEXT[first : last + 1]}\t{first}\t{last}\n"
    for n, (first, last) in enumerate([(0, 2), (4, 7), (9, 11), (13, 15), (17, 18), (20, 22), (24, 27), (27, 27)])
)
MADE_WAY = Trigger(4, 16, "made way", "Movement_Transport", None, ((4, 8), (13, 16)), "Actual")
STANDOFF = ReadOptions(standoff=True)


def mention(span="4,8;13,16", id_="E1", words="made way"):
    return f"run\td1\t{id_}\t{span}\t{words}\tMovement_Transport\tActual\n"


def block(*lines):
    return f"#BeginOfDocument d1\n{''.join(lines)}#EndOfDocument\n"


@pytest.fixture
def read(tmp_path):
    def read(content, options=None, **files):
        (tmp_path / "nuggets.tbf").write_bytes(content.encode())
        for suffix, text in files.items():
            (tmp_path / f"d1.{suffix}").write_text(text)
        return list(corpora.read(tmp_path / "nuggets.tbf", options=options))

    return read


@pytest.mark.parametrize(
    "line", [mention(), mention("13,16;4,8"), mention("t1,t3"), mention("t3,t1", words="way made")]
)
def test_characters_and_tokens_give_the_same_trigger(read, line):
    assert read(block(line), txt=TEXT, tab=TABLE) == [Document("d1", TEXT, None, (MADE_WAY,))]


def test_neighbouring_tokens_are_one_span(read):
    [document] = read(block(mention("t1,t2", words="made her")), txt=TEXT, tab=TABLE)
    assert document.triggers[0].spans == ((4, 12),)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\t\t\n\t\t\n\n"),
        lambda text: "# run 3\n" + text.replace("OfDocument d1", "OFDOCUMENT\td1").rstrip(),
        lambda text: text.replace("4,8;13,16", '"4,8;13,16"'),
    ],
)
def test_files_as_people_save_them(read, saved):
    assert read(saved(block(mention())), txt=TEXT)[0].triggers == (MADE_WAY,)


def test_scoring_needs_no_text_and_keeps_double_tagging(read):
    [document] = read(block(mention(), mention(id_="E2"), "@Coreference\tC1\tE1,E2\n"), STANDOFF)
    assert (document.triggers, document.has_text, document.in_tokens) == ((MADE_WAY, MADE_WAY), False, False)


@pytest.mark.parametrize(
    ("content", "files", "message"),
    [
        (block(mention()), {}, "holds no text.*--texts"),
        (block(mention("t1,t3")), {"txt": TEXT}, "token ids.*--tokens"),
        (block(mention("t1,t9")), {"txt": TEXT, "tab": TABLE}, ":2: the token t9 is not in"),
        (block(mention("t1,t2")), {"txt": TEXT, "tab": TABLE}, 'the text there is "made her"'),
        (block(mention("t1")), {"txt": TEXT, "tab": TABLE + "t8\tx\t9\n"}, r"d1.tab:10: .* is not a token"),
        (block(mention("4,7", words="made")), {"txt": TEXT}, ":2: .*Is the end included"),
    ],
)
def test_texts_and_tables_must_be_there_and_agree(read, content, files, message):
    with pytest.raises(PolyeventError, match=message):
        read(content, **files)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        *((block(mention(span)), ":2: the span is") for span in ("3", "8,4", "4,4", "1,2,3", "t1,2", "4-8", "-1,3")),
        (block(mention(), mention("t1", "E2")), ":3: .* mixes token ids and character offsets"),
        (block(mention(), mention()), ':3: the mention id "E1" was already used at .*:2'),
        (block(mention().replace("d1", "d2")), ':2: the mention names document "d2"'),
        (block(mention().replace("\t", " ")), ":2: too few fields"),
        (block(mention()).removesuffix("#EndOfDocument\n"), ":1: .* does not end"),
        ("#BeginOfDocument d0\n" + block(), ':1: document "d0" does not end'),
        (block() + "#EndOfDocument", ":3: no document is open"),
        (block() * 2, ":3: .*already used at .*:1"),
    ],
)
def test_malformed_files_are_refused(read, content, message):
    with pytest.raises(PolyeventError, match=message):
        read(content, STANDOFF)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a_lot_wrong_relations.response", '"E3", which is no mention'),
        ("duplicate_mention_span_in_one_cluster.response", "span of another mention in its cluster"),
        ("duplicated_mention_id.response", "already used"),
        ("invented_mention.response", '"E4", which is no mention'),
        ("loripsum", "outside any document"),
        ("miss_system_id.response", "too few fields"),
        ("no_docid.response", "has no id"),
        ("no_header.response", "outside any document"),
        ("system_with_invented_token.response", "t500 is not in"),
        ("transitive_not_resolved", "also in the cluster"),
    ],
)
def test_the_official_malformed_files_are_refused(public_data, name, message):
    folder = public_data / "formats/tbf/wrong_format_tests"
    with pytest.raises(PolyeventError, match=message):
        list(corpora.read(folder / f"{name}.tbf", options=ReadOptions(standoff=True, tokens=folder / "tkn")))


def test_the_official_sound_files_are_read(public_data):
    folder = public_data / "formats/tbf"
    paths = [*folder.glob("char_based/*.tbf"), *folder.glob("TAC*/*.tbf"), *folder.glob("wrong*/*.key.tbf")]
    counts = [sum(len(d.triggers) for d in corpora.read(path, options=STANDOFF)) for path in paths]
    assert counts == [6] * 4 + [1] * 4 + [2]


@st.composite
def documents(draw):
    text = draw(st.text('ab死🔥"# \t\r\n\u2028', min_size=4, max_size=20))
    triggers = {}
    for cuts in draw(st.lists(st.sets(st.integers(0, len(text)), min_size=2, max_size=4).map(sorted), max_size=4)):
        spans = tuple(zip(cuts[::2], cuts[1::2], strict=False))
        words = " ".join(text[start:end] for start, end in spans)
        score, realis = draw(st.none() | st.floats(0, 1)), draw(st.sampled_from([None, "Other"]))
        if words.strip():
            triggers[spans] = Trigger(cuts[0], spans[-1][1], words, "A:B-c", score, spans * (len(spans) > 1), realis)
    return Document("d 1", text, None, tuple(triggers.values()))


@given(documents())
def test_round_trip(tmp_path_factory, document):
    folder = tmp_path_factory.mktemp("tbf")
    (folder / "d 1.txt").write_bytes(document.text.encode())
    assert corpora.write([document], folder / "out.tbf") == {"texts": 1}
    [again] = corpora.read(folder / "out.tbf")
    assert (again.id, again.text, set(again.triggers)) == (document.id, document.text, set(document.triggers))


def test_token_ids_are_written_as_token_ids(read, tmp_path):
    corpora.write(read(block(mention("t1,t2,t4")), STANDOFF), tmp_path / "out.tbf")
    assert "\tt1,t2,t4\t" in (tmp_path / "out.tbf").read_text()


def test_an_unlabelled_document_is_not_written_as_one_with_no_events(tmp_path):
    losses = corpora.write([Document("raw", ""), Document("d1", "", triggers=())], tmp_path / "out.tbf")
    assert (losses, (tmp_path / "out.tbf").read_text()) == ({"documents that are not labelled": 1}, block())


@pytest.mark.parametrize(("ids", "message"), [(["a\tb"], "cannot hold"), (["a", "a"], "one language at a time")])
def test_ids_that_would_not_read_back_are_refused(tmp_path, ids, message):
    with pytest.raises(PolyeventError, match=message):
        corpora.write([Document(id_, "", f"l{n}", ()) for n, id_ in enumerate(ids)], tmp_path / "out.tbf")
