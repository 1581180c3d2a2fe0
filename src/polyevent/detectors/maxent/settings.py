"""The `lexicon`, `features` and `maxent` sections of `params.yaml`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from polyevent.corpora.ingest.settings import Text
from polyevent.errors import PolyeventError
from polyevent.languages import base_language
from polyevent.lexicon.dictionaries.merging import Leg, route
from polyevent.lexicon.settings import SMALL_ENCODER, WordLists
from polyevent.lexicon.translation.settings import TranslateSettings
from polyevent.params import PARAMS, AnyCase, Language, Listed, Params, Settings, lowered

DEFAULT_THRESHOLD = 0.2


def _or_none(value: Any) -> Any:
    return None if lowered(value) == "none" else value


def _or_all(value: Any) -> Any:
    return None if lowered(value) == "all" else value


Distinct = AfterValidator(lambda values: list(dict.fromkeys(values)))
Resource = Annotated[Literal["nomlex", "brown", "wordnet"], AnyCase]
Group = Annotated[Literal["base", "lex", "trans"], AnyCase]
Languages = Annotated[list[Language], Listed, Distinct]
ModelName = Annotated[Text | None, BeforeValidator(_or_none)]


class LexiconSettings(Settings):
    resources: Annotated[list[Resource], Listed, Distinct] = ["nomlex", "brown", "wordnet"]  # noqa: RUF012
    languages: Languages = ["zh-hans", "zh-hant", "ja", "ko"]  # noqa: RUF012
    dictionaries: WordLists = {"default": ["muse", "wiktionary"]}  # noqa: RUF012
    encoder: ModelName = SMALL_ENCODER  # its vectors help to rank a word's translations

    def legs(self, source: str, lang: str) -> list[Leg]:
        return route(self.dictionaries, source, lang, "lexicon.dictionaries")


class FeatureSettings(Settings):
    entities: ModelName = "dslim/bert-base-NER"


class MaxentSettings(Settings):
    groups: Annotated[list[Group], Listed, Distinct, Field(min_length=1)] = ["base", "lex", "trans"]  # noqa: RUF012
    languages: Annotated[Languages | None, BeforeValidator(_or_all)] = None
    variance: Annotated[float, Field(gt=0, le=1e6)] = 1.0  # of the Gaussian prior on the weights
    threshold: Annotated[float, Field(gt=0, lt=1)] = DEFAULT_THRESHOLD  # on the probability of any event
    label_share: Annotated[float, Field(gt=0, le=1)] = 1.0  # of the training documents, drawn by the seed

    def languages_among(self, extracted: list[str]) -> list[str]:
        """Those whose features are learnt."""
        chosen = extracted if self.languages is None else self.languages
        return [lang for lang in extracted if lang in chosen and "trans" in self.groups]


def local_model(name: str | None) -> list[Path]:
    return [folder] if name and (folder := Path(name).expanduser()).is_dir() else []


def check_agreement(params: Params) -> None:
    """A feature that is asked for must have something behind it."""
    lexicon, maxent = params.section("lexicon", LexiconSettings), params.section("maxent", MaxentSettings)
    named = {
        "maxent.languages": maxent.languages or [],
        "translate.sentences": params.section("translate", TranslateSettings).sentences,
    }
    for key, languages in named.items():
        if stray := [lang for lang in languages if lang not in lexicon.languages]:
            raise PolyeventError(f"{PARAMS}: {key} names {stray[0]}, which lexicon.languages lacks. Add it there.")
    if params.source in lexicon.languages:
        raise PolyeventError(f"{PARAMS}: lexicon.languages names the source, {params.source}. Remove it there.")
    if lexicon.resources and base_language(params.source) != "en":
        raise PolyeventError(
            f"{PARAMS}: lexicon.resources are English, and the source is {params.source}. "
            "Set lexicon.resources to [], and remove lex from maxent.groups."
        )
    if "lex" in maxent.groups and not lexicon.resources:
        raise PolyeventError(f"{PARAMS}: maxent.groups has lex, but lexicon.resources is empty. Change one of them.")
    if "trans" in maxent.groups and not maxent.languages_among(lexicon.languages):
        raise PolyeventError(f"{PARAMS}: maxent.groups has trans, but no language is named for it. Remove trans.")
