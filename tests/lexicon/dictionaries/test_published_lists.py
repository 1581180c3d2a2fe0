import pytest

from polyevent import PolyeventError
from polyevent.io import downloads
from polyevent.lexicon.dictionaries.merging import load_dictionary, route
from polyevent.lexicon.dictionaries.published_lists import LISTS, read_gatitos

DEFAULT = {"default": ["muse", "wiktionary", "gatitos"]}


@pytest.mark.parametrize(
    ("lang", "expected"),
    [
        ("pt-br", "muse/en-pt wiktionary/portuguese"),
        ("zh-hant", "muse/en-zh wiktionary/chinese"),
        ("ee", "wiktionary/ewe gatitos/en_ee"),
        ("fil", "wiktionary/tagalog"),
        ("nb", "wiktionary/norwegian wiktionary/norwegian_bokmål"),
        ("ku", "wiktionary/northern_kurdish"),
        ("ckb-arab", "wiktionary/central_kurdish gatitos/en_ckb"),
        ("ber-latn", "gatitos/en_ber-Latn"),
        ("mn", "wiktionary/mongolian"),
        ("fa-af", "wiktionary/persian gatitos/en_fa-AF"),
        ("uk-latn", ""),
        ("xx", ""),
    ],
)
def test_a_language_gets_the_lists_that_exist(lang, expected):
    [leg] = route(DEFAULT, "en", lang, "key", optional=True)
    assert [entry.name.partition(".")[0] for entry in leg.lists] == expected.split()


def test_every_pinned_list_has_a_language_and_they_are_over_300():
    rows = [line.split("\t") for line in LISTS.read_text(encoding="utf-8").splitlines()[1:]]
    pinned = {name for name in downloads.pins() if name.startswith(("wiktionary/", "gatitos/"))}
    assert {name for name, _, _ in rows} == pinned
    assert len({codes.split()[0].partition("-")[0] for _, _, codes in rows}) > 300


def test_a_list_that_the_mirror_lacks_is_not_skipped(tmp_path, monkeypatch):
    monkeypatch.setenv("POLYEVENT_MIRROR", str(tmp_path))
    with pytest.raises(PolyeventError, match=r"en_nso\.tsv\.gz: not in the mirror"):
        load_dictionary(route(DEFAULT, "en", "nso", "key", optional=True))


def test_a_list_in_two_scripts_gives_the_one_asked_for(tmp_path, monkeypatch):
    monkeypatch.setenv("POLYEVENT_MIRROR", str(tmp_path))
    (tmp_path / "wiktionary").mkdir()
    (tmp_path / "wiktionary/serbo_croatian.txt").write_text("war\trat\nwar\tрат\n", encoding="utf-8")
    assert load_dictionary(route(DEFAULT, "en", "hr", "key")) == {"war": {"rat": 1}}
    assert load_dictionary(route(DEFAULT, "sr-cyrl", "en", "key")) == {"рат": {"war": 1}}


@pytest.mark.parametrize(("lang", "name", "word"), [("vi", "vietnamese", "chính quyền"), ("ko", "korean", "정부")])
def test_a_script_that_is_no_longer_written_is_left_out(tmp_path, monkeypatch, lang, name, word):
    monkeypatch.setenv("POLYEVENT_MIRROR", str(tmp_path))
    (tmp_path / "wiktionary").mkdir()
    (tmp_path / f"wiktionary/{name}.txt").write_text(f"government\t政府\ngovernment\t{word}\n", encoding="utf-8")
    assert load_dictionary(route({"default": ["wiktionary"]}, "en", lang, "key")) == {"government": {word: 1}}


@pytest.mark.parametrize(
    ("english", "cell", "expected"),
    [
        ("shoot", "tira (verb)", ["tira"]),
        ("shoot", "tira [of a gun", ["tira"]),
        ("feed", "lekk (verb) which means to give food", ["lekk"]),
        ("fight", "luta / briga, peleja.", ["luta", "briga", "peleja"]),
        ("wounded", "ferido/a", ["ferido"]),
        ("yes please", "si, por fabor", ["si, por fabor"]),
        ("bomb", "samting we i pairap na i bagarapim haus", []),
    ],
)
def test_gatitos_entries_are_cleaned(tmp_path, english, cell, expected):
    (tmp_path / "list.tsv").write_text(f"{english}\t{cell}\nstray\n", encoding="utf-8")
    assert read_gatitos(tmp_path / "list.tsv") == [(english, entry) for entry in expected]
