"""The stages of a workspace's `dvc.yaml`, and what leads to what."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from polyevent.errors import PolyeventError
from polyevent.files import open_text
from polyevent.params import PARAMS, Params, parse_yaml

GRAPH = Path("dvc.yaml")
LINK = "link"


def _paths(entries: Iterable[str | dict[str, Any]]) -> list[Path]:
    return [Path(name) for entry in entries for name in (entry if isinstance(entry, dict) else [entry])]


def _overlap(first: Path, second: Path) -> bool:
    return first.is_relative_to(second) or second.is_relative_to(first)


class Graph:
    """The stages that lead to `product`, in the file's order, less `link`."""

    def __init__(self, product: Path) -> None:
        with open_text(GRAPH) as stream:
            content = parse_yaml(stream.read(), GRAPH)
        self._all: dict[str, dict[str, Any]] = {name: own for name, own in content["stages"].items() if name != LINK}
        makers = [name for name in self._all if product in self.outputs([name])]
        if not makers:
            raise PolyeventError(f"{GRAPH}: no stage makes {product}. Restore it with `polyevent init --upgrade`.")
        self.last, needed = makers[0], makers[:1]
        for name in needed:
            inputs = _paths(self._all[name].get("deps", ()))
            needed += [
                other
                for other in self._all
                if other not in needed and any(_overlap(a, b) for a in inputs for b in self.outputs([other]))
            ]
        self.stages = {name: own for name, own in self._all.items() if name in needed}
        self.earlier = [name for name in self.stages if name != self.last]
        self.content = {"stages": self.stages} | ({"vars": content["vars"]} if "vars" in content else {})

    def outputs(self, names: Iterable[str]) -> list[Path]:
        kinds = ("outs", "metrics", "plots")
        return [path for name in names for kind in kinds for path in _paths(self._all[name].get(kind, ()))]

    def inputs(self, names: Iterable[str]) -> list[Path]:
        """The files and folders that these stages read and no stage makes."""
        made, paths = self.outputs(self.stages), []
        for name in names:
            other_params = [entry for entry in self.stages[name].get("params", ()) if isinstance(entry, dict)]
            paths += _paths([*self.stages[name].get("deps", ()), *other_params])
        return [path for path in paths if path != PARAMS and not any(map(path.is_relative_to, made))]

    def sections(self, names: Iterable[str]) -> set[str]:
        """The top-level keys of `params.yaml` that these stages read."""
        keys: set[str] = set()
        for name in names:
            for entry in self.stages[name].get("params", ()):
                if isinstance(entry, str):
                    keys.add(entry)
                elif str(PARAMS) in entry:
                    keys.update(entry[str(PARAMS)] or Params.model_fields)
            if "${" in str(self.stages[name]):  # a template can read any
                keys.update(Params.model_fields)
        return {key.split(".")[0] for key in keys}
