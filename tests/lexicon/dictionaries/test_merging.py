import pytest

from polyevent import PolyeventError
from polyevent.lexicon.dictionaries.dictionary_files import read_pairs
from polyevent.lexicon.dictionaries.merging import added_translations, load_dictionary, route
from polyevent.text.spelling import word_key

PAIRS = [("fire", "fuego"), ("ceasefire", "alto el fuego"), ("died", "murió")]
CLEAN = "".join(f"{word}\t{translation}\n" for word, translation in PAIRS)


@pytest.fixture
def file(tmp_path):
    def write(text, name="d.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "My words\nSource\tTarget\n" + CLEAN + "\t\n",
        "English;Spanish\n" + CLEAN.replace("\t", ";"),
        CLEAN.replace("\t", ", "),
        "".join(f'"{word}","{translation}",\n' for word, translation in PAIRS),
        CLEAN.replace("\n", "\t0.5\n"),
        "English\tSpanish\tNotes\n" + CLEAN.replace("\n", "\tchecked\n") + "war\t\tto do\n",
        CLEAN + "war\t\n",
        "########\n" + "# a note, or two #\n" * 40 + "########\n" + CLEAN + "#more\n// end\n",
        "=====\n" + "A line of the licence\n" * 7 + "-----\n" + CLEAN,
        "fire fuego\nceasefire\talto el fuego\ndied murió",
    ],
)
def test_every_pair_loads_however_the_file_was_saved(file, text):
    assert read_pairs(file(text), frozenset({"english", "spanish"})) == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no pairs"),
        (CLEAN.replace("\t", " "), r"d\.txt:2: 'ceasefire alto el fuego' has 4"),
        ("ceasefire alto el fuego\nfire fuego\ndied murió\n", r"d\.txt:1: 'ceasefire alto el fuego' has 4"),
        (CLEAN + "war\n", r"d\.txt:4: 'war' has 1"),
        (CLEAN + "war\tguerra\tlucha\n", r"d\.txt:4: .* has 3"),
        (CLEAN + 'war\t"guerra\nsanta guerra"\n', r"d\.txt:4: .* leaves a quotation open"),
    ],
)
def test_an_ambiguous_line_is_refused(file, text, message):
    with pytest.raises(PolyeventError, match=message):
        read_pairs(file(text))


@pytest.mark.parametrize(
    "line",
    ["war\tguerra; lucha", "war\tguerra, lucha,", "war\tguerra/lucha", "war\tguerra (f, sg) | lucha",
     "war;guerra,lucha", "war,guerra;lucha", 'war,"guerra, lucha"', "war\tguerra、lucha", "war\tguerra، lucha"],
)  # fmt: skip
def test_a_cell_may_list_several_translations(file, line):
    assert read_pairs(file(line)) == [("war", "guerra"), ("war", "lucha")]


@pytest.mark.parametrize(
    "pair", [("no, thank you", "no, gracias"), ("1.5", "1,5"), ("kph", "km/h"), ("#war", "#guerra")]
)
def test_punctuation_that_lists_nothing_stays(file, pair):
    assert read_pairs(file("\t".join(pair))) == [pair]


def test_a_comment_of_one_word_is_not_a_pair(file):
    assert read_pairs(file("# mine\nfire fuego\n")) == [("fire", "fuego")]


def test_dictionaries_merge_across_case_and_chinese_scripts(file):
    names = [str(file("Attack 攻擊\nfire 火\n", "a")), str(file("attack\t攻击\nattack\t袭击\n", "b"))]
    merged = load_dictionary(route({"en-zh": names}, "en", "zh", "key"))
    assert merged == {"attack": {"攻击": 2, "袭击": 1}, "fire": {"火": 1}}


def test_a_dictionary_serves_backwards_and_through_english(file):
    choices = {"en-zh": [str(file("fire 火\nwar 战争\n", "a"))], "en-es": [str(file(CLEAN, "b"))]}
    assert load_dictionary(route(choices, "es", "en", "key"))["alto el fuego"] == {"ceasefire": 1}
    assert load_dictionary(route(choices, "zh", "es", "key")) == {"火": {"fuego": 1}}


def test_only_a_file_beside_a_published_list_counts_as_added(file):
    added = str(file("outage\tانقطاع\n", "own"))
    assert added_translations(route({"en-ar": ["wiktionary", added]}, "en", "ar", "key")) == {"انقطاع"}
    assert added_translations(route({"en-ar": [added]}, "en", "ar", "key")) == set()


def test_a_language_without_a_published_list_is_told_what_to_add():
    with pytest.raises(PolyeventError, match=r"Add key\.en-xx"):
        route({"default": ["muse"]}, "en", "xx", "key")


@pytest.mark.parametrize(
    ("form", "lang", "key"),
    [("IRAK", "tr", "ırak"), ("İzmir", "tr", "izmir"), ("IRAQ", "en", "iraq"), ("murio\u0301", "es", "murió"),
     ("thiệt_mạng", "vi", "thiệt mạng"), ("攻撃機", "ja", "攻撃機"), ("攻擊", "zh-hant", "攻击"), ("_", "en", "_")],
)  # fmt: skip
def test_spellings_meet_in_one_key(form, lang, key):
    assert word_key(form, lang) == key


def test_every_line_of_the_published_lists_is_a_pair(public_data):
    assert len(read_pairs(public_data / "muse/en-zh.txt.gz")) == 39_334
    assert len(read_pairs(public_data / "wiktionary/turkish.txt.gz", split_cells=False)) == 11_327
