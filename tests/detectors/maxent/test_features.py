import pytest

from polyevent.detectors.maxent.features import LexicalFeatures, ParsedWord, TranslationFeatures, base_features
from polyevent.io.tables import write_table
from polyevent.lexicon.dictionaries.lookup import lookup_table

SENTENCE = [
    ParsedWord("Rebels", "rebels", "rebel", "NOUN", 2, "nsubj", "ORG"),
    ParsedWord("fired", "fired", "fire", "VERB", 0, "root", "O"),
]
TABLES = {
    "nomlex": {"rebel": ["rebel"]},
    "brown": {"fired": ["1011011"]},
    "synonyms": {"VERB fire": ["fire", "discharge"], "NOUN fire": ["flame"]},
    "hypernyms": {"VERB fire": ["shoot.1"]},
    "cangjie": {"击": ["QU"], "擊": ["JEQ"], "射": ["HHDI"]},
    "zh-hans": {"fire": ["火", "射击"]},
    "zh-hant": {"fire": ["射击"]},
    "ja": {"fire": ["射る"]},
    "ko": {"fired": ["발사"]},
    "es": {"fire": ["fuego", "disparar"]},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lexicon")
    for name, entries in TABLES.items():
        write_table(lookup_table(entries), folder / f"{name}.parquet")
    return folder


def test_base_has_every_feature_of_the_paper():
    subject, verb = base_features(SENTENCE)
    assert set(subject) == {
        *("word=rebels", "lemma=rebel", "pos=NOUN", "entity=ORG", "capitalised"),
        *(f"previous and own {value}" for value in ("lemma=<start> rebel", "pos=<start> NOUN", "entity=<start> ORG")),
        *(f"own and next {value}" for value in ("lemma=rebel fire", "pos=NOUN VERB", "entity=ORG O")),
        *("nsubj of", "nsubj of lemma=fire", "nsubj of pos=VERB", "nsubj of entity=O"),
    }
    assert {"root of", "has nsubj", "has nsubj lemma=rebel", "has nsubj pos=NOUN", "has nsubj entity=ORG"} < set(verb)
    assert "capitalised" not in verb


def test_lex_looks_a_word_up_under_its_part_of_speech(folder):
    noun, verb = LexicalFeatures(folder, ["nomlex", "brown", "wordnet"])(SENTENCE)
    assert noun == ["verb=rebel"]
    assert verb == [
        "verb=fire",
        *(f"cluster={path}" for path in ("1011", "101101", "1011011000", "10110110000000000000")),
        *("synonym=fire", "synonym=discharge", "hypernym=verb shoot.1"),
    ]


@pytest.mark.parametrize(
    ("lang", "translation", "expected"),
    [
        ("zh-hans", None, "word=火 character=火"),
        (
            "zh-hans",
            "叛军射击",
            "word=射击 character=射 character=击 radical=H radical=D radical=I radical=Q radical=U",
        ),
        ("zh-hant", None, "word=射擊 character=射 character=擊 " + " ".join(f"radical={value}" for value in "HDIJEQ")),
        ("ja", None, "word=射る character=射 character=る radical=H radical=D radical=I"),
        ("ko", None, "word=발사 syllable=발 syllable=사"),
        ("es", "Los rebeldes dispararon", "word=disparar stem=dispar"),
        ("es", "Los rebeldes tiraron", "word=fuego stem=fueg"),
    ],
)
def test_trans(folder, lang, translation, expected):
    assert TranslationFeatures(folder, lang)(SENTENCE, translation) == [
        [],
        [f"{lang} {value}" for value in expected.split()],
    ]
