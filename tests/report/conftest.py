import contextlib

import pyarrow as pa
import pytest

from polyevent import Document, Trigger
from polyevent.corpora.formats.tabular.parquet import write_documents
from polyevent.detectors.neural.translated import TRANSLATED, choices_table
from polyevent.document import Token
from polyevent.io.files import write_json
from polyevent.io.tables import write_table
from polyevent.params import Params
from polyevent.parsing.table import to_table
from polyevent.report.experiment_tables import CASES, RESULTS
from polyevent.scoring import score
from polyevent.stages import report

MARKUP = """</script><!--<script>"'><img src=x onerror=alert(1)>&amp;"""
DIE, ATTACK = "Life:Die", "Conflict:Attack"


def labelled(id_, lang, text, *triggers, score=None):
    """Each trigger is its words, which occur once in the text, and its type."""
    found = (Trigger(text.index(words), text.index(words) + len(words), words, kind, score) for words, kind in triggers)
    return Document(id_, text, lang, tuple(found))


# A document's id, language and text, its gold triggers, and the accurate model's. The fast model finds them all.
CASES_SCORED = [
    ("right", "zh", "🔥他被打死了。", [("打", ATTACK), ("死", DIE)], [("打", ATTACK), ("死", DIE)]),
    ("span", "zh", "𠮷田昨天遭到袭击，随后去世。", [("袭击", ATTACK), ("去世", DIE)], [("遭到袭击", ATTACK)]),
    (MARKUP, "zh", f"{MARKUP} 爆炸", [("爆炸", MARKUP)], [("爆炸", ATTACK)]),
    ("rtl", "ar", "BBC: قتل الجنود في الهجوم يوم 12 مايو.", [("قتل", DIE), ("الهجوم", ATTACK)], [("قتل", ATTACK)]),
    ("calm", "ar", "وصل الوزير أمس.", [], [("وصل", DIE)]),
]
# A source sentence's words, each with its head, relation, types and candidates.
ENGLISH = [
    ("Rebels", 2, "nsubj", [], {"zh": ["叛军", "反叛"], "ar": ["المتمردون", "ثوار"]}),
    ("bombed", 0, "root", [ATTACK], {"zh": ["炸弹", "轰炸"], "ar": ["قنبلة", "قصفوا"]}),
    (MARKUP, 2, "obj", [], {"zh": [MARKUP, "城"], "ar": [MARKUP, "مدينة"]}),
    ("killing", 2, "advcl", [DIE], {"zh": ["杀戮", "杀死"], "ar": ["مقتل", "قتل"]}),
    ("12", 4, "obj", [], {"zh": [], "ar": []}),
]


def result(variant, mean, **others):
    row = {"title": f"50% of $x_1$ {MARKUP}", "variant": variant, "language": "zh", "split": "dev", "measure": "F1"}
    return row | {"seeds": [1, 2, 3], "mean": mean, "spread": 1.5, **others}


