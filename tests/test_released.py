"""What a released version stored must open in this one. `releases/record.py` made the fixtures, with its code."""

import itertools
import json
import runpy
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from polyevent import PolyeventError
from polyevent.corpora.formats.tabular.parquet import read_documents
from polyevent.detectors import card
from polyevent.detectors.decoding import Decoder
from polyevent.detectors.loading import STORAGE
from polyevent.detectors.maxent.classifier import Classifier
from polyevent.io import tables
from polyevent.stages import modules_of
from polyevent.workspace.scaffold import upgrade

ROOT = Path(__file__).parents[1]
RELEASES = ROOT / "tests" / "releases"
restore, found_by = map(runpy.run_path(RELEASES / "record.py").get, ("restore", "found_by"))

MODELS = [
    (path.parent, name) for path in sorted(RELEASES.glob("*/*/found.json")) for name in json.loads(path.read_text())
]
WORKSPACES = [path.parent for path in sorted(RELEASES.glob("*/*/data"))]


def named(value):
    return str(value.relative_to(RELEASES)) if isinstance(value, Path) else value


def card_of(folder, model):
    return json.loads((folder / "models" / model / "card.json").read_text())


def test_each_release_is_kept_with_every_kind_of_model_that_it_had():
    kept = {(stored.parent.name, card_of(stored, model)["method"]) for stored, model in MODELS}
    assert kept >= set(itertools.product(["0.2.0", "0.3.0", "0.4.0"], ["liu2019", "encoder", "fast", "wei2017"]))


def test_the_first_two_formats_are_kept_in_each_kind_that_they_had():
    kept = {(stored["format"], stored["method"]) for stored in (card_of(*model) for model in MODELS)}
    assert kept >= {(1, "liu2019"), (1, "encoder"), *((2, kind) for kind in ("liu2019", "encoder", "fast", "wei2017"))}
    assert {kind for _, kind in kept} <= STORAGE.keys()


@pytest.fixture
def recorded_scores(monkeypatch, stored):
    """Up to 0.3.0 a score was the probability of the trigger's type. The triggers themselves are left as they are."""
    if stored.parent.name not in ("0.1.0", "0.2.0", "0.3.0"):
        return
    word_runs, feature_runs = Decoder.runs, Classifier.runs

    def by_mean(decoder, places, events, continues):
        for first, last, types, _ in word_runs(decoder, places, events, continues):
            for name in types:
                yield first, last, [name], float(events[first : last + 1, decoder.types.index(name)].mean())

    def by_first_word(classifier, table, probabilities, threshold):
        for run in feature_runs(classifier, table, probabilities, threshold):
            yield run._replace(score=float(probabilities[run.first, 1:].max()))

    monkeypatch.setattr(Decoder, "runs", by_mean)
    monkeypatch.setattr(Classifier, "runs", by_first_word)


@pytest.mark.parametrize(("stored", "model"), MODELS, ids=named)
def test_a_model_finds_what_it_found(tmp_path, recorded_scores, stored, model):
    before = json.loads((stored / "found.json").read_text())[model]
    assert len({score for document in before for *_, score in document}) > 3
    now = found_by(restore(stored, tmp_path / "work") / "models" / model)
    assert now == [[[*place, pytest.approx(score, abs=1e-3)] for *place, score in document] for document in before]


@pytest.mark.parametrize(("stored", "model"), MODELS, ids=named)
def test_a_newer_model_is_refused(tmp_path, cli, stored, model):
    folder, newer = restore(stored, tmp_path / "work"), card.FORMAT_VERSION + 1
    path = folder / "models" / model / "card.json"
    path.write_text(json.dumps(card_of(folder, model) | {"format": newer, "types": {"laid out": "otherwise"}}))
    message = f"polyevent: error: {path}: model format {newer} is newer than {newer - 1}. Upgrade polyevent.\n"
    assert cli("tag", "--model", path.parent, __file__) == (1, "", message)


@pytest.mark.parametrize(("stored", "model"), MODELS[2:], ids=named)
def test_a_model_with_a_file_cut_short_or_missing_is_refused(tmp_path, stored, model):
    folder = restore(stored, tmp_path / "work") / "models" / model
    unread = ("choices.parquet", "selector.safetensors", "tokenizer_config.json", ".written")  # by tagging
    for path in [path for path in folder.rglob("*") if path.is_file() and path.name not in unread]:
        content = path.read_bytes()
        path.write_bytes(content[: len(content) // 2])
        with pytest.raises(PolyeventError):
            found_by(folder)
        path.unlink()
        if path.name != "int8.safetensors":  # which can be made again
            with pytest.raises(PolyeventError):
                found_by(folder)
        path.write_bytes(content)


def test_each_table_opens_and_a_newer_one_is_refused(cli, tmp_path):
    kinds, newer = set(), tmp_path / "newer.parquet"
    for path in sorted(RELEASES.rglob("*.parquet")):
        table = pq.read_table(path)
        kinds.add(tables.kind_of(table.schema, path))
        assert cli("inspect", path)[0] == 0
        raised = {tables.VERSION_KEY: str(tables.FORMAT_VERSION + 1)}
        pq.write_table(table.replace_schema_metadata(table.schema.metadata | raised), newer)
        assert "Upgrade polyevent" in cli("inspect", newer)[2]
        with pytest.raises(PolyeventError, match=r"newer\.parquet: table format .* is newer"):
            tables.read_table(newer, table.schema)
    transfer = {"vectors", "map", "crowding", "candidates", "translated", "choices"}
    assert kinds >= {"documents", "tokens", *transfer, "lookup", "features", "weights"}


@pytest.mark.parametrize("stored", [path for path in WORKSPACES if path.name == "liu2019"], ids=named)
def test_documents_are_those_that_went_in(stored):
    records = map(json.loads, (stored / "data/raw/es.dev.jsonl").read_text(encoding="utf-8").splitlines())
    given = {row["text"]: [(t["start"], t["end"], t["type"]) for t in row["triggers"]] for row in records}
    documents = read_documents(stored / "data/corpus/dev.parquet")
    assert {document.text: [(t.start, t.end, t.type) for t in document.triggers] for document in documents} == given


@pytest.mark.slow
@pytest.mark.parametrize("stored", WORKSPACES, ids=named)
def test_an_upgraded_workspace_goes_on_from_its_params_and_tables(cli, tmp_path, monkeypatch, stored):
    monkeypatch.chdir(restore(stored, tmp_path / "work"))
    if stored.parent.name < "0.4.0":  # whose stages have changed since
        assert "Run `polyevent init --upgrade`" in cli("stage", "score")[2]
    for name in ("models/accurate", "models/fast", "data/predictions"):  # with no dvc.lock, they may be the user's
        shutil.rmtree(name, ignore_errors=True)
    upgrade(Path())
    for name in ("flows/pipeline.py", ".dvcignore", *["dvc.yaml"] * (stored.name != "wei2017")):
        assert Path(name).read_bytes() == (ROOT / name).read_bytes()
    stages = list(modules_of(stored.name))
    for stage in stages[stages.index("train") :]:
        assert cli("stage", stage)[0] == 0
    scores = json.loads(Path("reports/scores.json").read_text())
    assert min(language["f1"] for model in scores.values() for language in model.values()) > 80
