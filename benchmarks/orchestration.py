"""What DVC and Prefect add to a run, in CPU seconds of all processes.

    python benchmarks/orchestration.py WORKSPACE

WORKSPACE is a finished one, which is only read. In a copy of its settings, each stage but the first becomes a command
that copies that stage's outputs. So DVC has all its usual work, and the hours of training are not there to drown it.
"""

import argparse
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from ruamel.yaml import YAML

from polyevent.runner.processes import environment
from polyevent.stages.harness.dvc_file import listed_paths
from polyevent.workspace.scaffold import create


def cpu(commands, folder):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    for command in commands:
        done = subprocess.run(command, shell=True, cwd=folder, env=environment(), capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr[-4000:]}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def replaying(source, folder):
    """Lay the copy down, and give its stages' commands."""
    create(folder, "sample", [])
    (folder / "params.yaml").write_bytes((source / "params.yaml").read_bytes())
    graph = YAML().load(folder / "dvc.yaml")
    for name, stage in graph["stages"].items():
        if name != "fingerprint":
            paths = listed_paths(stage, "outs", "metrics")
            copies = (
                f"rm -rf {path} && mkdir -p {path.parent} && cp -R {shlex.quote(str(source / path))} {path}"
                for path in paths
            )
            stage["cmd"] = " && ".join(copies)
    YAML().dump(graph, folder / "dvc.yaml")
    return [stage["cmd"] for stage in graph["stages"].values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    source = parser.parse_args().workspace.resolve()
    with tempfile.TemporaryDirectory() as folder:
        bare = cpu(replaying(source, Path(folder)), folder)
    print(f"the stages' own commands: {bare:.1f}")
    for command in ("dvc repro", "polyevent run"):
        with tempfile.TemporaryDirectory() as folder:
            replaying(source, Path(folder))
            full, idle = cpu([command], folder), cpu([command], folder)
        print(f"{command}: {full - bare:.1f} more in a first run; {idle:.1f} with nothing to do")


if __name__ == "__main__":
    main()
