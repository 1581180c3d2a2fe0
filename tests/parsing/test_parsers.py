"""What every parser promises, and the parsers that need no model."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from polyevent.document import Document, Token
from polyevent.errors import PolyeventError
from polyevent.parsing import load_parser, load_saved_parser, parser_files
from polyevent.text.segment import MAX_TOKENS

PIECES = [
    *[
        "José",
        "murió",
        "del",
        "casarse",
        "Mr.",
        "attack's",
        "他被打死了",
        "軍隊",
        "ตำรวจ",
        "a@b.com",
        "3.5",
        "<PAD>",
        "_",
    ],
    *[" ", "  ", "\r\n", "\n\n", "\t", "\xa0", "\u202f", "\u3000", "\u2028", "\x85", "\x1c"],
    *[".", ",", "。", '"', "(", "🔥", "👩‍👧", "\u0301", "\u200b", "\ufeff", "\x00", "\x97", "\ud83d"],
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=30).map("".join)
NEWS = ["José murió ayer.", "Salió del país para casarse. Quiere irse al sur. " * 30, "", "Dimitió 🔥 el rey, hoy"]
STANZA = [pytest.param(name, marks=pytest.mark.slow) for name in ("stanza-es", "stanza-zh")]


@pytest.fixture(scope="module", params=["none-en", "none-zh", "none-fr", *STANZA])
def parser(request):
    kind, lang = request.param.split("-")
    return load_parser(kind if kind == "none" else str(request.getfixturevalue("models")), lang)


def parse(parser, *texts):
    return parser.parse([Document(str(number), text) for number, text in enumerate(texts)])


def forms(text, lang):
    (sentences,) = parse(load_parser("none", lang), text)
    return [[text[token.start : token.end] for token in sentence] for sentence in sentences]


def assert_sound(text, sentences):
    covered = [at for sentence in sentences for token in sentence for at in range(token.start, token.end)]
    assert covered == [at for at, character in enumerate(text) if not character.isspace()]
    for sentence in sentences:
        assert 0 < len(sentence) <= MAX_TOKENS
        assert all(token.start < token.end for token in sentence)
        assert [token.head for token in sentence].count(0) == 1
        reached = {0}
        while fresh := {at for at, token in enumerate(sentence, 1) if token.head in reached} - reached:
            reached |= fresh
        assert len(reached) == len(sentence) + 1


@given(TEXTS)
@example("\x97")
@example(" \u0301 a")
def test_every_character_but_space_is_in_one_token_of_a_tree(parser, text):
    assert_sound(text, parse(parser, text)[0])


@pytest.mark.parametrize("unit", ["a", "他", "del ", "a ", " ", "\n"])
def test_text_without_sentence_ends_is_cut_and_kept(parser, unit):
    text = unit * 1100 + "fin"
    assert_sound(text, parse(parser, text)[0])


def test_empty_documents_keep_their_places(parser):
    assert [bool(sentences) for sentences in parse(parser, "", " \n", "He died.")] == [False, False, True]
    assert parse(parser) == []


def test_a_parse_does_not_depend_on_its_batch_or_thread(parser):
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: parse(parser, text)[0], NEWS))
    assert parse(parser, *NEWS) == alone
    assert parse(parser, *NEWS[::-1]) == alone[::-1]


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("They fired him, then fired shots.", {(5, 10), (21, 26)}),
        ("Calm.\r\nHe died.", {(10, 14)}),
        ("🔥 Rebels attacked.", {(9, 17)}),
        ("Salió del país para casarse.", {(20, 27)}),
        ("very " * 600 + "bombed", {(3000, 3006)}),
        ("He died. " * 5000 + "bombed", {(45000, 45006)}),
    ],
    ids=lambda value: str(value)[:20],
)
def test_offsets_count_code_points_in_the_unchanged_text(text, spans):
    (sentences,) = parse(load_parser("none", "en"), text)
    assert spans <= {token[:2] for sentence in sentences for token in sentence}


def test_none_chains_each_token_to_the_one_before():
    assert parse(load_parser(" None", "en"), "He died. Go") == [
        (
            (Token(0, 2, None, None, 0, None), Token(3, 7, None, None, 1, None), Token(7, 8, None, None, 2, None)),
            (Token(9, 11, None, None, 0, None),),
        )
    ]


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "Mr. Lee\nquit. The war's over", [["Mr", ".", "Lee", "quit", "."], ["The", "war", "'s", "over"]]),
        ("en", "Title\r\n\r\na post-war coup", [["Title"], ["a", "post", "-", "war", "coup"]]),
        ("fr-ca", "Après l’attaque", [["Après", "l’", "attaque"]]),
        ("tr", "Savaşı'nda öldü", [["Savaşı'nda", "öldü"]]),
        ("zh", "总统辞职。军队攻击城市。", [["总统", "辞职", "。"], ["军队", "攻击", "城市", "。"]]),
        ("ja", "東京で結婚。", [["東京", "で", "結婚", "。"]]),
        ("th", "ตำรวจจับกุม", [["ตำรวจ", "จับกุม"]]),
    ],
)
def test_none_finds_words_and_sentences(lang, text, expected):
    assert forms(text, lang) == expected


def test_a_long_sentence_is_cut_after_punctuation():
    assert [len(sentence) for sentence in forms("a " * 149 + ", " + "b " * 300, "en")] == [150, 200, 100]


@pytest.mark.parametrize(("lang", "floor"), [("en", 1), ("es", 1), ("pl", 1), ("tr", 1), ("ja", 0.97)])
def test_minion_triggers_fall_on_token_boundaries(public_data, lang, floor):
    gap, hits = "" if lang == "ja" else " ", []
    for line in (public_data / "minion" / lang / "dev.json").read_bytes().splitlines():
        record, start = json.loads(line), 0
        (sentences,) = parse(load_parser("none", lang), gap.join(record["tokens"]))
        edges = {edge for sentence in sentences for token in sentence for edge in token[:2]}
        for form, label in zip(record["tokens"], record["labels"], strict=True):
            if label != "O":
                hits.append({start, start + len(form)} <= edges)
            start += len(form + gap)
    assert sum(hits) / len(hits) >= floor


def test_given_returns_the_corpus_trees_or_says_which_are_missing():
    trees = ((Token(0, 2, "go", "VERB", 0, "root"),),)
    parser = load_parser("GIVEN", "en")
    assert parser.parse([Document("a", "Go", sentences=trees), Document("b", " ")]) == [trees, ()]
    with pytest.raises(PolyeventError, match=r"document 'c'.*no trees.*set parser"):
        parser.parse([Document("c", "Go")])


@pytest.mark.parametrize("spec", ["none", "given"])
def test_a_parser_without_models_saves_no_files(spec, tmp_path):
    parser = load_parser(spec, "en")
    assert type(load_saved_parser(parser.save(tmp_path), "en", tmp_path)) is type(parser)
    assert list(tmp_path.iterdir()) == parser_files(spec, "en") == []


def test_stanza_and_torch_are_not_imported_until_needed(models):
    code = (
        "import sys, polyevent.parsing as p; p.load_parser('none', 'en'); p.parser_files('stanza', 'en');"
        f"p.parser_files({str(models)!r}, 'es'); print({{'stanza', 'torch'}} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
