"""The `ingest` section of `params.yaml`."""

import math
import re
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, StringConstraints, model_validator

from polyevent.corpora.ingest import benchmarks
from polyevent.corpora.records import ReadOptions
from polyevent.corpora.schemas import FOUND, TypeMap, is_schema_file
from polyevent.errors import PolyeventError
from polyevent.io import downloads
from polyevent.params import PARAMS, AnyCase, Language, LanguageOrDefault, Listed, Params, Settings, as_list, lowered

# Shares are laid out in this order, so that moving the line between the others leaves the test set as it is.
ROLES = ("test", "dev", "unlabelled", "train")
REST = "rest"
ANY_LANGUAGE = "default"
MAX_KEYWORD, MAX_DESCRIPTION = 100, 500  # characters

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Names = Annotated[list[Text], BeforeValidator(lambda value: [] if value is None else as_list(value))]
Blank = BeforeValidator(lambda value: {} if value is None else value)


class TypeRules(Settings):
    map: Annotated[dict[Text, Text], Blank] = Field(default_factory=dict)
    drop: Names = Field(default_factory=list)
    drop_unknown: bool = False
    map_roles: Annotated[dict[Text, Text], Blank] = Field(default_factory=dict)  # of arguments
    drop_roles: Names = Field(default_factory=list)


class Input(TypeRules):
    """A file, folder or archive, or the name of a public file. A path may go on inside an archive."""

    path: Text
    format: Annotated[Text | None, AnyCase] = None
    options: Annotated[ReadOptions, Blank] = ReadOptions()
    terms: Text | None = None  # licence and credit, for the model's card
    covers: Annotated[list[Text], Listed, Field(min_length=1)] | None = None  # the types looked for, if not all
    exhaustive: bool = True  # False if many triggers were missed, so that a sentence with none teaches nothing
    weight: Annotated[float, Field(gt=0, le=100)] = 1.0  # how often a sentence is drawn, against one of weight 1
    heads_only: bool = False  # True if its arguments are marked by their head words, and not as whole phrases


def with_params_hints(message: str) -> str:
    """A reader's message, followed by how to write the command-line options that it names."""
    keys = {"from": "format: ...", "no-utf16": "options: {utf16: false}", "utf16": "options: {utf16: true}"}
    keys = {option.name.replace("_", "-"): f"options: {{{option.name}: ...}}" for option in fields(ReadOptions)} | keys
    keys["empty-is-negative"] = "options: {empty_is_negative: true}"
    named = [
        f"--{flag} is `{keys[flag]}`" for flag in dict.fromkeys(re.findall(r"--([\w-]+)", message)) if flag in keys
    ]
    return f"{message} In {PARAMS}, beside the input's `path:`, {' and '.join(named)}." if named else message


def _inputs(value: Any) -> list[Any]:
    entries = [] if value is None else as_list(value)
    return [entry if isinstance(entry, dict | Input) else {"path": entry} for entry in entries]


Inputs = Annotated[list[Input], BeforeValidator(_inputs)]


class Split(Settings):
    """Each role's share, or each role's file of ids, or a number of folds."""

    train: float | Text | None = None
    unlabelled: float | Text | None = None
    dev: float | Text | None = None
    test: float | Text | None = None
    folds: Annotated[int, Field(ge=3)] | None = None
    fold: Annotated[int, Field(ge=1)] = 1

    @property
    def shares(self) -> dict[str, float]:
        return {role: value for role in ROLES if isinstance(value := getattr(self, role), float)}

    @property
    def lists(self) -> dict[str, str]:
        return {role: value for role in ROLES if isinstance(value := getattr(self, role), str) and role != self.rest}

    @property
    def rest(self) -> str | None:
        return next((role for role in ROLES if lowered(getattr(self, role)) == REST), None)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        ways = [self.shares, self.lists or self.rest, self.folds]
        if sum(map(bool, ways)) != 1 or (self.rest and not self.lists):
            raise ValueError("give shares, or files of ids, or folds: one of the three")
        if REST in map(str.lower, self.lists.values()):
            raise ValueError(f"only one role can take the {REST}")
        if self.fold > (self.folds or 1):
            raise ValueError("fold should be from 1 to folds")
        total = sum(self.shares.values())
        if self.shares and (min(self.shares.values()) < 0 or not (math.isclose(total, 1) or math.isclose(total, 100))):
            raise ValueError("shares should be positive and add up to 1, or to 100")
        return self


class CorpusSettings(TypeRules):
    """One language's data."""

    train: Inputs = Field(default_factory=list)
    unlabelled: Inputs = Field(default_factory=list)
    dev: Inputs = Field(default_factory=list)
    test: Inputs = Field(default_factory=list)
    all: Inputs = Field(default_factory=list)
    split: Split | None = None
    scored: Annotated[list[Text], Listed, Field(min_length=1)] | None = None  # the types that the gold data covers
    note: Text | None = None  # shown beside the scores

    @model_validator(mode="after")
    def _split_has_a_corpus(self) -> Self:
        if bool(self.all) != bool(self.split):
            raise ValueError("`all` and `split` go together: give both or neither")
        return self


