"""Tagging on the CPU through ONNX Runtime, with early exits and 8-bit layers."""

import functools
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModel

import polyevent
from polyevent.detectors.examples import NO_EVENT, Example
from polyevent.detectors.neural import exit_rule, storage
from polyevent.detectors.neural.architectures import BODIES
from polyevent.detectors.neural.network import Detector
from polyevent.detectors.neural.torch_storage import load_detector, save_model

DULL, EVENTFUL, SHORT = "muy " * 12 + "durmió hoy .", "muy " * 12 + "murió hoy .", "Ella durmió hoy ."
WINDOWED = "muy " * 70 + "murió hoy ."
WITHOUT_TORCH = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "sklearn", "onnx", "dvc", "prefect"]))
from polyevent.cli import main
sys.exit(main(sys.argv[1:]))
"""


@pytest.fixture(scope="module")
def workspace(toy, tiny_encoder, tmp_path_factory):
    folder, config = tmp_path_factory.mktemp("deep"), AutoConfig.from_pretrained(tiny_encoder, num_hidden_layers=3)
    torch.manual_seed(0)
    AutoModel.from_pretrained(tiny_encoder, config=config).save_pretrained(folder)
    shutil.copy(tiny_encoder / "tokenizer.json", folder)
    return toy("method=encoder", f"train.encoder.name={folder}").run()


@pytest.fixture(autouse=True)
def narrow_margins(monkeypatch):
    monkeypatch.setattr(exit_rule, "MARGINS", {0: 1.5})  # so short a training leaves the exits unsure


def examples(*texts):
    """In trees whose heads have several dependents."""
    sentences = [text.split() for text in texts]
    return [
        Example("es", words, [n // 3 for n in range(2, len(words) + 2)], [NO_EVENT] * len(words)) for words in sentences
    ]


def test_trained_exits_drop_sentences_without_events_and_keep_the_others(workspace):
    assert workspace.report("scores")["accurate"]["es"]["f1"] > 95
    model, lengths = polyevent.load(workspace.model, device="cpu"), []
    layers = model.detector.encoder.layers
    last, layers[-1] = layers[-1], lambda sequences: lengths.extend(map(len, sequences)) or last(sequences)
    assert [len(document.triggers) for document in model.tag([DULL, EVENTFUL, SHORT], "es")] == [0, 1, 0]
    assert len(lengths) == 2  # the sentence with an event, and the short one
    assert model.detector.read(examples(DULL))[0].states.shape == (15, 32)


def test_torch_and_onnx_runtime_read_alike(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr("polyevent.compute.devices.tagging_precision", lambda device: torch.float32)
    path = shutil.copytree(workspace.model, tmp_path / "fp32") / "card.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"int8": False}))
    model, batch = polyevent.load(path.parent, device="cpu"), examples(DULL, EVENTFUL, SHORT, WINDOWED, "murió")
    in_torch = load_detector(path.parent, model.card, torch.device("cpu"), torch.float32).read(batch, 0.5)
    assert [reading.states is None for reading in in_torch] == [True, False, False, False, False]
    for found, expected in zip(model.detector.read(batch, 0.5), in_torch, strict=True):
        assert found.states == pytest.approx(expected.states, abs=1e-4)
        assert found.probabilities.types == pytest.approx(expected.probabilities.types, abs=1e-4)
        assert found.probabilities.continues[1:] == pytest.approx(expected.probabilities.continues[1:], abs=1e-4)


def test_another_body_runs_in_torch_above_the_same_encoder(workspace, tmp_path):
    model = polyevent.load(workspace.model, device="cpu")
    reader = load_detector(workspace.model, model.card, torch.device("cpu"), torch.float32).reader
    model.card.detector, reader.ranges = "cnn", load_file(workspace.model / "ranges.safetensors")
    model.detector, batch = Detector(reader, model.card, BODIES["cnn"]).eval(), examples(DULL, EVENTFUL)
    save_model(model, tmp_path)
    dull, eventful = (loaded := polyevent.load(tmp_path, device="cpu").detector).read(batch, 0.5)
    assert (type(loaded).__name__, dull.states) == ("OnnxDetector", None)
    assert eventful.probabilities.types == pytest.approx(model.detector.predict(batch, 0.5)[1].types, abs=0.01)


def test_not_a_bit_depends_on_the_batch_or_the_threads(workspace, request):
    request.addfinalizer(functools.partial(torch.set_num_threads, torch.get_num_threads()))  # loading sets it
    batch = examples(WINDOWED, *(record["text"] for record in workspace.read("es.dev.jsonl")))
    one, three = (polyevent.load(workspace.model, device="cpu", threads=threads).detector for threads in (1, 3))
    for example, together in zip(batch, three.predict(batch, 0.5), strict=True):
        assert all(map(np.array_equal, one.predict([example], 0.5)[0], together))


def test_the_command_tags_where_torch_is_not_installed(workspace):
    command = [sys.executable, "-c", WITHOUT_TORCH, "tag", "--model", workspace.model]
    done = subprocess.run(command, input="José murió hoy.", capture_output=True, encoding="utf-8")
    assert [trigger["text"] for trigger in json.loads(done.stdout or done.stderr)["triggers"]] == ["murió"]


def test_what_needs_torch_says_what_to_install(workspace, monkeypatch):
    for module in ("polyevent.compute.processor", storage.__name__):
        monkeypatch.setattr(f"{module}.has_torch", lambda: False)
    with pytest.raises(polyevent.PolyeventError, match="needs torch, which is not installed"):
        polyevent.load(workspace.model, device="cuda")


def test_each_damaged_file_is_named(workspace, tmp_path):
    folder = shutil.copytree(workspace.model, tmp_path / "copy")
    paths = [folder / "detector.safetensors", folder / "ranges.safetensors", *(folder / "encoder").iterdir()]
    paths.remove(folder / "encoder" / "tokenizer_config.json")  # only AutoTokenizer reads it
    assert folder / "encoder" / "int8.safetensors" in paths
    for path in paths:
        path.write_bytes((whole := path.read_bytes())[:-9])
        with pytest.raises(polyevent.PolyeventError, match=f"{path.name}: cannot be loaded"):
            polyevent.load(folder, device="cpu")
        path.write_bytes(whole)
