"""Each format's sample is recognised and read."""

import pytest

from polyevent import corpora
from polyevent.document import Token

FIRED = "They fired him, then fired shots."
EXPECTED = {
    "native.jsonl": [
        ("a", "José murió ayer.", [(5, 10, "Life:Die")]),
        ("b", "They made her way home.", [(5, 17, "Movement:Transport")]),
        ("c", "All calm.", []),
        ("d", "Not read yet.", None),
    ],
    "minion.json": [
        ("7", "She stepped down in New York .", [(4, 16, "Personnel:End-Position")]),
        ("8", "彼はParisで死去。", [(8, 10, "Life:Die")]),
    ],
    "oneie.json": [
        ("d1-0", "It was flight-tested.", [(7, 20, "Check")]),
        ("d1-1", "He said `` no '' .", [(3, 7, "Statement")]),
    ],
    "textee.json": [("d1_3", "他 被 打 死 了 。", [(6, 7, "Life:Die")])],
    "dygie.json": [("d1", "Calm .\nHe died .", [(10, 14, "Life.Die")])],
    "maven.jsonl": [("m1", "It rained.\nThey set up a march.", [(16, 22, "Arranging")]), ("m2", "He left.", None)],
    "duee.json": [("u1", "公司宣布裁员。", [(4, 6, "组织关系-裁员")])],
    "fewfc.json": [("f1", "甲收购乙和丙。", [(1, 3, "投资"), (1, 3, "股份股权转让")])],
    "m2e2.json": [("s_0", "Protests grew .", [(0, 8, "Conflict:Demonstrate")])],
    "wikievents.jsonl": [("w1", "Blast in town\nTwo died.", [(18, 22, "Life.Die.Unspecified")])],
    "labelstudio.json": [
        ("1", "He died there.", [(3, 7, "Die")]),
        ("2", "All calm.", []),
        ("3", "They fled.", None),
        ("4", "She won.", None),
    ],
    "labelstudio-min.json": [("1", "He died.", [(3, 7, "Die")]), ("2", "All calm.", [])],
    "doccano.jsonl": [
        ("1", "Not read yet.", None),
        ("2", "He died.", [(3, 7, "Die")]),
        ("3", "They fled.", [(5, 9, "Transport")]),
    ],
    "triggers.csv": [
        ("a", FIRED, [(5, 10, "End-Position"), (21, 26, "Attack")]),
        ("b", "José murió.", [(5, 10, "Die")]),
        ("c", "All calm.", []),
    ],
    "articles.csv": [("1", "José murió.", None), ("2", "Calm, then war.", None), ("1", "He died.", None)],
    "trees.conllu": [
        ("s1", "Salió del país para casarse.", [(0, 5, "Transport"), (20, 27, "Marry")]),
        ("s2", "Calma.", []),
    ],
    "brat": [("story", "Ann made her way home.\nBob died.\n", [(4, 16, "Transport"), (27, 31, "Die")])],
    "news.tml": [("news", "A&B merged\nToday it grew.\n", [(4, 10, "OCCURRENCE"), (20, 24, "EVENT")])],
    "cec.xml": [("cec", "事故\n两车相撞。\n", [(5, 7, "action")])],
}
NAMES = [*EXPECTED, "tags.conll", "ace", "ere"]


@pytest.mark.parametrize("name", EXPECTED)
def test_sample(name, samples, loaded):
    found = [
        (d.id, d.text, None if d.triggers is None else [(t.start, t.end, t.type) for t in d.triggers])
        for d in loaded(samples / name)
    ]
    assert found == EXPECTED[name]


@pytest.mark.parametrize("name", NAMES)
def test_ids_and_texts_are_the_same_without_labels_or_with_a_language(name, samples, loaded):
    plain = loaded(samples / name, labels=False, lang="ja")
    assert [(d.id, d.text, None) for d in loaded(samples / name)] == [(d.id, d.text, d.triggers) for d in plain]


