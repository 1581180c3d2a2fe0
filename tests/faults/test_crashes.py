import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from polyevent.methods import METHODS
from polyevent.params import parse_yaml

KILLED, KILLED_IN_A_WRITE = 128 + signal.SIGKILL, 128 + signal.SIGXFSZ
CASES = [("transfer", stage) for stage in METHODS["encoder"].stages]
CASES += [("maxent", stage) for stage in ("lexicon", "features", "train")]  # its other stages are the same code


def outputs_of(folder, stage):
    listed = parse_yaml((folder / "dvc.yaml").read_text(), "dvc.yaml")["stages"][stage]
    outputs = listed["outs"] + listed.get("metrics", [])
    entries = [entry if isinstance(entry, dict) else {entry: {}} for entry in outputs]
    return [name for entry in entries for name in entry]


@pytest.mark.parametrize(("workspace", "stage"), CASES)
def test_a_stage_that_dies_leaves_no_part_of_an_output(request, shell, copy, contents, workspace, stage):
    folder = copy(request.getfixturevalue(workspace))
    whole = {name: contents(folder / name) for name in outputs_of(folder, stage)}
    assert all(whole.values())
    first = folder / next(iter(whole))
    room = max(path.lstat().st_size for path in [first, *first.rglob("*")] if path.is_file()) // 2

    def run(status, **fault):
        for path in (folder / name for name in whole):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        said = shell(folder, f"polyevent stage {stage}", status, {"stage": stage, **fault})
        for name, files in whole.items():
            assert contents(folder / name) in ([files, {}] if status else [files]), (name, fault)
        return said

    said = run(1, room=room)
    assert re.fullmatch(r"polyevent: error: .*File too large\)?\. Make room on the disk.*", said.splitlines()[-1])
    assert "Traceback" not in said and ".partial" not in said
    run(KILLED_IN_A_WRITE, room=room, die=True)
    if (workspace, stage) == ("transfer", "train"):
        run(KILLED, before=[".polyevent/checkpoints", 2])
    for name in whole:
        run(KILLED, before=[name, 1])
    run(0)
    assert list(folder.rglob("*.partial")) == []


def test_the_last_model_comes_back_after_dvc_is_killed_with_its_stage(shell, transfer, copy, contents):
    folder = copy(transfer)
    params = (folder / "params.yaml").read_text()
    (folder / "params.yaml").write_text(params.replace("candidates: 3", "candidates: 2"))
    fault = {"stage": "train", "before": ["reports/gates/train.json", 1], "group": True}
    said = shell(folder, "dvc repro", -signal.SIGKILL, fault)
    assert re.findall(r"Running stage '(\w+)'", said) == ["fingerprint", "index", "translate", "train"]
    assert contents(folder / "models/accurate") == contents(transfer / "models/accurate")

    shell(folder, "dvc checkout")
    assert contents(folder / "models") == contents(transfer / "models")
    assert "train" in shell.stale(folder)

    # With the old params, all of the old run comes back. The scratch folder left among the gates changes nothing.
    assert list(folder.glob("reports/gates/*.partial"))
    (folder / "params.yaml").write_text(params)
    assert not {"parse", "train", "distil"} & set(re.findall(r"Running stage '(\w+)'", shell(folder, "dvc repro")))
    assert (folder / "dvc.lock").read_text() == (transfer / "dvc.lock").read_text()


def test_a_lock_file_that_dvc_left_half_written_is_made_again_without_training(shell, transfer, copy):
    folder = copy(transfer)
    (folder / "dvc.lock").unlink()
    assert not {"parse", "train", "distil"} & set(re.findall(r"Running stage '(\w+)'", shell(folder, "dvc repro")))
    assert (folder / "dvc.lock").read_text() == (transfer / "dvc.lock").read_text()


def test_a_stage_waits_for_one_that_outlived_its_dvc(shell, transfer, copy):
    folder = copy(transfer)
    shutil.rmtree(folder / ".polyevent/fingerprints")
    holding = "from polyevent.cli import stage\nwith stage._stage_lock('fingerprint'): print(flush=True); input()"
    pipes = {"cwd": folder, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([sys.executable, "-c", holding], **pipes) as orphan:
        orphan.stdout.readline()
        with subprocess.Popen([shell.scripts / "polyevent", "stage", "fingerprint"], **pipes) as second:
            said, early = second.stdout.readline(), Path(folder, ".polyevent/fingerprints").exists()
            orphan.kill()
    assert said.startswith(b"Waiting for another `polyevent stage fingerprint`") and not early
    assert second.returncode == 0 and (folder / ".polyevent/fingerprints").exists()
