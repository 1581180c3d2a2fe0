"""Running an experiment's variants in its scratch workspace."""

import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from polyevent.errors import PolyeventError, error_prefix
from polyevent.experiments import results
from polyevent.experiments.cases import sample_cases
from polyevent.experiments.declaration import Declaration
from polyevent.experiments.fingerprints import fingerprint_code, fingerprint_paths
from polyevent.experiments.folds import Folds
from polyevent.experiments.markdown import describe
from polyevent.experiments.preflight import Preflight, without_warnings
from polyevent.experiments.results import Result
from polyevent.experiments.rows import Outcome, tabulate
from polyevent.experiments.variants import Content, Variant, normalised
from polyevent.io.fingerprints import fingerprint
from polyevent.io.locks import hold_lock
from polyevent.io.tables import write_table
from polyevent.params import Params, validated
from polyevent.report.experiment_tables import F1, cases_path, results_path
from polyevent.runner.dvc_commands import execute
from polyevent.runner.scratch import ScratchWorkspace
from polyevent.runner.stage_graph import StageGraph
from polyevent.scoring.settings import ScoreSettings
from polyevent.stages.harness import layout
from polyevent.stages.harness.layout import MODELS

SCRATCH, FOLDS, LOCKS = (results.HOME / name for name in ("scratch", "folds", "locks"))


def _refuse_overlap() -> None:
    raise PolyeventError("it is running in this workspace already. Wait for that run to end.")


class Experiment:
    """Entering checks that the workspace can support it. Then `run` each of `runs`, and `finish`."""

    def __init__(self, name: str, declaration: Declaration, variants: list[Variant]) -> None:
        self.name, self._declaration = name, declaration
        self._variants = {variant.name: variant for variant in variants}
        self.runs = [
            (variant.name, (variant.params.seed + step) % 2**32)
            for variant in variants
            for step in range(declaration.seeds)
        ]
        usual = variants[0].params.section("score", ScoreSettings).split
        self._split = "test" if declaration.folds else declaration.split or usual
        self._graph = StageGraph(MODELS[declaration.model])
        self._results: dict[str, dict[int, list[Result]]] = defaultdict(dict)  # by variant, seed and fold
        for variant_name, seed in self.runs:  # the seeds keep this order, however they are run
            self._results[variant_name][seed] = []
        self._ready: str | None = None  # the fingerprint of the earlier stages' outputs in the scratch workspace
        self._rows: list[dict[str, Any]] = []

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(hold_lock(LOCKS / self.name, _refuse_overlap))
            self._prepare()
            self._lock = stack.pop_all()
        return self

    def __exit__(self, *failure: object) -> None:
        self._lock.close()

    def _prepare(self) -> None:
        folds = Folds(self._declaration.folds, FOLDS) if self._declaration.folds else None
        preflight, self._folds = Preflight(), dict[str, list[Content]]()
        if folds:
            FOLDS.mkdir(exist_ok=True)
        graph, all_params = self._graph, [variant.content for variant in self._variants.values()]
        self._scratch = ScratchWorkspace(SCRATCH / self.name, graph.content, graph.outputs(graph.stages), all_params)
        for name, variant in self._variants.items():
            with error_prefix(f"the variant {name!r} cannot run here: "):
                with without_warnings():
                    self._folds[name] = folds.of(variant.content) if folds else [variant.content]
                for content in self._folds[name]:
                    preflight.check(validated(Params, content), self._split)
                self._scratch.use(self._folds[name][0])  # which finds any missing file

    def run(self, variant: str, seed: int) -> None:
        """Train and score in every fold, unless a result with the same fingerprint is kept."""
        with error_prefix(f"experiment {self.name}, variant {variant!r}, seed {seed}: "):
            self._results[variant][seed] = [self._result(fold | {"seed": seed}) for fold in self._folds[variant]]

    def _result(self, content: Content) -> Result:
        self._scratch.use(content)
        graph, model = self._graph, MODELS[self._declaration.model]
        tagging = [
            fingerprint_paths(self._scratch.folder, [layout.fingerprint_path("score")]),
            fingerprint_code(f"{__package__}.predicting"),
        ]
        result = Result(fingerprint([self._fingerprint(content, graph.stages), tagging, self._split]))
        if not result.folder.exists():
            self._reproduce_earlier(content)
            self._scratch.reproduce_uncached(graph.last)
            self._step("predicting", result.folder, model, self._split)
        os.utime(result.folder)
        for measure in self._declaration.measures:
            if not (path := result.measure_path(measure)).exists():
                self._reproduce_earlier(content)
                self._step(measure, path)
        return result

    def _fingerprint(self, content: Content, stages: Iterable[str]) -> str:
        graph, values = self._graph, normalised(content)
        params = {key: values.get(key) for key in graph.sections(stages)}
        return fingerprint([graph.content, params, fingerprint_paths(self._scratch.folder, graph.inputs(stages))])

    def _reproduce_earlier(self, content: Content) -> None:
        if (wanted := self._fingerprint(content, self._graph.earlier)) != self._ready:
            self._ready = None
            self._scratch.reproduce(self._graph.earlier)
            self._ready = wanted

    def _step(self, module: str, *arguments: str | Path) -> None:
        command = [sys.executable, "-P", "-m", "polyevent.experiments", module, *map(str, arguments)]
        execute(command, module, self._scratch.folder)

    def finish(self) -> str:
        """Write the tables, remove the scratch workspace, and give the results as Markdown."""
        if waiting := [name for name, seed in self.runs if not self._results[name][seed]]:
            raise PolyeventError(f"experiment {self.name}: {waiting[0]!r} has not run. Run each of `runs` first.")
        outcomes = {name: Outcome(variant, self._results[name]) for name, variant in self._variants.items()}
        declaration = self._declaration
        split = f"{declaration.folds} folds" if declaration.folds else self._split
        table = tabulate(self.name, declaration, split, outcomes)
        if declaration.cases:
            first, second = (outcomes[name] for name in declaration.cases.between)
            cases = sample_cases(self.name, first, second, declaration.cases.sample)
            write_table(cases, cases_path(layout.EXPERIMENTS, self.name))
        else:
            cases_path(layout.EXPERIMENTS, self.name).unlink(missing_ok=True)
        write_table(table, results_path(layout.EXPERIMENTS, self.name))
        shutil.rmtree(SCRATCH / self.name)
        results.prune({fold.folder for seeds in self._results.values() for folds in seeds.values() for fold in folds})
        self._rows = table.to_pylist()
        return describe(self._rows)

    def ranking(self) -> list[Variant]:
        """The finished variants, from the best mean F1 to the worst."""
        scores: dict[str, list[float]] = {}
        for row in self._rows:
            if row["measure"] == F1 and row["type"] is None:
                scores.setdefault(row["variant"], []).append(row["mean"])
        return sorted(self._variants.values(), key=lambda variant: -fmean(scores[variant.name]))
