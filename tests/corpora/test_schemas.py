import re

import pytest

from polyevent import PolyeventError
from polyevent.corpora.schemas import ACE33, KBP18, KBP38, MINION16, TypeMap, found_schema, load_schema, type_key


def test_sizes():
    assert [len(set(map(type_key, schema))) for schema in (ACE33, KBP38, KBP18, MINION16)] == [33, 38, 18, 16]
    assert set(MINION16) < set(ACE33) and set(KBP18) < set(KBP38)


def test_against_the_published_lists(public_data):
    dtd = (public_data / "formats/ace/apf.v5.1.1.dtd").read_text()
    subtypes = re.search(r"SUBTYPE\s+\((Be-Born[^)]*)\)", dtd)[1]
    assert set(re.findall(r"[\w-]+", subtypes)) == {name.split(":")[1] for name in ACE33}
    scored = (public_data / "formats/tbf/TAC_KBP_eval_type_2016.txt").read_text().splitlines()
    assert set(map(type_key, scored)) == set(map(type_key, KBP18))


def test_a_key_keeps_the_letters_of_any_script():
    assert type_key("Life:Be-Born") == "lifebeborn"
    assert type_key("投资") == "投资"
    assert type_key("कल") != type_key("काल")
    assert type_key("Dimisio\u0301n") == type_key("DIMISIÓN")


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("Life.Die", "Life:Die"),
        ("life_die", "Life:Die"),
        ("Business:START-ORG", "Business:Start-Org"),
        ("Arrest-jail", "Justice:Arrest-Jail"),
        ("Arquit", "Justice:Acquit"),
    ],
)
def test_spellings(label, name):
    assert TypeMap(ACE33)(label, "here") == name


@pytest.mark.parametrize(
    ("types", "label", "hint"),
    [
        (ACE33, "Life:Dye", "Life:Die"),
        (KBP38, "Contact", "Contact:Contact"),
        (["Cyber:Attack", "Conflict:Attack"], "attack", "Cyber:Attack or Conflict:Attack"),
    ],
)
def test_an_unknown_or_ambiguous_type_stops_with_the_remedy(types, label, hint):
    with pytest.raises(PolyeventError, match=rf"here: the type '{label}' .*\(is it {hint}\?\).*ingest\.map"):
        TypeMap(types)(label, "here")


def test_map_and_drop_match_any_spelling():
    types = TypeMap(MINION16, {"killing": "life.die", "Injure": "Attack"}, ["Justice:Acquit", "life_marry", "Elect"])
    labels = ["KILLING", "Life:Injure", "Arquit", "Marry", "Personnel.Elect", "Meet"]
    assert [types(label, "here") for label in labels] == [
        "Life:Die",
        "Conflict:Attack",
        None,
        None,
        None,
        "Contact:Meet",
    ]


def test_a_rule_does_not_catch_another_type_with_the_same_subtype():
    assert TypeMap(ACE33, drop=["Cyber:Attack"])("Attack", "here") == "Conflict:Attack"


def test_a_map_must_lead_into_the_schema_even_when_unknown_types_are_dropped():
    types = TypeMap(MINION16, {"killing": "Death"}, drop_unknown=True)
    assert types("Justice:Sue", "here") is None
    with pytest.raises(PolyeventError, match="map killing: the type 'Death'"):
        types("killing", "here")


def test_found_types_take_their_usual_spelling():
    labels = ["flood", "Flood", "Flood", "Business:START-ORG", "Start-org", "Fire"]
    assert found_schema(labels) == found_schema(reversed(labels)) == ("Business:Start-Org", "Fire", "Flood")


@pytest.mark.parametrize(
    "content",
    [
        "Life:Die\nFlood\n",
        "\ufeffLIFE:DIE\r\n\r\n Flood \r\nflood",
        '# ours\n"Life:Die",,\n,,\nFlood,,\n',
        "Our types;\r\nMeaning;Event Type\r\ndeath, of any cause;Life:Die\r\nwater;Flood\r\n",
    ],
)
def test_a_schema_file_as_people_save_it(tmp_path, content):
    (tmp_path / "types.csv").write_bytes(content.encode())
    assert load_schema(str(tmp_path / "types.csv")) == ("Life:Die", "Flood")


@pytest.mark.parametrize(
    ("content", "problem"),
    [("\n", "lists nothing"), ("A\nB, C\n", "2: several values"), ("A\n--\n", "no letter"), ('"A\nB\n', "one name")],
)
def test_a_bad_schema_file(tmp_path, content, problem):
    (tmp_path / "types.txt").write_text(content)
    with pytest.raises(PolyeventError, match=rf"types\.txt:.*{problem}"):
        load_schema(str(tmp_path / "types.txt"))


def test_schema_names():
    assert load_schema("ACE 33") == ACE33
    assert load_schema("found") is None
    with pytest.raises(PolyeventError, match=r"'ace34': no such schema or file\. Write ace33"):
        load_schema("ace34")
