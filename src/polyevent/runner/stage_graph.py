"""The stages of a workspace's `dvc.yaml`, and what leads to what."""

from collections.abc import Iterable
from pathlib import Path

from polyevent.errors import PolyeventError
from polyevent.params import PARAMS, Params
from polyevent.stages import FIRST
from polyevent.stages.harness import layout
from polyevent.stages.harness.dvc_file import OUTPUT_KINDS, PIPELINE, Entry, listed_paths, read_pipeline


def _overlap(first: Path, second: Path) -> bool:
    return first.is_relative_to(second) or second.is_relative_to(first)


class StageGraph:
    """The stages that lead to `product`, in the file's order, less the first. The `last` ones train and package it."""

    def __init__(self, product: Path) -> None:
        content = read_pipeline()
        self._all: dict[str, Entry] = {name: entry for name, entry in content["stages"].items() if name != FIRST}
        makers = [name for name in self._all if product in self.outputs([name])]
        if not makers:
            raise PolyeventError(f"{PIPELINE}: no stage makes {product}. Restore it with `polyevent init --upgrade`.")
        # Measures read the accurate model's selector, whichever model is scored.
        accurate = [name for name in self._all if layout.ACCURATE in self.outputs([name])]
        needed = list(dict.fromkeys(makers[:1] + accurate))
        for name in needed:
            inputs = listed_paths(self._all[name], "deps")
            needed += [
                other
                for other in self._all
                if other not in needed and any(_overlap(a, b) for a in inputs for b in self.outputs([other]))
            ]
        self.stages = {name: entry for name, entry in self._all.items() if name in needed}
        trained = set(listed_paths(self._all[makers[0]], "deps")) & set(layout.TRAINED.values())
        self.last = [name for name in self.stages if name == makers[0] or trained & set(self.outputs([name]))]
        self.earlier = [name for name in self.stages if name not in self.last]
        self.content = {"stages": self.stages} | ({"vars": content["vars"]} if "vars" in content else {})

    def outputs(self, names: Iterable[str]) -> list[Path]:
        return [path for name in names for path in listed_paths(self._all[name], *OUTPUT_KINDS)]

    def inputs(self, names: Iterable[str]) -> list[Path]:
        """The files and folders that these stages read and no stage makes."""
        made, paths = self.outputs(self.stages), []
        for name in names:
            other_params = [entry for entry in self.stages[name].get("params", ()) if isinstance(entry, dict)]
            paths += listed_paths({**self.stages[name], "params": other_params}, "deps", "params")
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
