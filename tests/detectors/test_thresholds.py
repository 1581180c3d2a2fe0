import json
import subprocess
import sys


def test_a_threshold_in_params_changes_the_card_and_no_weight(toy, distilled):
    workspace = toy("train.liu2019.threshold=0.05", "distil.threshold=0.9")
    workspace.run("ingest", "parse", "embed", "align", "index", "translate", "train", "distil")
    assert workspace.weights == distilled.weights
    student = "models/fast/student.safetensors"
    assert (workspace.folder / student).read_bytes() == (distilled.folder / student).read_bytes()
    params = workspace.folder / "params.yaml"
    params.write_text(params.read_text().replace("threshold: 0.05", "threshold: 0.07"))
    code = """
import sys, pathlib
from polyevent.detectors.thresholds import set_thresholds
from polyevent.params import load_params
for folder in ("accurate", "fast"):
    set_thresholds(pathlib.Path("models", folder), load_params())
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], cwd=workspace.folder, check=True)
    for folder, threshold in (("accurate", 0.07), ("fast", 0.9)):
        card = json.loads((workspace.folder / "models" / folder / "card.json").read_text())
        assert [language["threshold"] for language in card["languages"].values()] == [threshold] * 2
