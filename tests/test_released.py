"""What a released version stored must open in this one. Its code is taken from git, and makes the files."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import polyevent
from polyevent.corpora.parquet import read_documents
from polyevent.workspace.laying import upgrade

ROOT = Path(__file__).parents[1]
RELEASES = {"0.1.0": "541fc0a"}
TRAINING = """
import sys
from pathlib import Path
from conftest import Toy

for method in ("liu2019", "encoder"):
    Toy(Path(method), f"method={method}", f"train.encoder.name={sys.argv[1]}").run()
"""


@pytest.fixture(scope="module", params=RELEASES.values(), ids=RELEASES)
def stored(request, tmp_path_factory, tiny_encoder):
    folder = tmp_path_factory.mktemp("released")
    archive = subprocess.run(["git", "archive", request.param], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    path = {"PYTHONPATH": os.pathsep.join([str(folder / "src"), str(folder / "tests")])}
    subprocess.run([sys.executable, "-c", TRAINING, tiny_encoder], cwd=folder, env=os.environ | path, check=True)
    return folder


@pytest.mark.parametrize("method", ["liu2019", "encoder"])
def test_a_model_finds_what_it_found(stored, method):
    def found(documents):
        return [[(trigger.start, trigger.end, trigger.type) for trigger in own.triggers] for own in documents]

    model = stored / method / "models" / "accurate"
    assert json.loads((model / "card.json").read_text())["format"] == 1
    before = read_documents(stored / method / "data" / "predictions" / "accurate" / "es.parquet")
    assert any(found(before))
    assert found(polyevent.load(model).tag(before)) == found(before)


def test_an_upgraded_workspace_goes_on_from_its_params_and_tables(stored, cli, monkeypatch):
    monkeypatch.chdir(stored / "liu2019")
    assert cli("stage", "score")[0] == 0  # as under its own dvc.yaml, which has no distil stage
    upgrade(Path())
    assert Path("dvc.yaml").read_bytes() == (ROOT / "dvc.yaml").read_bytes()
    for stage in ("link", "distil", "score", "report"):
        assert cli("stage", stage)[0] == 0
    assert json.loads(Path("reports/scores.json").read_text())["fast"]["es"]["f1"] > 90
