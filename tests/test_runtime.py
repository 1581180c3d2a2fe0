"""The runtime's wheel, beside only the installed libraries that it declares."""

import json
import os
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

pytestmark = pytest.mark.slow
ROOT = Path(__file__).resolve().parents[1]
SOURCES = {"runtime": ROOT / "runtime", "whole": ROOT}
DECLARED = {
    name: tomllib.loads((folder / "pyproject.toml").read_text())["project"]["dependencies"]
    for name, folder in SOURCES.items()
}
SERVE = """
import asyncio, sys, httpx, polyevent
from polyevent.service import app, following, server
model = following.FollowedModel(sys.argv[1], lambda: polyevent.load(sys.argv[1]))
client = httpx.AsyncClient(transport=httpx.ASGITransport(app.create_app(model)), base_url="http://localhost")
print(asyncio.run(client.post("/", data={"text": "José murió."})).text)
"""


def with_their_requirements(lines, extras=()):
    for requirement in map(Requirement, lines):
        if not requirement.marker or any(requirement.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            yield (distribution := metadata.distribution(requirement.name))
            yield from with_their_requirements(distribution.requires or (), requirement.extras)


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    site = tmp_path_factory.mktemp("runtime")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", site]
    subprocess.run(build, cwd=SOURCES["runtime"], check=True)
    with zipfile.ZipFile(next(site.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    libraries = {each.name: each for each in with_their_requirements([*DECLARED["runtime"], "httpx"])}
    assert libraries.keys().isdisjoint(["torch", "dvc", "prefect", "pandas", "pyarrow", "scipy"])
    for library in libraries.values():
        for top in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(library.locate_file(top))

    def run(*words, text=""):
        command, variables = [sys.executable, "-S", *map(str, words)], os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(command, input=text, env=variables, cwd=site, capture_output=True, text=True)

    return run


def test_the_whole_package_has_the_same_libraries():
    assert set(DECLARED["runtime"]) < set(DECLARED["whole"])


def test_it_tags_and_serves_with_both_models(python, trained):
    for model in (trained.folder / "models/fast", trained.model):
        tagged = python("-m", "polyevent", "tag", "--model", model, text="José murió.")
        if json.loads((model / "card.json").read_text())["method"] == "liu2019":
            assert (tagged.returncode, "Install polyevent in place of" in tagged.stderr) == (1, True)
        else:
            assert '"text":"murió","type":"Life:Die"' in tagged.stdout, tagged.stderr
            assert "murió</mark>" in (served := python("-c", SERVE, model)).stdout, served.stderr


def test_it_reads_glossaries_and_zawgyi(python):
    imports = "import arro3.io, polyevent.detectors.neural.glossary; from polyevent.text.transliteration import *"
    done = python("-c", f"{imports}; print(ascii(transliterate('\\u1031\\u1019', 'Zawgyi-my')))")
    assert done.stdout.strip() == ascii("\u1019\u1031"), done.stderr


@pytest.mark.parametrize("words", [["init", "work"], ["run"], ["convert", "-", "out.parquet", "--from", "jsonl"]])
def test_a_command_that_needs_more_says_what_to_install(python, words):
    done = python("-m", "polyevent", *words, text='{"text": "a"}')
    assert (done.returncode, "pip install .`" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
