import subprocess
import sys
import tracemalloc
from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyevent import Argument, Document, Trigger
from polyevent.methods import METHODS
from polyevent.report import html_format
from polyevent.report.marking import direction, marked
from polyevent.report.type_colours import COLOURS, type_styles
from polyevent.stages.harness.code_files import PACKAGE, files_used_by


def parts(document):
    """The paragraphs' text in runs, each with whether it is marked; and their labels."""
    text, runs = ElementTree.fromstring(marked(document)), []
    for paragraph in text.findall("p"):
        runs.append((paragraph.text, False))
        for child in paragraph:
            runs += [(child.text if child.tag == "mark" else "", True), (child.tail, False)]
    return [run for run in runs if run[0]], ["".join(label.itertext()) for label in text.iter("small")]


@given(st.data(), st.text("ab <>&\"'\n🔥𠮷打قت\u0301", min_size=1, max_size=20))
def test_exactly_the_triggers_characters_are_marked(data, text):
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=4, unique=True).map(sorted)
    groups = [tuple(zip(each[::2], each[1::2], strict=False)) for each in data.draw(st.lists(edges, max_size=4))]
    triggers = tuple(Trigger(g[0][0], g[-1][1], "<", "<b>", fragments=g if g[1:] else ()) for g in groups)
    runs, labels = parts(Document("a", text, triggers=triggers))
    inside = {n for spans in groups for start, end in spans for n in range(start, end)}
    assert [(c, is_marked) for run, is_marked in runs for c in run] == [(c, n in inside) for n, c in enumerate(text)]
    assert sum("<b>" in label for label in labels) == sum(map(len, groups))


def test_overlapping_and_discontinuous_triggers_name_their_words():
    triggers = (
        Trigger(0, 13, "took place", "A", 0.5, ((0, 4), (8, 13))),
        Trigger(14, 20, "gunned", "B"),
        Trigger(14, 25, "gunned down", "C"),
        Trigger(26, 30, "died", "D", realis="Actual"),
    )
    assert parts(Document("a", "took no place gunned down died", "en", triggers))[1] == [
        "“took place” A 0.50 (1/2)",
        "“took place” A 0.50 (2/2)",
        "“gunned” B",
        "“gunned down” C",
        "D Actual",
    ]


def test_a_label_waits_for_the_end_of_a_joined_word_but_not_in_chinese():
    assert "قتل</mark>وهم<span" in marked(Document("a", "قتلوهم أمس", "ar", (Trigger(0, 3, "قتل", "X"),)))
    assert "打</mark><span" in marked(Document("a", "打死了", "zh", (Trigger(0, 1, "打", "X"),)))


@pytest.mark.parametrize(
    ("text", "lang", "expected"),
    [
        ("BBC World News: قتل", "ar", "rtl"),
        ("CNN: החייל נהרג אתמול", None, "rtl"),
        ("قتل means killed in Arabic", "en", "ltr"),
        ("El periódico escribió la palabra قتل ayer", "ar", "ltr"),
        ("qutila", "ar-latn", "ltr"),
    ],
)
def test_direction(text, lang, expected):
    assert direction(text, lang) == expected


def test_characters_that_a_page_cannot_hold_keep_their_place():
    runs, _ = parts(Document("a", "\x00\ud800 died", triggers=(Trigger(3, 7, "died", "X"),)))
    assert runs == [("␀\ufffd ", False), ("died", True)]


def test_a_notebook_tells_no_events_from_not_labelled():
    assert "not labelled" in Document("a", "x")._repr_html_()
    assert "0 triggers" in Document("a", "x", triggers=())._repr_html_()


def test_no_other_stage_depends_on_the_pages_code():
    modules = [f"stages.{stage}" for stage in METHODS["encoder"].stages if stage != "report"]
    modules += [f"corpora.{path.stem}" for path in (PACKAGE / "corpora").glob("*.py")]
    rendering = PACKAGE / "report" / "rendering.py"
    assert [name for name in modules if rendering in files_used_by(f"polyevent.{name}")] == []
    assert rendering in files_used_by("polyevent.stages.report")


def test_a_page_is_not_held_in_memory(tmp_path):
    html_format.article(Document("a", "The templates load first."))
    tracemalloc.start()
    with (tmp_path / "a.html").open("wb") as out:
        html_format.write((Document(str(n), "word " * 10_000) for n in range(200)), out, Counter())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "a.html").stat().st_size / 3
    assert b"200 documents, 0 triggers." in (tmp_path / "a.html").read_bytes()


def test_a_fragment_needs_no_heavy_library():
    code = (
        "import sys, polyevent.report.marking as m; m.tagged_html([m.Document('a', 'b')]); "
        "print({'pandas', 'torch', 'pyarrow', 'great_expectations', 'polyevent.stages'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_types_differ_in_colour_up_to_16_and_in_style_up_to_48():
    names = [f"type {n}" for n in range(48)]
    assert len({style.colour for style in type_styles(names[:16]).values()}) == 16
    assert len(set(type_styles(names).values())) == 48
    assert type_styles(names) == type_styles(reversed(names))


def test_a_recipes_type_has_its_colour_in_any_company():
    together = type_styles([*COLOURS, *(f"A{n}" for n in range(60))])
    assert all(type_styles([name])[name] == together[name] for name in COLOURS)


def test_html_is_written_by_suffix_and_not_read(cli, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "He died.", "triggers": [{"start": 3, "end": 7, "type": "Die"}]}')
    assert cli("convert", tmp_path / "a.jsonl", tmp_path / "a.HTML")[0] == 0
    assert ">died</mark>" in (tmp_path / "a.HTML").read_text(encoding="utf-8")
    status, _, message = cli("convert", tmp_path / "a.HTML", "-")
    assert status != 0 and "cannot read it back" in message


def test_a_page_in_a_corpus_folder_is_passed_over(cli, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "He died."}')
    assert cli("convert", tmp_path, tmp_path / "a.html")[0] == 0
    assert "He died." in cli("convert", tmp_path, "-")[1]


def test_a_label_has_the_attributes_and_its_paragraph_is_followed_by_the_arguments():
    trigger = Trigger(4, 8, "died", "Die", arguments=(Argument(0, 3, "<b>", "Victim"),), attributes={"polarity": "NEG"})
    document = Document("a", "<b> died\nLater.", triggers=(trigger,))
    assert parts(document)[1] == ["Die polarity=NEG"]
    blocks = ["".join(block.itertext()) for block in ElementTree.fromstring(marked(document))]
    assert blocks[1:] == ["Die died Victim <b>", "Later."]
