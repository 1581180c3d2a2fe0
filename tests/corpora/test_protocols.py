"""The recipes' corpus settings, on made-up files laid out as the real corpora are."""

import json
from pathlib import Path

import pytest

from polyevent.corpora.ingest.assemble import assemble
from polyevent.corpora.ingest.settings import IngestSettings
from polyevent.params import parse_yaml, validated
from polyevent.workspace.recipes import params_text

SAMPLE = Path(__file__).parents[2] / "params.yaml"
STORIES = {"en": ("He died on day {}.", "died"), "zh": ("他在第{}天去世。", "去世")}


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def settings_of(recipe):
    return validated(IngestSettings, parse_yaml(params_text(SAMPLE.read_text(), recipe, []), recipe)["ingest"])


def put(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content, encoding="utf-8")


def story(lang, number):
    text, word = STORIES[lang]
    return text.format(number), word, text.format(number).index(word)


def ace(folder, name, lang, number, subtype):
    text, word, start = story(lang, number)
    put(f"data/raw/ace2005/data/{folder}/{name}.sgm", f"<DOC><TEXT>{text}</TEXT></DOC>")
    put(
        f"data/raw/ace2005/data/{folder}/{name}.apf.xml",
        f'<source_file><document DOCID="{name}"><event TYPE="Life" SUBTYPE="{subtype}"><event_mention><anchor>'
        f'<charseq START="{start}" END="{start + len(word) - 1}">{word}</charseq>'
        "</anchor></event_mention></event></document></source_file>",
    )


def ere(folder, lang, number, subtype):
    text, word, start = story(lang, number)
    put(f"data/raw/kbp2017/{lang}/{folder}/source/d{number}.txt", text)
    put(
        f"data/raw/kbp2017/{lang}/{folder}/ere/d{number}.rich_ere.xml",
        f'<deft_ere doc_id="d{number}"><hoppers><hopper><event_mention type="life" subtype="{subtype}" realis="actual">'
        f'<trigger offset="{start}" length="{len(word)}">{word}</trigger>'
        "</event_mention></hopper></hoppers></deft_ere>",
    )


def ids(documents, lang):
    return [document.id for document in documents if document.lang == lang]


def types(corpus):
    labelled = corpus.train + corpus.heldout + corpus.gold["dev"] + corpus.gold["test"]
    return {trigger.type for document in labelled for trigger in document.triggers}


def test_ace2005(monkeypatch):
    monkeypatch.setenv("POLYEVENT_MIRROR", "mirror")
    for role, numbers in {"train": range(4), "dev": [4], "test": [5]}.items():
        put(f"mirror/splits/omnievent/ace2005-en/{role}.txt", "\n".join(f"NEWS_2003_{n}" for n in numbers))
    for number in range(6):
        ace("English/nw/timex2norm", f"NEWS_2003.{number}", "en", number, "Die")
        ace("English/nw/adj", f"NEWS_2003.{number}", "en", number, "Injure")
    for number in range(40):
        ace("Chinese/bn/adj", f"XIN.{number}", "zh", number, "Die")
        ace("Chinese/bn/fp1", f"XIN.{number}", "zh", number, "Injure")
    corpus = assemble("en", ["zh"], settings_of("ace2005"))
    assert len(corpus.train + corpus.heldout) == 4 and types(corpus) == {"Life:Die"}
    assert [ids(documents, "en") for documents in corpus.gold.values()] == [["NEWS_2003.4"], ["NEWS_2003.5"]]
    sizes = [len(ids(documents, "zh")) for documents in (corpus.text, *corpus.gold.values())]
    assert all(sizes) and sum(sizes) == 40


def test_kbp2017():
    for lang in STORIES:
        for number in range(40):
            ere("rest", lang, number, "die" if number else "marry")
        ere("test", lang, 99, "die")
    corpus = assemble("en", ["zh"], settings_of("kbp2017"))
    assert len(corpus.types) == 18 and types(corpus) == {"Life:Die"}
    for lang in STORIES:
        assert ids(corpus.gold["test"], lang) == ["d99"]
        assert 0 < len(ids(corpus.gold["dev"], lang)) == 40 - len(ids(corpus.text, lang)) < 10


def test_custom():
    flood = {"start": 0, "end": 5, "text": "Flood", "type": "Flood"}
    put("data/raw/en/a.jsonl", "\n".join(json.dumps({"text": f"Flood {n}.", "triggers": [flood]}) for n in range(9)))
    put("data/raw/es/noticia.txt", "El río creció.")
    corpus = assemble("en", ["es"], settings_of("custom"))
    assert corpus.types == ("Flood",) and ids(corpus.text, "es") == ["unlabelled:noticia"]
    assert corpus.gold == {"dev": [], "test": []} and corpus.gold_card == {}


def test_kbp2015():
    for part, numbers in (("train", range(40)), ("eval", [99])):
        lines = []
        for number in numbers:
            put(f"data/raw/kbp2015/{part}/d{number}.txt", story("en", number)[0])
            lines += [
                f"#BeginOfDocument d{number}",
                f"gold\td{number}\tE1\t3,7\tdied\tLife_Die\tActual",
                "#EndOfDocument",
            ]
        put(f"data/raw/kbp2015/{part}.tbf", "\n".join(lines))
    corpus = assemble("en", [], settings_of("kbp2015"))
    assert len(corpus.types) == 38 and types(corpus) == {"Life:Die"}
    assert ids(corpus.gold["test"], "en") == ["d99"]
    assert 0 < len(corpus.gold["dev"]) == 40 - len(corpus.text) < 20