class Finished:
    """The files that the earlier stages leave, written by hand."""

    def __init__(self, folder, source="en", targets=("zh", "ar"), cases=CASES_SCORED, sentence=ENGLISH, gold=True):
        self.folder, self.page = folder, folder / "reports" / "index.html"
        dictionaries = {"dictionaries": {"default": ["words.tsv"]}} if targets else {}
        self.params = Params.model_construct(
            method="liu2019", source=source, targets=list(targets), parser={"default": "given"}, align=dictionaries
        )
        wanted = [labelled(*case[:3], *case[3]) for case in cases]
        found = {"accurate": [labelled(*case[:3], *case[4], score=0.9) for case in cases], "fast": wanted}
        scores = {model: {} for model in found}
        for model, documents in found.items():
            for lang in targets or [source]:
                tagged = [document for document in documents if document.lang == lang]
                write_documents(tagged, folder / f"data/predictions/{model}/{lang}.parquet")
                if gold:
                    scores[model][lang] = score([d for d in wanted if d.lang == lang], tagged).to_dict()
        write_documents(wanted if gold else [], folder / "data/corpus/dev.parquet")
        card = {"method": "liu2019", "source": source, "targets": targets, "types": [ATTACK, DIE, MARKUP]}
        self.write("models/accurate/card", card | {"data": [{"terms": MARKUP}, {"terms": None}, {}]})
        self.write("data/corpus/gold", {"zh": {"note": MARKUP, "types": None}})
        self.write("reports/scores", scores)
        self.write("reports/summary", {"split": "dev", "source_triggers_per_10000_characters": 31.5})
        check = {"table": MARKUP, "expectation": "expect_it", "column_list": ["a", "b"], "passed": True}
        self.write("reports/gates/ingest", {"checks": [check], "skipped": {"empty documents": 1234}})
        (folder / "reports/experiments").mkdir()
        if targets:
            self._translate(source, targets, sentence)

    def write(self, name, content):
        write_json(content, self.folder / f"{name}.json")

    def _translate(self, source, targets, sentence):
        text = " ".join(word[0] for word in sentence)
        document = labelled("s", source, text, *((word[0], kind) for word in sentence for kind in word[3]))
        tokens = [Token(text.index(w), text.index(w) + len(w), None, None, head, rel) for w, head, rel, *_ in sentence]
        write_documents([document], self.folder / "data/corpus/train.parquet")
        write_table(to_table([document], [(tuple(tokens),)]), self.folder / "data/parsed/tokens.parquet")
        choices = []
        for lang in targets:
            rows = [
                dict(zip(TRANSLATED.names, ("s", 0, n, word, offers[lang], [], types, False, head), strict=True))
                for n, (word, head, _, types, offers) in enumerate(sentence, 1)
            ]
            table = pa.Table.from_pylist(rows, TRANSLATED)
            write_table(table, self.folder / f"data/translated/{lang}.parquet")
            choices.append(choices_table(table, lang, [[0.25, 0.75] if row["candidates"] else [] for row in rows]))
        write_table(pa.concat_tables(choices), self.folder / "data/choices.parquet")
        (self.folder / "words.tsv").write_text("bombed\t轰炸\nkilling\tkilling\n", encoding="utf-8")
        self.write(
            "reports/alignment",
            {lang: {"p_at_1": 52.56, "p_at_5": None, "coverage": 66, "trust": 0.35} for lang in targets},
        )
        self.write("reports/training", [{"epoch": n, "loss": 0.1 / n, "heldout_f1": 70 + n} for n in (1, 2, 3)])
        self.write("reports/distil", [{"epoch": 1, "loss": 0.5, "heldout_f1": None}])

    def with_experiments(self):
        against = {"baseline": "plain", "gain": -2.0, "p": 0.0004}
        bars = [
            result("plain", 40.0, paper=22.6),
            result("plain", 55.0, measure="precision"),
            result(f"[a]_b {MARKUP}", 38.0, note="\\input{x} & ~", **against),
            result("plain", 61.0, type=DIE, training_count=1200, gold_count=30),
        ]
        line = [
            result(f"ours: {x}", y, series="ours", x=x, x_label="pairs") for x, y in ((1e4, 50), (100, 30), (1e3, 45))
        ]
        case = {"language": "zh", "right": "plain", "wrong": MARKUP, "error": "missed", "type": DIE, "doc_id": MARKUP}
        cases = [case | {"before": "🔥他", "trigger": "死", "after": MARKUP, "among": 7}]
        tables = {"bars": (bars, RESULTS), "line": ([*line, bars[0]], RESULTS), "bars.cases": (cases, CASES)}
        for name, (rows, schema) in tables.items():
            write_table(pa.Table.from_pylist(rows, schema), self.folder / f"reports/experiments/{name}.parquet")
        return self

    def run(self):
        with contextlib.chdir(self.folder):
            report.run(self.params)
        return self


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    return lambda **changes: Finished(tmp_path_factory.mktemp("finished"), **changes)


@pytest.fixture(scope="session")
def full(finished):
    return finished().with_experiments().run()


@pytest.fixture
def visit(chromium):
    """Opens a file. The test fails on any other request, dialog, script error or breach of the page's policy."""
    context, troubles = chromium.new_context(offline=True), []
    context.set_default_timeout(20_000)

    def open_page(path):
        page = context.new_page()
        page.on("request", lambda request: request.url == path.as_uri() or troubles.append(request.url))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert troubles == []
