"""The pages in Chromium. `visit` also fails a test on any request, dialog, error or breach of the page's policy."""

import shlex

import pytest

from polyevent import Document, Trigger, corpora
from polyevent.corpora.formats.tabular.parquet import write_documents
from polyevent.report import translation

OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def left(page, selector):
    return page.locator(selector).first.bounding_box()["x"]


def test_scores_types_and_confusions(full, visit):
    page = visit(full.page)
    assert texts(page, "h1") == ["English to Chinese and Arabic"]
    assert texts(page, "[data-score=zh] b") == ["44.4", "100.0"]  # 2 right of 4 predicted and 5 gold
    # The types are Attack, Die and the markup; then none.
    cells = texts(page, "[data-panel=zh] .matrix[data-model=accurate] tbody td")
    assert [cells[n : n + 4] for n in range(0, 16, 4)] == [
        ["1", "", "", "1"],
        ["", "1", "", "1"],
        ["1", "", "0", ""],
        ["1", "", "", ""],
    ]
    page.select_option("#types [name=lang]", "ar")
    assert page.locator("#types [data-panel]:visible").get_attribute("data-panel") == "ar"
    assert texts(page, "#dictionary [data-panel=zh] tbody th") == ["killing"]
    assert "50.0% of 2" in page.inner_text("#dictionary")
    assert "empty documents (1,234)" in page.inner_text("#checks")
    assert texts(page, "#checks td")[-2:] == ["it", "not recorded"]  # as releases before 0.5.0 stored a check


