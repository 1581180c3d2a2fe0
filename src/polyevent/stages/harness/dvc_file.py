"""What a workspace's `dvc.yaml` lists for Polyevent's own stages."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from polyevent.io.files import open_text
from polyevent.params import parse_yaml
from polyevent.stages import FIRST

PIPELINE = Path("dvc.yaml")
OUTPUT_KINDS = ("outs", "metrics", "plots")

Entry = dict[str, Any]


def read_pipeline(path: Path = PIPELINE) -> dict[str, Any]:
    with open_text(path) as stream:
        content = parse_yaml(stream.read(), path)
    return content if isinstance(content, dict) else {}


def stage_run_by(entry: Entry) -> str | None:
    """NAME, if the entry's command is `polyevent stage NAME`."""
    found = re.search(r"\bpolyevent stage (\w+)", str(entry.get("cmd")))
    return found[1] if found else None


def stage_entries(path: Path = PIPELINE) -> dict[str, Entry]:
    """By the stage that each runs. Stages can also be run without a `dvc.yaml`."""
    entries = (read_pipeline(path).get("stages") or {}).values() if path.exists() else ()
    return {stage: entry for entry in entries if (stage := stage_run_by(entry))}


def outputs_of(entries: Mapping[str, Entry]) -> dict[str, list[Path]]:
    """Of the stages after the first."""
    return {stage: listed_paths(entry, *OUTPUT_KINDS) for stage, entry in entries.items() if stage != FIRST}


def listed_paths(entry: Mapping[str, Any], *kinds: str) -> list[Path]:
    items = (item for kind in kinds for item in entry.get(kind) or ())
    return [Path(name) for item in items for name in (item if isinstance(item, dict) else [item])]