def _schema(value: Any) -> str | list[str]:
    names = as_list(value)
    if not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise ValueError("write a schema's name, a file, or a list of types")
    return value if isinstance(value, list) else str(value.strip())


def _label_count(value: Any) -> int | Literal["all"]:
    word = str(value).strip().lower()
    if word != "all" and not word.isdecimal():
        raise ValueError("write 0, a number of documents, or all")
    return "all" if word == "all" else int(word)


def _keyword(text: str) -> str:
    if not any(map(str.isalnum, text)) or len(text) > MAX_KEYWORD or "\n" in text:
        raise ValueError(f"write a word or a phrase, on one line of at most {MAX_KEYWORD} characters")
    return text


def _keyword_list(value: Any) -> Any:
    """One string may hold several, between commas."""
    return [part for part in re.split("[,，、،]", value) if part.strip()] if isinstance(value, str) else value or []


Keywords = Annotated[list[Annotated[Text, AfterValidator(_keyword)]], BeforeValidator(_keyword_list)]
ByLanguage = BeforeValidator(lambda value: value if isinstance(value, dict) else {ANY_LANGUAGE: value})


class TypeHints(Settings):
    """What the user says of a type, beside any examples of it."""

    keywords: Annotated[dict[LanguageOrDefault, Keywords], ByLanguage] = Field(default_factory=dict)
    description: Annotated[Text, Field(max_length=MAX_DESCRIPTION)] | None = None


class Inherited(NamedTuple):
    """From the model that training starts from."""

    types: tuple[str, ...] = ()  # those that are kept
    roles: tuple[str, ...] = ()


class IngestSettings(TypeRules):
    types: Annotated[dict[Text, Annotated[TypeHints, Blank]], Blank] = Field(default_factory=dict)
    event_schema: Annotated[str | list[str], PlainValidator(_schema)] = Field(FOUND, alias="schema")
    benchmark: Annotated[Literal["minion"] | None, AnyCase] = None
    corpora: Annotated[dict[Language, Annotated[CorpusSettings, Blank]], Blank] = Field(default_factory=dict)
    reviewed: Inputs = Field(default_factory=list)  # corrected passages in any language. Need not exist yet
    target_labels: Annotated[int | Literal["all"], PlainValidator(_label_count)] = 0
    labelled_languages: Annotated[list[Language], Listed] = Field(default_factory=list)  # learnt from, targets or not
    heldout: Annotated[float, Field(gt=0, lt=1)] = 0.1

    def languages(self, source: str, targets: Sequence[str]) -> list[str]:
        return list(dict.fromkeys([source, *targets, *self.labelled_languages]))

    def hints_for(self, types: Sequence[str]) -> dict[str, TypeHints]:
        """`types` in the settings, under the schema's spellings."""
        hints = {TypeMap(types).require(name, f"{PARAMS}: ingest.types"): each for name, each in self.types.items()}
        if len(hints) < len(self.types):
            raise PolyeventError(f"{PARAMS}: ingest.types has two names for one type: {', '.join(self.types)}. Merge.")
        return hints

    def corpus_for(self, lang: str, is_source: bool, needs_labels: bool = True) -> CorpusSettings:
        if lang not in self.corpora and self.benchmark:
            return CorpusSettings.model_validate(benchmarks.minion(lang, is_source))
        corpus = self.corpora.get(lang, CorpusSettings())
        if is_source and needs_labels and not (corpus.train or corpus.all or self.types):
            raise PolyeventError(
                f"{PARAMS}: the source, {lang}, has no labels to learn from. Name them in ingest.corpora.{lang}.train, "
                "or give each type keywords in ingest.types."
            )
        return corpus


def local_inputs(params: Params) -> list[Path]:
    """The files and folders on this machine that the stage reads, a mirror's among them. Nothing is downloaded."""
    settings = params.section("ingest", IngestSettings)
    names = [str(settings.event_schema)] if is_schema_file(settings.event_schema) else []
    reviewed = [entry.path for entry in settings.reviewed if Path(entry.path).expanduser().exists()]
    for lang in settings.languages(params.source, params.targets):
        corpus = settings.corpus_for(lang, lang == params.source, not (reviewed or params.train.get("start_from")))
        entries = [entry for role in ("all", *ROLES) for entry in getattr(corpus, role)]
        names += [entry.path for entry in entries]
        names += [str(entry.options.texts) for entry in entries if entry.options.texts]
        names += corpus.split.lists.values() if corpus.split else []
    names += reviewed
    return [path for path in dict.fromkeys(map(_on_disk, names)) if path]


def _on_disk(name: str) -> Path | None:
    if public := downloads.public_file(name):
        return downloads.mirror_path(public)
    path = Path(name).expanduser()
    return next((archive for archive in path.parents if archive.is_file()), path)
