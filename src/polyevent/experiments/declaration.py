"""An experiment's declaration, and where declarations are found."""

import difflib
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from polyevent.errors import PolyeventError
from polyevent.params import (
    PARAMS,
    AnyCase,
    Listed,
    Params,
    Settings,
    read_mapping,
    validated,
)

BUILT_IN = Path(__file__).with_name("declarations")
SUFFIXES = (".yaml", ".yml")
MAX_SEEDS = MAX_FOLDS = 100

Blank = BeforeValidator(lambda value: {} if value is None else value)
Changes = Annotated[dict[str, Any], Blank]


class DeclarationSettings(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Cumulative(DeclarationSettings):
    key: str
    order: str


class Entry(DeclarationSettings):
    """One variant, or a series of them."""

    changes: Changes = Field(default_factory=dict, alias="set")
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] | None = None
    cumulative: Cumulative | None = None
    baseline: str | None = None
    paper: float | dict[str, float] | None = None
    note: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _params_are_under_set(cls, content: Any) -> Any:
        if isinstance(content, dict) and (keys := [k for k in content if str(k).split(".")[0] in Params.model_fields]):
            raise ValueError(f"{keys[0]} is a param. Put it under `set` or `grid`")
        return content

    @model_validator(mode="after")
    def _one_series(self) -> Self:
        if self.grid is not None and (len(self.grid) != 1 or self.cumulative):
            raise ValueError("a grid has one param, and no `cumulative` beside it. Write a variant for each other one")
        if self.paper is not None and isinstance(self.paper, dict) != bool(self.grid or self.cumulative):
            raise ValueError("write paper as a number for one variant, and as {VALUE: F1} for a grid")
        return self


class Cases(DeclarationSettings):
    between: tuple[str, str]
    sample: Annotated[int, Field(ge=1)] = 20


class Declaration(DeclarationSettings):
    title: str | None = None
    changes: Changes = Field(default_factory=dict, alias="set")
    variants: Annotated[dict[str, Annotated[Entry, Blank]], Field(min_length=1)]
    baseline: str | None = None
    x_label: str | None = None
    seeds: Annotated[int, Field(ge=1, le=MAX_SEEDS)] = 3
    folds: Annotated[int, Field(ge=3, le=MAX_FOLDS)] | None = None
    split: Annotated[Literal["dev", "test"] | None, AnyCase] = None
    model: Annotated[Literal["accurate", "fast"], AnyCase] = "accurate"
    types: bool = False
    cases: Cases | None = None
    measures: Annotated[list[Annotated[Literal["pud", "alignment"], AnyCase]], Listed] = Field(default_factory=list)


def names(params: Params | None) -> list[str]:
    return sorted({*(path.stem for path in BUILT_IN.glob("*.yaml")), *(params.experiments if params else ())})


def find(wanted: str, params: Params | None) -> tuple[str, Declaration]:
    """The name and declaration of a YAML file, of one in `params.yaml`, or else of a built-in one."""
    if wanted.lower().endswith(SUFFIXES):
        return _name(Path(wanted).stem), _read(Path(wanted).expanduser())
    if params and wanted in params.experiments:
        return _name(wanted), validated(Declaration, params.experiments[wanted], "experiments", wanted)
    if wanted not in (known := names(params)):
        close = difflib.get_close_matches(wanted.lower(), known, n=1)
        remedy = f"Did you mean {close[0]}?" if close else f"Name a YAML file, or one of {', '.join(known)}."
        raise PolyeventError(f"there is no experiment {wanted!r:.80}. {remedy}")
    return wanted, _read(BUILT_IN / f"{wanted}.yaml")


def _name(name: str) -> str:
    if not re.fullmatch(r"\w[\w -]{0,63}", name):
        raise PolyeventError(f"{name!r:.80} cannot name an experiment's table. Use up to 64 letters, digits, - and _.")
    return name


def _read(path: Path) -> Declaration:
    content = read_mapping(path, "Declare `variants` in it.")
    try:
        return validated(Declaration, content)
    except PolyeventError as error:
        raise PolyeventError(f"{path}{str(error).removeprefix(str(PARAMS))}") from error
