import json

import pytest

ARTICLE = [
    "El alcalde renunció el lunes, después de una larga disputa con el consejo sobre el presupuesto del año próximo.",
    "La policía detuvo más tarde a dos concejales, que según el fiscal habían cobrado comisiones durante años.",
    "Los vecinos se manifestaron por la noche ante el ayuntamiento, y pidieron que se convoquen nuevas elecciones.",
]
PAGE = (
    '<html><head><meta charset="{0}"><script>var a = 1;</script></head><body><nav><a href="/">Portada</a></nav>'
    "<article><h1>Dimite el alcalde</h1><p>{1}</p></article><footer>Aviso legal</footer></body></html>"
)


@pytest.fixture
def converted(cli):
    return lambda path, *options: [json.loads(line) for line in cli("convert", path, "-", *options)[1].splitlines()]


def test_each_line_is_a_document(converted, tmp_path):
    (tmp_path / "a.txt").write_bytes("\ufeffMurió O\r\n\r\nDimite O\r\nDimite O".encode())
    records = converted(tmp_path / "a.txt", "--lines")
    assert [(r["id"], r["text"]) for r in records] == [("a:1", "Murió O"), ("a:3", "Dimite O"), ("a:4", "Dimite O")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Title,body\nDimite,Fue ayer.\n,Sin título.\nSolo título,\n"),
        (
            "a.jsonl",
            '{"title":"Dimite","body":"Fue ayer."}\n{"body":"Sin título."}\n{"title":"Solo título","body":null}',
        ),
    ],
)
def test_text_columns_are_joined_as_paragraphs(cli, converted, tmp_path, name, content):
    (path := tmp_path / name).write_text(content, encoding="utf-8")
    records = converted(path, "--text-column", "title", "--text-column", "body")
    assert [record["text"] for record in records] == ["Dimite\n\nFue ayer.", "Sin título.", "Solo título"]
    status, _, error = cli("convert", path, "-", "--text-column", "titel", "--text-column", "body")
    assert status and 'no "titel"' in error


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252"])
def test_a_saved_page_gives_its_headline_and_article(converted, tmp_path, encoding):
    (tmp_path / "a.html").write_bytes(PAGE.format(encoding, "</p><p>".join(ARTICLE)).encode(encoding))
    assert [(r["id"], r["text"].split("\n\n")) for r in converted(tmp_path)] == [("a", ["Dimite el alcalde", *ARTICLE])]


def test_a_page_that_we_wrote_is_refused_and_is_passed_over_beside_a_corpus(cli, converted, tmp_path):
    (tmp_path / "a.txt").write_text("Murió.", encoding="utf-8")
    assert cli("convert", tmp_path / "a.txt", tmp_path / "out.html")[0] == 0
    status, _, error = cli("convert", tmp_path / "out.html", "-")
    assert status and "polyevent wrote this page" in error
    assert [record["text"] for record in converted(tmp_path)] == ["Murió."]


def test_the_folder_that_a_browser_saves_beside_a_page_is_passed_over(converted, saved, tmp_path):
    for name in ("a.html", "a_files/advert.html", "a_files/manifest.json", "b_files/b.html"):
        saved(name, PAGE.format("utf-8", ARTICLE[0]))
    assert [record["id"] for record in converted(tmp_path)] == ["a", "b"]