def test_errors_are_filtered_from_the_keyboard(full, visit):
    page = visit(full.page)
    assert page.inner_text("#errors .status").startswith("6 errors")
    page.focus("#errors [name=lang]")
    page.keyboard.press("ArrowDown")
    assert texts(page, "#errors .kind") == ["wrong span", "missed", "wrong type"]
    for key in ("Tab", "Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    assert texts(page, "#errors mark.gold") == ["去世"]  # after an astral character
    page.select_option("#errors [name=kind]", "")
    page.select_option("#errors [name=type]", "Conflict:Attack")
    page.fill("#errors [name=search]", "袭")
    assert (texts(page, "#errors mark.predicted"), texts(page, "#errors mark.several")) == (["遭到"], ["袭击"])
    page.select_option("#errors [name=model]", "fast")
    assert page.inner_text("#errors .status") == "0 errors"


def test_the_search_finds_predicted_words_without_accents_or_case(finished, visit):
    cases = [
        ("1", "es", "Se DIMITIÓ ayer", [("Se", "X")], [("Se DIMITIÓ", "X")]),
        (
            "2",
            "es",
            "Saldırı İstifa odwołał قُتِلَ काम",
            [],
            [(w, "X") for w in ("Saldırı İstifa", "odwołał", "قُتِلَ", "काम")],
        ),
    ]
    page = visit(finished(source="es", targets=(), cases=cases).run().page)
    for typed, count in {"dimitio": 1, "SALDIRI istifa": 1, "odwolal": 1, "قتل": 1, "काम": 1, "कम": 0}.items():
        page.fill("#errors [name=search]", typed)
        assert page.locator("#errors li").count() == count, typed


def test_types_sort_and_each_count_leads_to_that_many_errors(full, visit, markup):
    page = visit(full.page)
    table = "#types [data-panel=zh] .by-type"
    for expected in (["Life:Die", "Conflict:Attack", markup], [markup, "Conflict:Attack", "Life:Die"]):
        page.click(f"{table} button:text-is('F1')")
        assert texts(page, f"{table} tbody th") == expected
    links = page.locator(f"{table} td a").all()
    assert len(links) == 4
    for link in links:
        link.click()
        assert page.locator("#errors li").count() == int(link.inner_text())
    page.click(f"{table} th a:has-text('Attack')")
    assert page.url.endswith("#errors")
    assert texts(page, "#errors .sums span") == [
        "2 gold = 1 correct + 1 wrong span",
        "3 predicted = 1 correct + 1 wrong span + 1 wrong type",
    ]


def test_a_word_is_looked_up_and_the_suggested_commands_show_the_same_choice(full, visit, cli, monkeypatch, markup):
    def output(selector):
        return cli(*shlex.split(page.inner_text(selector))[1:])[1]

    monkeypatch.chdir(full.folder)
    page = visit(full.page)
    page.select_option("#translation [name=lang]", "ar")
    assert "translation: ثوار قصفوا مدينة قتل 12" in output("#translation .command")
    for typed, word, chosen in (("REBÉLS", "rebels", "ثوار"), ("قصفوا", "bombed", "قصفوا"), (markup, markup, "مدينة")):
        page.fill("#translation [name=search]", typed)
        assert texts(page, ".lookup li bdi") == [word, chosen]
        assert texts(page, ".sentence .found .chosen bdi") == [chosen]
        assert f"ar {word} {chosen} 1" in " ".join(output(".lookup code").split())
    page.fill("#translation [name=search]", "absent")
    assert "is not in this language's training text" in page.inner_text(".lookup")
    assert not page.is_visible("#translation .example")


def test_a_large_vocabulary_keeps_its_trigger_words_and_says_so(finished, visit, monkeypatch):
    monkeypatch.setattr(translation, "PAGE_WORDS", 4)
    page = visit(finished().run().page)
    assert "2 of the 5 source words" in page.inner_text(".limits")
    for typed, expected in {"killing": "杀死", "rebels": "not among the 2 words that this page holds"}.items():
        page.fill("#translation [name=search]", typed)
        assert expected in page.inner_text(".lookup")


def test_markup_stays_text(full, visit, markup):
    page = visit(full.page)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    for place in ("#scores", "#types", "#errors .list", "#translation table", "#experiments h3", "#checks", "footer"):
        assert markup in page.locator(place).first.text_content(), place
    page.select_option("#errors [name=type]", markup)
    assert texts(page, "#errors .pe-about bdi") == [markup]


def test_the_policy_stops_a_script_that_is_not_the_pages(full, chromium):
    page = chromium.new_page()
    page.goto(full.page.as_uri())
    page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
    assert page.evaluate("window.ran") is None


def test_right_to_left_errors_and_translations(full, visit):
    page = visit(full.page)
    page.select_option("#errors [name=lang]", "ar")
    first = "#errors li:first-child [lang=ar]"  # it starts with a Latin name
    assert left(page, f"{first} mark.several") > left(page, f"{first} .tag") > left(page, f"{first} mark.faint")
    page.select_option("#translation [name=lang]", "ar")
    assert texts(page, ".target bdi") == ["ثوار", "قصفوا", "مدينة", "قتل", "12"]
    places = [word.bounding_box()["x"] for word in page.locator(".target[lang=ar] bdi").all()]
    assert places == sorted(places, reverse=True)
    assert texts(page, ".sentence .trigger .candidate")[:2] == ["قنبلة25%", "قصفوا✓ 75%"]
    assert texts(page, ".sentence .head") == ["2 nsubj", "root", "2 obj", "2 advcl", "4 obj"]


@pytest.mark.parametrize("source", ["en", "ar"])
def test_each_arrow_ends_at_its_word_on_the_side_where_lines_start(finished, visit, source):
    words = {"en": ["they", "died", "there"], "ar": ["هم", "ماتوا", "هناك"]}[source]
    sentence = [
        (w, h, "dep", [] if h else ["Die"], {"zh": ["甲", "乙"]}) for w, h in zip(words, (2, 0, 2), strict=True)
    ]
    page = visit(finished(source=source, targets=["zh"], sentence=sentence).run().page)
    assert (left(page, ".tree") > left(page, ".sentence table")) == (source == "ar")
    tips = page.locator(".tree path").evaluate_all(
        "all => all.map(path => path.getPointAtLength(path.getTotalLength()).matrixTransform(path.getScreenCTM()).y)"
    )
    rows = [page.locator(".sentence tbody tr").nth(n).bounding_box() for n in (0, 2)]
    assert tips == pytest.approx([row["y"] + row["height"] / 2 for row in rows], abs=4)


def test_a_phone_in_the_dark(full, visit):
    page = visit(full.page)
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    for width in (320, 380):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate(OVERFLOW) == 0
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    cells = [f".by-type tbody {cell}" for cell in ("th", ".model", "b")]
    name, model, f1 = (left(page, cell) for cell in cells)
    page.locator(".scroll:has(.by-type)").first.evaluate("table => table.scrollLeft = 200")
    assert [left(page, cell) for cell in cells] == pytest.approx([name, model, f1 - 200], abs=1)


def test_without_gold_data_it_shows_tagged_text(finished, visit):
    page = visit(finished(gold=False).run().page)
    assert "Accuracy was not measured" in page.inner_text("[data-score=zh]")
    assert "agree with each other at F1 44.4" in page.inner_text("[data-score=zh]")
    assert page.locator("#errors, #types").count() == 0
    assert texts(page, "#tagged mark") == ["打", "死", "遭到袭击", "爆炸"]
    page.check("#tagged .pe-legend label:has-text('Life:Die 1') input")
    assert (page.inner_text("#tagged .status"), texts(page, "#tagged .tag:visible")) == (
        "1 of 3 documents",
        ["Life:Die 0.90"],
    )


def test_languages_with_nothing_to_show_share_one_line(finished, visit):
    workspace = finished(gold=False)
    for model in ("accurate", "fast"):
        write_documents([], workspace.folder / f"data/predictions/{model}/zh.parquet")
    page = visit(workspace.run().page)
    assert texts(page, "[data-score] h3") == texts(page, "#tagged [name=lang] option") == ["Arabic"]
    assert page.inner_text("#unmeasured").endswith("in Chinese.")


def test_the_last_of_ten_thousand_errors_is_there_and_few_are_drawn(finished, visit):
    cases = [(str(n), "en", "a b c d", [("a", "X"), ("b", "X")], [("c", "X"), ("d", "X")]) for n in range(2500)]
    page = visit(finished(targets=(), cases=cases).run().page)
    assert page.inner_text("#errors .status") == "10,000 errors: 5,000 missed, 5,000 spurious"
    assert page.locator("*").count() < 1000
    page.fill("#errors [name=page]", "999")
    page.press("#errors [name=page]", "Enter")
    page.click("#errors [name=next]")
    assert texts(page, "#errors .pe-about bdi")[-1] == "2499"


@pytest.mark.parametrize("place", ["file", "notebook"])
def test_tagged_text(place, visit, markup, tmp_path):
    text = f"🔥 {markup}\nmurió{'x' * 300}"
    document = Document(markup, text, markup, (Trigger(len(markup) + 3, len(markup) + 8, "murió", markup, 0.5),))
    if place == "file":
        corpora.write([document], tmp_path / "a.html")
    else:
        (tmp_path / "a.html").write_text(f"<meta charset=utf-8>{document._repr_html_()}", encoding="utf-8")
    page = visit(tmp_path / "a.html")
    assert (texts(page, "mark"), texts(page, ".tag")) == (["murió"], [f"{markup} 0.50"])
    assert page.locator("img, script").count() == page.evaluate(OVERFLOW) == 0
    assert markup in page.inner_text(".pe-text")
