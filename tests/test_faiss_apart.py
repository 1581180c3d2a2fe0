import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
NEEDING_FAISS = """
import importlib, pkgutil, sys, polyevent
sys.modules["faiss"] = None
for module in pkgutil.walk_packages(polyevent.__path__, "polyevent."):
    try:
        module.name.endswith("__main__") or importlib.import_module(module.name)
    except ModuleNotFoundError as error:
        assert error.name == "faiss", error
        print(module.name)
"""


def guarded(code, folder=None):
    start = f"import runpy; runpy.run_path({str(TESTS / 'faults/site/faiss_apart.py')!r})['guard']()\n"
    return subprocess.run([sys.executable, "-c", start + code], cwd=folder, capture_output=True, text=True)


@pytest.mark.slow
def test_the_search_passes_its_tests_with_faiss_itself():
    command = [sys.executable, "-m", "pytest", "-q", TESTS / "lexicon" / "alignment" / "test_csls.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("line", ["import faiss, torch", "import torch, faiss"])
def test_the_guard_stops_the_second_library(line):
    assert "crashes on macOS" in guarded(line).stderr


def test_no_code_that_needs_faiss_loads_torch(toy):
    found = subprocess.run([sys.executable, "-c", NEEDING_FAISS], capture_output=True, text=True)
    stages = [name for name in found.stdout.split() if name.startswith("polyevent.stages.")]
    assert (found.returncode, stages) == (0, ["polyevent.stages.align", "polyevent.stages.index"]), found.stderr
    align = "align data/raw/en.vec data/raw/es.vec --dictionary data/raw/en-es.tsv -o candidates.parquet"
    code = f"""
import {", ".join(found.stdout.split())}
from polyevent.cli import main
assert [main(line.split()) for line in ("stage align", "stage index", "{align}")] == [0, 0, 0]
"""
    done = guarded(code, toy().run("ingest", "parse", "embed").folder)
    assert done.returncode == 0, done.stderr
