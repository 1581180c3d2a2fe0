"""Tagged text in Chromium: its colours, its legend, and where its labels land."""

import math
import re
from itertools import combinations

import pytest

from polyevent import Argument, Document, Trigger, corpora
from polyevent.report.marking import tagged_html
from polyevent.report.type_colours import COLOURS

SPANISH, ARABIC = "El ministro dimitió tras el atentado en la capital del país.", "استقال الوزير بعد الهجوم"
MIXED = [  # each text, with its paragraphs' directions
    (f"{SPANISH} {ARABIC}. Después viajó.", ["ltr"]),
    (f"{SPANISH}\n\n{ARABIC}.\r\nDespués viajó.", ["ltr", "rtl", "ltr"]),
    (f"BBC: {ARABIC} {ARABIC} «dimitió el jefe tras el atentado» {ARABIC}.", ["rtl"]),
]
# For each mark: the gap to its label on the side where its word ends, and how far apart their middles are in height.
GAPS = """marks => marks.map(mark => {
    const word = [...mark.getClientRects()].at(-1), label = mark.nextElementSibling.firstChild.getBoundingClientRect();
    const gap = /[\\u0600-\\u06ff]/.test(mark.textContent) ? word.left - label.right : label.left - word.right;
    return [gap, (word.top + word.bottom - label.top - label.bottom) / 2];
})"""


def with_triggers(text):
    found = re.finditer("dimitió|atentado|استقال|الهجوم", text)
    return Document("a", text, "es", tuple(Trigger(*each.span(), each[0], "Conflict:Attack") for each in found))


def of_types(names, id_="a"):
    triggers = (Trigger(2 * n, 2 * n + 1, "x", name) for n, name in enumerate(names))
    return Document(id_, "x " * len(names), "en", tuple(triggers))


@pytest.fixture
def show(visit, tmp_path):
    def open_page(content):
        if isinstance(content, str):
            (tmp_path / "a.html").write_text(f"<!DOCTYPE html><meta charset=utf-8>{content}", encoding="utf-8")
        else:
            corpora.write(content, tmp_path / "a.html")
        return visit(tmp_path / "a.html")

    return open_page


def styles(page, selector, name):
    return page.locator(selector).evaluate_all(f"all => all.map(each => getComputedStyle(each).{name})")


def assert_labels_follow_their_words(page):
    for width in (1200, 500, 411, 375, 320):
        page.set_viewport_size({"width": width, "height": 3000})
        gaps = page.locator("mark").evaluate_all(GAPS)
        assert gaps and all(0 <= gap < 8 and abs(rise) < 6 for gap, rise in gaps), (width, gaps)


def test_each_paragraph_has_its_direction_and_each_label_follows_its_word(show):
    page = show([with_triggers(text) for text, _ in MIXED])
    assert styles(page, ".pe-text p", "direction") == [way for _, ways in MIXED for way in ways]
    assert_labels_follow_their_words(page)
    # The labels leave the order of the Arabic words as it was.
    first, second = (page.locator("mark").nth(n).bounding_box() for n in (2, 3))
    assert (first["y"], -first["x"]) < (second["y"], -second["x"])


def test_the_shared_mixed_cases(public_data, show):
    if not (path := public_data.parent / "cases/text/mixed-direction.jsonl").exists():
        pytest.skip(f"needs {path}")
    page = show(corpora.read(path))
    assert "".join(way[0] for way in styles(page, ".pe-text p", "direction")) == "rrllrllrlrlrlrlr"
    assert_labels_follow_their_words(page)


@pytest.mark.parametrize("place", ["file", "fragment"])
def test_the_legend_is_at_the_top_and_filters_without_a_script(show, place):
    event = Trigger(0, 1, "x", "A", arguments=(Argument(2, 3, "y", "Place"),))
    documents = [of_types(["A", "B"], "both"), Document("one", "x y", "en", (event,)), of_types([], "none")]
    page = show(documents if place == "file" else tagged_html(documents))
    assert page.locator(".pe-legend label").all_text_contents() == ["A 2", "B 1"]
    assert page.locator(".pe-legend").bounding_box()["y"] < page.locator("article").first.bounding_box()["y"]
    assert page.locator("script").count() == 0

    def visible():
        return [page.locator(f"{each}:visible").all_text_contents() for each in (".pe-about bdi:first-child", ".tag")]

    assert visible() == [["both", "one", "none"], ["A", "B", "A"]]
    page.check("label:has-text('B') input")
    assert visible() == [["both"], ["B"]]
    assert styles(page, "mark", "borderBottomStyle")[:2] == ["none", "solid"]
    page.check("label:has-text('A') input")
    assert visible() == [["both", "one"], ["A", "B", "A"]]
    assert page.is_visible(".pe-arguments li")


def test_fragments_of_one_model_share_colours_but_not_filters(show):
    names = [f"type {n}" for n in range(16)]
    page = show("".join(tagged_html([of_types(some)], names) for some in [names, *([name] for name in names)]))
    colours = styles(page, ".tag .pe-type", "backgroundColor")
    assert len(set(colours)) == 16 and colours[:16] == colours[16:]
    page.locator("input").first.check()
    assert page.locator(".tag:visible").count() == 17


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_sixteen_labels_are_readable_and_far_apart_in_colour(show, scheme):
    def rgb(colour):
        return [int(part) for part in re.findall(r"\d+", colour)]

    def luminance(colour):  # as WCAG 2 defines it
        linear = (((part / 255 + 0.055) / 1.055) ** 2.4 if part > 10 else part / 255 / 12.92 for part in rgb(colour))
        return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True)) + 0.05

    page = show([of_types(list(COLOURS))])
    page.emulate_media(color_scheme=scheme)
    fills, inks = (styles(page, ".tag .pe-type", name) for name in ("backgroundColor", "color"))
    assert all(not 1 / 4.5 < luminance(fill) / luminance(ink) < 4.5 for fill, ink in zip(fills, inks, strict=True))
    assert min(math.dist(rgb(first), rgb(second)) for first, second in combinations(fills, 2)) > 60
