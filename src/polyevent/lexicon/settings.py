"""The `embed`, `align` and `index` sections of `params.yaml`."""

import itertools
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from polyevent.io import downloads
from polyevent.languages import CLOSE_RELATIVES, base_language, normalise_language
from polyevent.lexicon.dictionaries.merging import Leg, route
from polyevent.lexicon.dictionaries.published_lists import published_languages
from polyevent.lexicon.encoder_languages import SMALL_ENCODER
from polyevent.lexicon.translation.settings import TranslateSettings
from polyevent.methods import METHODS
from polyevent.params import AnyCase, LanguageOrDefault, Listed, Params, Settings, for_language

KEYS_OF_KIND = {
    "encoder": {"name", "layer_share"},
    "file": {"path"},
    "fasttext": set(),
    "skipgram": {"text", "dimensions", "epochs", "seed"},
}

WordLists = dict[Annotated[str, AnyCase], Annotated[list[str], Listed, Field(min_length=1)]]


class VectorSource(Settings):
    kind: Annotated[Literal["encoder", "file", "fasttext", "skipgram"], AnyCase, Field(alias="from")]
    name: str = SMALL_ENCODER
    layer_share: Annotated[float, Field(gt=0, le=1)] = 1.0  # of the encoder's layers, from the bottom
    path: str | None = None
    text: Annotated[list[str], Listed] = Field(default_factory=list)
    dimensions: Annotated[int, Field(ge=2, le=2048)] = 300
    epochs: Annotated[int, Field(ge=1)] = 10
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 1  # its own, so that a new training seed reuses the vectors

    @model_validator(mode="after")
    def _keys_suit_kind(self) -> Self:
        if stray := sorted(self.model_fields_set - {"kind"} - KEYS_OF_KIND[self.kind]):
            raise ValueError(f"{stray[0]} does not go with `from: {self.kind}`. Remove it")
        if self.kind == "file" and not self.path:
            raise ValueError("`from: file` needs a path")
        return self


class EmbedSettings(Settings):
    vectors: dict[LanguageOrDefault, VectorSource]
    max_words: Annotated[int, Field(ge=1)] = 200_000
    frequent_words: Annotated[int, Field(ge=0)] = 10_000

    def source_for(self, lang: str) -> VectorSource:
        return for_language(self.vectors, lang, "embed.vectors")


class AlignSettings(Settings):
    dictionaries: dict[Annotated[str, AnyCase], Annotated[list[str], Listed]]
    test: WordLists | None = None
    neighbours: Annotated[int, Field(ge=1, le=1000)] = 10
    search_words: Annotated[int, Field(ge=1)] | None = None  # only so many of the most frequent can be neighbours
    identity_pull: Annotated[float, Field(ge=0)] = 5.0
    seed_pairs: Annotated[int, Field(ge=1)] | None = None  # at most this many, of the most frequent words

    def legs(self, source: str, target: str) -> list[Leg]:
        return route(self.dictionaries, source, target, "align.dictionaries", optional=True)

    def test_legs(self, source: str, target: str) -> list[Leg]:
        return route(self.test, source, target, "align.test") if self.test else []


class IndexSettings(Settings):
    candidates: Annotated[int, Field(ge=1, le=50)] = 3
    dictionary_bonus: Annotated[float, Field(ge=0)] = 0.3
    inflection_bonus: Annotated[float, Field(ge=0)] = 0.0
    frequency_bonus: Annotated[float, Field(ge=0)] = 0.0
    attested_bonus: Annotated[float, Field(ge=0)] = 0.05


def glossary_languages(params: Params) -> tuple[list[str], list[str]]:
    """The languages that may get a glossary: those that `params.yaml` names, and the others that `all` stands for."""
    wanted = params.section("translate", TranslateSettings).glossaries
    if wanted is False or not METHODS[params.method].reads_any_language:
        return [], []
    further, published = wanted if isinstance(wanted, list) else [], []
    if wanted == "all":
        pairs = [pair for pair, lists in params.section("align", AlignSettings).dictionaries.items() if lists]
        ends = (pair.removeprefix(f"{params.source}-").removesuffix(f"-{params.source}") for pair in pairs)
        further = [lang for lang in ends if lang not in pairs]
        codes = (*published_languages(), *itertools.chain(*CLOSE_RELATIVES))
        published = [normalise_language(code) or code for code in codes]
    named = [lang for lang in dict.fromkeys([*params.targets, *further]) if lang != params.source]
    return named, [lang for lang in dict.fromkeys(published) if lang not in (params.source, *named)]


def dictionary_files(params: Params, with_test: bool = False, with_glossaries: bool = False) -> list[Path]:
    """The word lists on this machine that the settings name, a mirror's among them."""
    settings = params.section("align", AlignSettings)
    routes = [settings.legs, settings.test_legs] if with_test else [settings.legs]
    languages = dict.fromkeys(itertools.chain(params.targets, *glossary_languages(params) if with_glossaries else ()))
    lists = [entry for legs in routes for lang in languages for leg in legs(params.source, lang) for entry in leg.lists]
    paths = (downloads.mirror_path(entry.name) if entry.published else entry.path for entry in lists)
    return [path for path in paths if path]


def vector_files(params: Params) -> list[Path]:
    """The vectors, encoders and texts on this machine that the settings name."""
    paths: list[Path | None] = []
    for lang in params.languages:
        source = params.section("embed", EmbedSettings).source_for(lang)
        paths += [Path(name).expanduser() for name in (source.path, *source.text) if name]
        if source.kind == "encoder" and Path(source.name).expanduser().is_dir():
            paths.append(Path(source.name).expanduser())
        if source.kind == "fasttext":
            paths.append(downloads.mirror_path(fasttext_name(lang)))
    return [path for path in dict.fromkeys(paths) if path]


def fasttext_name(lang: str) -> str:
    """Where a mirror keeps a language's published vectors."""
    return f"vectors/wiki.{base_language(lang)}.vec"
