import json

import pytest

from polyevent.params import load_params, parse_yaml
from polyevent.workspace import scaffold
from polyevent.workspace.recipes import RECIPES


@pytest.mark.parametrize("recipe", parse_yaml(RECIPES.read_text(), RECIPES))
def test_every_recipe_is_a_valid_workspace(cli, tmp_path, recipe):
    assert cli("init", tmp_path, "--recipe", recipe)[0] == 0
    assert load_params(tmp_path / "params.yaml").source == "en"
    assert (tmp_path / "data" / "sample").exists() == (recipe == "sample")
    assert (tmp_path / ".git").is_dir()


def test_set_changes_nested_keys_and_keeps_the_comments(cli, tmp_path):
    cli("init", tmp_path, "--set", "targets=[ES,no]", "--set", "parser.es=stanza", "--set", "train.liu2019.epochs=3")
    params = load_params(tmp_path / "params.yaml")
    assert (params.targets, params.parser) == (["es", "no"], {"default": "none", "es": "stanza"})
    assert params.train["liu2019"]["epochs"] == 3
    assert "# or test, to report" in (tmp_path / "params.yaml").read_text()


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--set=train.lamda=1", "train.lamda is not a setting. Did you mean lambda?"),
        ("--set=index.candidates=0", "index.candidates is 0"),
        ("--set=train.encoder.threshold=high", "train.encoder.threshold is 'high'"),
        ("--set=targets=[en]", "repeat a language"),
        ("--set=targets=[../x]", "write a language code"),
        ("--set=targets=[]", "targets is []"),
        ("--set=seed", "is not KEY=VALUE"),
        ("--recipe=best", "Choose from sample, minion"),
    ],
)
def test_bad_settings_lay_nothing_down(cli, tmp_path, option, message):
    status, _, err = cli("init", tmp_path / "new", option)
    assert (status, (tmp_path / "new").exists()) == (1, False)
    assert message in err


def test_nothing_of_the_users_is_overwritten(cli, tmp_path):
    (tmp_path / ".gitignore").write_text("secret\n")
    assert cli("init", tmp_path, "--set", "seed=5")[0] == 0
    assert cli("init", tmp_path)[0] == 1
    assert load_params(tmp_path / "params.yaml").seed == 5
    assert (tmp_path / ".gitignore").read_text().startswith("secret\n")


def test_upgrade_refreshes_only_what_the_user_left_alone(cli, tmp_path, monkeypatch):
    for name in ("own", "release"):
        cli("init", tmp_path / name, "--recipe", "custom")
    edited, release = tmp_path / "own", tmp_path / "release"
    for name in ("dvc.yaml", "prefect.yaml", "params.yaml", "flows/new.py"):
        (release / name).write_text("newer")
    (edited / "prefect.yaml").write_text("edited")
    monkeypatch.setattr(scaffold, "TEMPLATE", release)
    status, _, err = cli("init", edited, "--upgrade")
    assert [(edited / name).read_text() for name in ("dvc.yaml", "flows/new.py", "prefect.yaml")] == [
        "newer",
        "newer",
        "edited",
    ]
    assert (status, load_params(edited / "params.yaml").source) == (0, "en")
    assert "prefect.yaml: kept" in err
    assert "flows/new.py" in json.loads((edited / scaffold.RECORD).read_text())
