import runpy
from pathlib import Path

import pytest

from polyevent import PolyeventError, TransientError, workspace

FAILURES = Path(__file__).parents[2] / "tasks" / "failures.py"


def fail(error):
    raise error


@pytest.mark.parametrize(("arguments", "printed"), [([], "{}\n"), (['{"seeds": 2}'], "{'seeds': 2}\n")])
def test_a_flow_takes_its_parameters_as_json(monkeypatch, capsys, arguments, printed):
    monkeypatch.setattr("sys.argv", ["flow.py", *arguments])
    workspace.run_flow(dict)
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize(("kind", "status"), [(PolyeventError, 1), (TransientError, 75)])
def test_a_failed_flow_exits_with_its_message_and_status(monkeypatch, capsys, kind, status):
    monkeypatch.setattr("sys.argv", ["flow.py"])
    with pytest.raises(SystemExit) as ended:
        workspace.run_flow(lambda: fail(kind("no data.")))
    assert (ended.value.code, capsys.readouterr().err) == (status, "polyevent: error: no data.\n")


def test_only_bad_input_loses_its_traceback():
    task = runpy.run_path(str(FAILURES))["without_traceback"](fail)
    state = task(error := PolyeventError("no data."))
    assert (state.is_failed(), state.message, state.data) == (True, "no data.", error)
    with pytest.raises(KeyError):
        task(KeyError())
