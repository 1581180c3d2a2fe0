"""What each stage reads that `dvc.yaml` cannot list: the files that `params.yaml` names, and optional settings.

These are apart from the stages' modules, which take seconds to import, because every `dvc repro` needs them.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from polyevent.corpora.ingest.settings import IngestSettings, local_inputs
from polyevent.detectors.fast.settings import DistilSettings
from polyevent.detectors.loading import STORAGE
from polyevent.detectors.maxent.features import CANGJIE, tables_of
from polyevent.detectors.maxent.resources import english
from polyevent.detectors.maxent.resources.databases import UNIHAN, WORDNET
from polyevent.detectors.maxent.settings import FeatureSettings, LexiconSettings, MaxentSettings, local_model
from polyevent.detectors.neural.settings import EncoderSettings, TrainSettings
from polyevent.detectors.thresholds import without_thresholds
from polyevent.expansion.settings import ExpandSettings, expands
from polyevent.io import downloads
from polyevent.io.bundled import NEWS
from polyevent.lexicon.settings import EmbedSettings, dictionary_files, vector_files
from polyevent.lexicon.translation.settings import TranslateSettings
from polyevent.methods import METHODS
from polyevent.params import Params
from polyevent.parsing import parser_files
from polyevent.stages.harness import layout
from polyevent.stages.harness.code_files import PACKAGE
from polyevent.stages.harness.start_model import inherited, start_of, train_settings


class Inputs(NamedTuple):
    paths: Sequence[Path] = ()  # files and folders
    settings: Any = None  # DVC refuses a listed param that params.yaml lacks, and cannot leave a threshold out
    modules: Sequence[str] = ()  # imported by name, so that the stage's own imports do not lead to them


def ingest(params: Params) -> Inputs:
    paths = [*local_inputs(params), *([NEWS] if expands(params) else [])]
    return Inputs(paths, {"expands": expands(params), "inherited": inherited(params)}, _corpus_readers())


def parse(params: Params) -> Inputs:
    return Inputs(_parsers(params))


def expand(params: Params) -> Inputs:
    settings, types = params.section("expand", ExpandSettings), params.ingest.get("types")
    # Keywords in a target language are looked up in its dictionaries.
    hints = {"types": types, "dictionaries": params.align["dictionaries"]} if types else {}
    paths = [*local_model(settings.encoder), *(dictionary_files(params) if types else [])]
    return Inputs(paths, settings.model_dump() | hints)


def embed(params: Params) -> Inputs:
    reads_text = any(source.text for source in params.section("embed", EmbedSettings).vectors.values())
    return Inputs([*vector_files(params), *dictionary_files(params)], modules=_corpus_readers() if reads_text else ())


def align(params: Params) -> Inputs:
    return Inputs(dictionary_files(params, with_test=True))


def index(params: Params) -> Inputs:
    return Inputs(dictionary_files(params))


def translate(params: Params) -> Inputs:
    encoder = _encoder_name(params)  # glossaries are weighted for it
    name = None if start_of(params) else encoder  # a start model's is known by its files, wherever they lie
    settings = {"translate": params.translate, "encoder": name, "dictionaries": params.align["dictionaries"]}
    paths = [*dictionary_files(params, with_glossaries=True), *local_model(encoder)]
    if not params.section("translate", TranslateSettings).sentences:
        return Inputs(paths, settings)
    return _translating(params, [*_parsers(params), *paths], settings | {"parser": params.parser})


def lexicon(params: Params) -> Inputs:
    settings = params.section("lexicon", LexiconSettings)
    legs = [leg for lang in settings.languages for leg in settings.legs(params.source, lang)]
    paths = [
        downloads.mirror_path(entry.name) if entry.published else entry.path for leg in legs for entry in leg.lists
    ]
    paths += [downloads.mirror_path(english.NOMLEX)] if "nomlex" in settings.resources else []
    paths += [english.brown_file()] if "brown" in settings.resources else []
    paths += WORDNET.files() if "wordnet" in settings.resources else []
    paths += UNIHAN.files() if any(CANGJIE in tables_of(lang) for lang in settings.languages) else []
    return Inputs([*filter(None, paths), *local_model(settings.encoder)])


def features(params: Params) -> Inputs:
    return _translating(params, local_model(params.section("features", FeatureSettings).entities), params.translate)


def train(params: Params) -> Inputs:
    if params.uses("maxent"):
        maxent = params.section("maxent", MaxentSettings)
        return Inputs(_parsers(params), without_thresholds(maxent.model_dump(mode="json")))
    settings = params.section("train", TrainSettings)
    paths = [*_parsers(params), *local_model(_encoder_name(params)), *filter(None, [settings.detector_file])]
    return Inputs([*paths, *_start_model(params)], without_thresholds(settings.model_dump(mode="json")))


def package(params: Params) -> Inputs:
    return Inputs(_start_model(params))


def distil(params: Params) -> Inputs:
    settings = params.section("distil", DistilSettings).model_dump(mode="json")
    return Inputs(settings=without_thresholds(settings))


def package_fast(params: Params) -> Inputs:
    return Inputs(settings={"threshold": params.section("distil", DistilSettings).threshold})


def score(params: Params) -> Inputs:
    storage = [STORAGE[params.method if model == "accurate" else model] for model in METHODS[params.method].models]
    inputs = _translating(params, [], params.translate) if params.uses("features") else Inputs()
    return inputs._replace(modules=[*inputs.modules, *storage])


def report(params: Params) -> Inputs:
    paths = [PACKAGE / "report" / "templates", *sorted(layout.EXPERIMENTS.glob("*.parquet"))]
    return Inputs([*paths, *(dictionary_files(params) if params.targets else [])])


INPUTS: dict[str, Callable[[Params], Inputs]] = {
    inputs.__name__: inputs
    for inputs in (
        *(ingest, parse, expand, embed, align, index, translate, lexicon, features),
        *(train, package, distil, package_fast, score, report),
    )
}


def _start_model(params: Params) -> list[Path]:
    return [start.folder] if (start := start_of(params)) else []


def _encoder_name(params: Params) -> str | None:
    method = train_settings(params).of(params.method)
    return method.name if isinstance(method, EncoderSettings) else None


def _parsers(params: Params) -> list[Path]:
    languages = params.section("ingest", IngestSettings).languages(params.source, params.targets)
    return [path for lang in languages for path in parser_files(params.parser_for(lang), lang)]


def _translating(params: Params, paths: Sequence[Path], settings: Any) -> Inputs:
    translation = params.section("translate", TranslateSettings)
    reads_files = any(source.path for source in translation.sentences.values())
    return Inputs([*translation.local_inputs(), *paths], settings, _corpus_readers() if reads_files else ())


def _corpus_readers() -> list[str]:
    paths = (path.relative_to(PACKAGE.parent).with_suffix("") for path in (PACKAGE / "corpora").rglob("*.py"))
    return [".".join(path.parts).removesuffix(".__init__") for path in paths]
