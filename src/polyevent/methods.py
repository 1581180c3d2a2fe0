"""The registry of methods: all that the rest of the package needs to know of each."""

from typing import NamedTuple


class Method(NamedTuple):
    detector: str  # its package in `detectors`, whose `storage` module loads its models
    sections: tuple[str, ...]  # the keys of params.yaml that it uses, beside those that every method has
    stages: tuple[str, ...]  # in order, after `fingerprint`
    recipe: str  # one that makes a workspace with those stages
    train_module: str = "train"  # in `stages`. Every other stage's module has the stage's name
    pipeline_template: str | None = None  # in `workspace`. None is the sample's dvc.yaml
    params_template: str | None = None  # likewise, for params.yaml
    reads_any_language: bool = False  # whether its accurate model also tags languages that it did not learn
    needs_translations: bool = False  # into every target: it has nothing else to learn a language from

    @property
    def models(self) -> tuple[str, ...]:
        return ("accurate", "fast") if "distil" in self.stages else ("accurate",)


_TRANSFER = Method(
    detector="neural",
    sections=("targets", "expand", "embed", "align", "index", "train", "distil"),
    stages=(
        *("ingest", "parse", "expand", "embed", "align", "index", "translate"),
        *("train", "package", "distil", "package_fast", "score", "report"),
    ),
    recipe="minion-liu2019",
)

METHODS = {
    "liu2019": _TRANSFER._replace(needs_translations=True),
    "encoder": _TRANSFER._replace(reads_any_language=True),
    "wei2017": Method(
        detector="maxent",
        sections=("lexicon", "features", "maxent"),
        stages=("ingest", "parse", "lexicon", "features", "train", "package", "score", "report"),
        recipe="minion-english",
        train_module="train_maxent",
        pipeline_template="wei2017.dvc.yaml",
        params_template="wei2017.params.yaml",
    ),
}
ALL_STAGES = tuple(dict.fromkeys(stage for method in METHODS.values() for stage in method.stages))


def find_method(name: object) -> Method | None:
    """For a value that has not been checked yet."""
    return METHODS.get(str(name).strip().lower())
