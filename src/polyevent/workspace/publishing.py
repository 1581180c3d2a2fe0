"""Publishing a run's models, if they score well enough."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from polyevent.detectors.card import CARD
from polyevent.errors import PolyeventError
from polyevent.io.files import read_json
from polyevent.methods import METHODS
from polyevent.params import PARAMS, Params, as_list, lowered, validated
from polyevent.runner.dvc_commands import stale_stages
from polyevent.runner.output import log_line
from polyevent.scoring.settings import ScoreSettings
from polyevent.stages.harness import layout
from polyevent.stages.harness.layout import MODELS
from polyevent.workspace.artifacts import table
from polyevent.workspace.overrides import params_with_overrides
from polyevent.workspace.running import current_run
from polyevent.workspace.versions import CURRENT, add_version

DEV, HELDOUT = MEASURES = ("dev", "heldout")
INSTEAD = "or set measure to heldout, which judges by the source language alone"
ON_TEST = f"score.split is test, and test data must not choose a model. Set it to dev, {INSTEAD}."


class Verdict(NamedTuple):
    model: str
    language: str
    f1: float
    min_f1: float


class Publication:
    """Checks its arguments at once, so that a mistake does not wait for the training to end."""

    def __init__(
        self,
        folder: str | None,
        min_f1: float | Mapping[str, float] | None,
        measure: str | None,
        models: Sequence[str] | str,
        settings: Sequence[str] | str,
    ) -> None:
        if not folder:
            raise PolyeventError("min_f1, measure and models are for publishing. Name a folder in publish_to.")
        if "://" in folder:
            raise PolyeventError(f"publish_to is {folder!r}, which cannot be changed in one step. Name a local folder.")
        self._folder = Path(folder).expanduser().resolve()
        if any(path.is_file() for path in (self._folder, *self._folder.parents)):
            raise PolyeventError(f"publish_to is {folder!r}, where there is a file. Name a folder.")
        self._inside, self._settings = Path(os.path.relpath(self._folder)), as_list(settings)
        params = validated(Params, params_with_overrides(settings))
        self._measure = (measure or DEV).strip().lower()
        if self._measure not in MEASURES:
            raise PolyeventError(f"measure is {measure!r}. Give {' or '.join(MEASURES)}.")
        if self._measure == DEV and params.section("score", ScoreSettings).split != DEV:
            raise PolyeventError(f"{PARAMS}: {ON_TEST}")
        self._thresholds = _thresholds(min_f1, params.scored_languages if self._measure == DEV else [params.source])
        made = METHODS[params.method].models
        self._models = sorted({name.strip().lower() for name in as_list(models)} or made)
        if unknown := [name for name in self._models if name not in made]:
            raise PolyeventError(f"models names {unknown[0]!r}. Choose from: {', '.join(made)}.")

    def publish(self) -> str:
        """Give what was done, as Markdown. If the models fall short, raise, and leave the folder as it is."""
        with current_run() as run:
            for name, stage in run.stages.items():
                if any(map(self._inside.is_relative_to, stage.outputs)):
                    raise PolyeventError(f"{self._inside}: stage {name} would delete it. Publish elsewhere.")

            def check_scored() -> None:
                if stale_stages("score"):
                    raise PolyeventError("not published: the models or params changed after scoring. Run again.")

            verdicts = [verdict._asdict() for verdict in self._judge()]
            about = {"measure": self._measure, "scores": verdicts, "overrides": self._settings}
            version, new = add_version(self._folder, {name: MODELS[name] for name in self._models}, about, check_scored)
        log_line(
            f"{self._folder / CURRENT} is {version.name}, {'which is new' if new else 'which holds the same models'}."
        )
        head = {"current": str(version), "version": "new" if new else "unchanged", "measure": self._measure}
        return f"{table([head])}\n\n{table(verdicts)}"

    def _judge(self) -> list[Verdict]:
        if self._measure == DEV and read_json(layout.REPORTS / "summary.json")["split"] != DEV:
            raise PolyeventError(f"not published: {ON_TEST}")
        verdicts = [
            Verdict(model, lang, self._f1(model, lang), min_score)
            for model in self._models
            for lang, min_score in self._thresholds.items()
        ]
        if short := [verdict for verdict in verdicts if not verdict.f1 >= verdict.min_f1]:
            found = (f"the {model} model has {f1:.2f} in {lang}, not {min_f1:g}" for model, lang, f1, min_f1 in short)
            raise PolyeventError(f"not published, since {self._measure} F1 is under min_f1: {'; '.join(found)}.")
        return verdicts

    def _f1(self, model: str, lang: str) -> float:
        if self._measure == HELDOUT:
            return float(read_json(MODELS[model] / CARD)["training"]["heldout_f1"])
        scores = read_json(layout.REPORTS / "scores.json").get(model, {})
        if lang not in scores:
            raise PolyeventError(
                f"not published: {lang} has no dev labels, so its F1 is not known. Name some in "
                f"ingest.corpora.{lang}.dev, give min_f1 for the other languages by name, {INSTEAD}."
            )
        return float(scores[lang]["f1"])


def _thresholds(min_f1: object, languages: list[str]) -> dict[str, float]:
    """The F1 that each judged language must reach."""
    if min_f1 is None or min_f1 == {}:
        raise PolyeventError("publishing needs min_f1: the F1, from 0 to 100, that the models must reach.")
    named: Mapping[str, Any] = min_f1 if isinstance(min_f1, Mapping) else {"default": min_f1}
    given = {lowered(key): min_score for key, min_score in named.items()}
    for key, min_score in given.items():
        if key not in (*languages, "default"):
            raise PolyeventError(f"min_f1 names {key!r}. Choose from: {', '.join(languages)}, default.")
        if type(min_score) not in (int, float) or not 0 <= min_score <= 100 or 0 < min_score <= 1:
            raise PolyeventError(f"min_f1 is {min_score!r:.60}. Give an F1 from 0 to 100, such as 55, and not 0.55.")
    return {lang: min_score for lang in languages if (min_score := given.get(lang, given.get("default"))) is not None}
