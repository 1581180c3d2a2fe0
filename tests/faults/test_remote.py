import re

import pytest

GIT = "git -c user.name=Test -c user.email=test@example.org"


@pytest.mark.parametrize(("workspace", "models"), [("transfer", ["accurate", "fast"]), ("maxent", ["accurate"])])
def test_a_fresh_clone_pulls_models_that_tag_alike(request, shell, copy, tmp_path, workspace, models):
    folder, clone = copy(request.getfixturevalue(workspace)), tmp_path / "clone"
    lines = [f"dvc remote add -d store {tmp_path / 'store'}", "dvc add data/raw", "dvc push"]
    for line in (*lines, "git add .", f"{GIT} commit -m Train", f"git clone . {clone}"):
        shell(folder, line)
    shell(clone, "dvc pull")

    for model in models:
        line = f"polyevent tag --model models/{model} data/raw/en/a.jsonl -o {tmp_path}"
        shell(folder, f"{line}/before.jsonl")
        shell(clone, f"{line}/after.jsonl")
        assert '"score"' in (tmp_path / "before.jsonl").read_text()
        assert (tmp_path / "after.jsonl").read_bytes() == (tmp_path / "before.jsonl").read_bytes()

    assert re.findall(r"Running stage '(\w+)'", shell(clone, "dvc repro")) == ["fingerprint"]
    assert shell.stale(clone) == {"fingerprint"}
    assert shell(clone, "git status --short") == ""
