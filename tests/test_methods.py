import importlib.util

import pytest

from polyevent.methods import METHODS
from polyevent.params import load_params
from polyevent.stages import FIRST, modules_of
from polyevent.stages.harness.dvc_file import stage_entries


@pytest.mark.parametrize("name", METHODS)
def test_an_entry_agrees_with_the_workspace_that_init_makes(cli, tmp_path, name):
    method = METHODS[name]
    assert cli("init", tmp_path, "--recipe", method.recipe, "--set", f"method={name.upper()}")[0] == 0
    assert load_params(tmp_path / "params.yaml").method == name
    assert list(stage_entries(tmp_path / "dvc.yaml")) == [FIRST, *method.stages]
    for module in (*modules_of(name).values(), f"polyevent.detectors.{method.detector}.storage"):
        assert importlib.util.find_spec(module), module


def test_an_unknown_method_is_refused_with_the_known_ones(cli, tmp_path):
    status, _, err = cli("init", tmp_path, "--set", "method=bert")
    assert status == 1
    assert "method is 'bert': it should be one of liu2019, encoder, wei2017." in err