@pytest.mark.parametrize("name", [name for name in NAMES if "." in name])
def test_bom_crlf_blank_lines_and_upper_case_suffix_change_nothing(name, samples, saved, loaded):
    content = "\ufeff\n" + (samples / name).read_text(encoding="utf-8") + "\n\n"
    stem, suffix = name.split(".")
    assert loaded(saved(f"{stem}.{suffix.upper()}", content.replace("\n", "\r\n"))) == loaded(samples / name)


@pytest.mark.parametrize("format", ["minion", "oneie", "dygie", "maven", "fewfc", "m2e2", "wikievents"])
def test_a_record_of_another_layout_is_named(format, samples, refusal):
    assert "native.jsonl:1: not a " in refusal(samples / "native.jsonl", format)


def test_every_format_has_a_reader():
    assert all(callable(corpora.formats.load(name).read) for name in corpora.READABLE)


def test_ace_skips_tags_keeps_entities_and_reads_one_pass(samples, loaded):
    log = corpora.ReadLog()
    arabic, chinese, english = loaded(samples / "ace", log=log)
    assert (arabic.lang, chinese.lang, english.lang, english.id) == ("ar", "zh", "en", "EN_01.0001")
    assert english.text == "\n EN_01.0001 \n NEWS STORY \n\n\nA&amp;B merged. The M&amp;A failed.\n\n\n\n"
    assert [(t.start, t.end, t.text, t.type) for t in english.triggers] == [
        (37, 43, "merged", "Business:Merge-Org"),
        (49, 56, "M&amp;A", "Business:Merge-Org"),
    ]
    assert [t.text for t in chinese.triggers] == ["打", "死", "袭\n击"]
    assert log.skipped["files of other annotation passes"] == 1


def test_ace_pass_can_be_chosen(samples, loaded, refusal):
    assert [t.text for d in loaded(samples / "ace", annotator="FP1") for t in d.triggers] == ["failed"]
    assert '["adj", "fp1", "timex2norm"]' in refusal(samples / "ace", annotator="fp2")


def test_ace_text_saved_with_crlf_is_named_as_the_cause(samples, saved, refusal):
    folder = samples / "ace/English/nw/timex2norm"
    saved("a.sgm", (folder / "EN_01.0001.sgm").read_bytes().replace(b"\n", b"\r\n"))
    message = refusal(saved("a.apf.xml", (folder / "EN_01.0001.apf.xml").read_bytes()))
    assert 'a.apf.xml:9: trigger "merged" is at 37-43' in message and "CRLF" in message


def test_ere_counts_everything_and_finds_its_texts(samples, loaded, refusal):
    (document,) = loaded(samples / "ere")
    assert [(t.start, t.end, t.type, t.realis) for t in document.triggers] == [
        (36, 41, "personnel:startposition", "actual"),
        (46, 50, "transaction:transfermoney", "other"),
    ]
    assert "--texts" in refusal(samples / "ere/ere")
    assert loaded(samples / "ere/ere", texts=samples / "ere/source") == [document]


def test_a_multiword_token_is_one_node_of_the_tree(samples, loaded):
    (tree,) = loaded(samples / "trees.conllu")[0].sentences
    assert [token.head for token in tree] == [0, 3, 1, 5, 1, 1]
    assert tree[4] == Token(20, 27, "casar", "VERB", 1, "advcl")


def test_a_treebank_without_events_is_not_labelled(samples, saved, spans):
    content = (samples / "trees.conllu").read_text(encoding="utf-8").replace("Event=", "Note=")
    assert spans(saved("a.conllu", content)) == [None, None]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t6\tmark", "\t60\tmark", ':8: the head "60"'),
        ("\n\n#", "\n#", "word 1 follows word 8"),
        ("\tpara\tADP", "", ":8: "),
    ],
)
def test_broken_conllu(old, new, message, samples, saved, refusal):
    content = (samples / "trees.conllu").read_text(encoding="utf-8").replace(old, new)
    assert message in refusal(saved("a.conllu", content))
