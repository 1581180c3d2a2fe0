import itertools
import json
import subprocess
import sys

import pytest

import polyevent
from polyevent import Document
from polyevent.detectors import passage_stream
from polyevent.report.summary import describe_scores

# As docs/tagging.md lists them, with what they import in turn.
SERVICE = {"icu4py", "numpy", "opencc", "orjson", "pydantic", "ruamel", "safetensors", "sentencex", "tqdm"}
SERVICE |= {"langcodes", "language_data", "marisa_trie", "platformdirs", "py3langid"}
THEIRS = {"annotated_types", "pydantic_core", "typing_extensions", "typing_inspection", "polyevent"}
ONLY_THOSE = f"""
import sys

class Absent:
    def find_spec(self, name, path=None, target=None):
        top = name.partition(".")[0]
        if top not in {SERVICE | THEIRS} and top not in sys.stdlib_module_names and not top.startswith("_sysconfig"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Absent())
from polyevent.cli import main
sys.exit(main(sys.argv[1:]))
"""


def test_the_student_learns_the_target_and_is_scored_beside_its_teacher(distilled):
    assert distilled.report("scores")["fast"]["es"]["f1"] > 95
    assert "es: the fast model agrees with the accurate one at F1" in describe_scores(distilled.folder / "reports")
    assert [row["epoch"] for row in distilled.report("distil")] == [1, 2]


def test_it_learns_from_its_teacher_what_no_translation_shows(toy):
    """No dictionary has `fenecido`, but its vector is that of `murió`, so only the teacher knows it."""
    workspace = toy("index.candidates=1", "embed.frequent_words=0")
    vectors = workspace.raw("es.vec").read_text(encoding="utf-8")
    row = next(line for line in vectors.splitlines() if line.startswith("murió "))
    workspace.raw("es.vec").write_text(vectors + row.replace("murió", "fenecido") + "\n", encoding="utf-8")
    texts = [{"id": f"x{n}", "text": f"Ella fenecido {'muy ' * n}tarde."} for n in range(20)]
    workspace.write("es.train.jsonl", [*workspace.read("es.train.jsonl"), *texts])
    workspace.run("ingest", "parse", "embed", "align", "index", "translate", "train", "distil")
    (document,) = polyevent.load(workspace.folder / "models" / "fast").tag("José fenecido hoy.")
    assert [(trigger.text, trigger.type) for trigger in document.triggers] == [("fenecido", "Life:Die")]


def test_text_past_the_limit_is_counted(toy):
    workspace = toy("distil.words=50").run("ingest", "parse", "embed", "align", "index", "translate", "train", "distil")
    card = json.loads((workspace.folder / "models" / "fast" / "card.json").read_text())
    assert 50 <= card["training"]["unlabelled_words"]["es"] < 100
    assert workspace.report("gates/distil")["skipped"]["unlabelled es words past distil.words"] > 500


@pytest.mark.parametrize("name", ["in.txt", "in.jsonl", "in.csv"])
def test_it_tags_with_only_a_services_packages(distilled, tmp_path, name):
    content = {"txt": "Ella murió.", "jsonl": '{"text": "Ella murió."}', "csv": "id,text\n1,Ella murió.\n"}
    (tmp_path / name).write_text(content[name.split(".")[1]], encoding="utf-8")
    command = [
        sys.executable,
        "-c",
        ONLY_THOSE,
        "tag",
        "--model",
        distilled.folder / "models" / "fast",
        tmp_path / name,
    ]
    done = subprocess.run(command, capture_output=True, text=True, encoding="utf-8")
    assert [trigger["text"] for trigger in json.loads(done.stdout or "{}").get("triggers", ())] == ["murió"], (
        done.stderr
    )


def test_threads_and_batches_change_nothing(distilled, monkeypatch):
    records = distilled.read("es.dev.jsonl") + distilled.read("en/a.jsonl")
    documents = sorted((Document(r["id"], r["text"], r["lang"]) for r in records), key=lambda d: d.id)
    folder = distilled.folder / "models" / "fast"
    expected = list(polyevent.load(folder, threads=1).tag(documents))
    monkeypatch.setattr(passage_stream, "BATCH_DOCUMENTS", 7)
    assert list(polyevent.load(folder, threads=3).tag(documents)) == expected
    endless = polyevent.load(folder, threads=3).tag(itertools.cycle(documents))
    assert list(itertools.islice(endless, 50)) == expected[:50]


def test_an_encoders_subwords_are_stored_and_used(trained):
    model = polyevent.load(trained.folder / "models" / "fast")
    assert bool(model.card.subwords) == (trained.model / "encoder").is_dir()
    model.weights["table"][:] = 0
    without_spellings = type(model)(model.card, model.weights | {"gate": 0 * model.weights["gate"]})
    (document,) = without_spellings.tag("Ella murió hoy.", lang="es")
    assert [trigger.text for trigger in document.triggers] == (["murió"] if model.card.subwords else [])
