"""The README runs as typed, and the docs' links lead somewhere."""

import contextlib
import importlib
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from polyevent.methods import METHODS
from polyevent.params import load_params
from polyevent.workspace.recipes import params_text

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "data/sample/README.md"]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
LEFT_OUT = shutil.ignore_patterns("cache", "tmp", "config.local")  # what a used .dvc holds
CHECKOUT = ("Makefile", "pyproject.toml", "constraints.txt", "dvc.yaml", "prefect.*", ".dvc*", ".gitignore")


def script_of(page):
    """All its blocks as one shell session. A block of another kind is an error, so that none goes untested."""
    steps = []
    for kind, code in BLOCK.findall(page):
        lines = code.replace("\\\n", "").splitlines()
        steps += {"": lines, "sh": lines, "python": [f"python - <<'END'\n{code}END"]}[kind]
    return "".join(f"{{ {step}\n}} || exit\n" for step in steps if step)  # `set -e` would miss the a of `a && b`


@pytest.fixture
def clone(tmp_path, tiny_encoder):
    """A checkout that is installed already, with a tiny encoder in place of the download, and short lists of words."""
    folder = tmp_path / "clone"
    for pattern in (*CHECKOUT, "src", "flows", "tasks", "data/sample", "data/news", "tests/test_sample.py"):
        for path in ROOT.glob(pattern):
            (copy := folder / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copytree(path, copy, ignore=LEFT_OUT) if path.is_dir() else shutil.copyfile(path, copy)
    small = [
        f"embed.vectors.default.name={tiny_encoder}",
        f"train.encoder={{name: {tiny_encoder}, epochs: 1, min_updates: 0, learning_rate: 0.003}}",
        "embed.frequent_words=0",
        "distil={epochs: 1, listed_words: 0}",
    ]
    (folder / "params.yaml").write_text(params_text((ROOT / "params.yaml").read_text(), "sample", small))
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    (commands := folder / ".venv/bin").mkdir(parents=True)
    for name in ("polyevent", "dvc", "pytest"):
        (commands / name).symlink_to(Path(sysconfig.get_path("scripts"), name))
    (commands / "python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    (commands / "python").chmod(0o755)
    (commands / "activate").write_text(f'export PATH="{commands}:$PATH"\n')
    (folder / ".venv/installed").touch()
    return folder


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_the_readmes_commands_run(clone, tmp_path):
    """A process for each stage would take a minute. So they run here, and DVC restores them for the commands.

    `test_pipeline.py` runs them through DVC, and `.ci/run` installs with `make`.
    """
    (tmp_path / "config").write_text(f"[cache]\n    dir = {tmp_path / 'cache'}\n")
    variables = {key: value for key, value in os.environ.items() if not key.startswith(("PREFECT_", "MAKE"))}
    variables |= {"PYTHONPATH": str(clone / "src"), "DVC_GLOBAL_CONFIG_DIR": str(tmp_path), "PATH": os.defpath}
    variables["PATH"] += "".join(os.pathsep + str(Path(shutil.which(name)).parent) for name in ("git", "make"))
    with contextlib.chdir(clone):
        for stage in ("fingerprint", *METHODS["encoder"].stages):
            importlib.import_module(f"polyevent.stages.{stage}").run(load_params())
    subprocess.run(
        [sys.executable, "-m", "dvc", "commit", "-fq", *METHODS["encoder"].stages], cwd=clone, env=variables, check=True
    )

    script = script_of((ROOT / "README.md").read_text(encoding="utf-8"))
    done = subprocess.run(
        ["bash", "-xo", "pipefail", "-c", script], cwd=clone, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "es dev, accurate model: F1" in done.stdout
    assert re.search(r"\d+ passed", done.stdout)
    (tagged,) = (json.loads(line) for line in done.stdout.splitlines() if line.startswith('{"id"'))
    assert f"\n{[(trigger['text'], trigger['type']) for trigger in tagged['triggers']]}\n" in done.stdout
    assert (clone / "work/reports/index.html").is_file()


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    return re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_anchors_resolve(page):
    for path, anchor in links(page):
        assert (target := page.parent / (path or page.name)).exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= {path for path, _ in links(ROOT / "README.md")}
