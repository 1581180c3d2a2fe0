"""`params.yaml`: the keys that all stages share, and checked access to each stage's own section."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from ruamel.yaml import YAML

from polyevent.errors import PolyeventError
from polyevent.io.files import open_text
from polyevent.languages import language_code, normalise_language
from polyevent.methods import METHODS

PARAMS = Path("params.yaml")
MAX_CHARACTERS = 1_000_000
MAX_VALUES = 100_000

T = TypeVar("T")
S = TypeVar("S", bound=BaseModel)


def _language(name: str) -> str:
    if code := normalise_language(name):
        return code
    raise ValueError("write a language code, such as en, es or zh")


def _language_code(name: str) -> str:
    if code := language_code(name):
        return code
    raise ValueError("write a language code, such as en, es or zh")


def _method(name: str) -> str:
    if name not in METHODS:
        raise ValueError(f"it should be one of {', '.join(METHODS)}")
    return name


def _device(name: str) -> str | None:
    if not re.fullmatch(r"auto|cpu|(cuda|mps|xpu)(:\d+)?", name):
        raise ValueError("write cpu, cuda or a GPU such as cuda:1, or null to use a GPU when there is one")
    return None if name == "auto" else name


def as_list(value: Any) -> Any:
    """Let one value stand for a list of one."""
    return list(value) if isinstance(value, list | tuple) else [value]


def lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Language = Annotated[str, AfterValidator(_language)]
LanguageCode = Annotated[str, AfterValidator(_language_code)]  # as a model stored it
Listed = BeforeValidator(as_list)
AnyCase = BeforeValidator(lowered)
LanguageOrDefault = Annotated[Literal["default"] | Language, AnyCase]


class Settings(BaseModel):
    """A section of `params.yaml`. A misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def for_language(choices: Mapping[str, T], lang: str, key: str) -> T:
    """The entry for `lang` in a per-language setting, or else its `default`."""
    for name in (lang, "default"):
        if name in choices:
            return choices[name]
    raise PolyeventError(f"{PARAMS}: {key} has no entry for {lang}. Add {key}.{lang} or {key}.default.")


class Params(Settings):
    source: Language
    targets: Annotated[list[Language], Listed] = []
    method: Annotated[str, AnyCase, AfterValidator(_method)]
    parser: Annotated[
        dict[LanguageOrDefault, str], BeforeValidator(lambda v: v if isinstance(v, dict) else {"default": v})
    ]
    seed: Annotated[int, Field(ge=0, lt=2**32)]
    device: Annotated[str, AnyCase, AfterValidator(_device)] | None = None  # for torch and Stanza; None is automatic
    # Each stage checks its own section, so that a change to one stage's settings class leaves the others fresh.
    ingest: dict[str, Any] = {}
    expand: dict[str, Any] = {}
    embed: dict[str, Any] = {}
    align: dict[str, Any] = {}
    index: dict[str, Any] = {}
    translate: dict[str, Any] = {}
    train: dict[str, Any] = {}
    distil: dict[str, Any] = {}
    lexicon: dict[str, Any] = {}
    features: dict[str, Any] = {}
    maxent: dict[str, Any] = {}
    score: dict[str, Any] = {}
    experiments: dict[str, Any] = {}
    cluster: dict[str, Any] = {}  # no stage lists it, since it changes where work is done and not its result

    @model_validator(mode="after")
    def _languages_differ(self) -> Self:
        if len(set(self.languages)) < len(self.languages):
            raise ValueError(f"source and targets repeat a language ({', '.join(self.languages)}). Name each once")
        return self

    @model_validator(mode="after")
    def _keys_suit_method(self) -> Self:
        if stray := [key for key in self._unused if getattr(self, key)]:
            raise ValueError(f"{stray[0]} does not go with `method: {self.method}`. Remove it")
        if self.uses("targets") and not self.targets:
            raise ValueError(f"targets is [] or missing, and `method: {self.method}` needs a language. Add one")
        return self

    @property
    def _unused(self) -> list[str]:
        return [key for method in METHODS.values() for key in method.sections if not self.uses(key)]

    def uses(self, section: str) -> bool:
        """Whether the method has this section, of those that only some methods have."""
        return section in METHODS[self.method].sections

    @property
    def languages(self) -> list[str]:
        return [self.source, *self.targets]

    @property
    def scored_languages(self) -> list[str]:
        return self.targets or [self.source]

    def parser_for(self, lang: str) -> str:
        return for_language(self.parser, lang, "parser")

    def section(self, name: str, model: type[S]) -> S:
        """One that the method does not use is empty, even if it has keys that are otherwise required."""
        return model.model_construct() if name in self._unused else validated(model, getattr(self, name), name)


def validated(model: type[S], content: Any, *prefix: str) -> S:
    try:
        return model.model_validate(content)
    except ValidationError as failure:
        # A misspelt key also leaves the right one missing: the misspelling says more.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
        key = ".".join(str(part) for part in (*prefix, *error["loc"]) if "[" not in str(part))
        if error["type"] == "extra_forbidden":
            close = difflib.get_close_matches(str(error["loc"][-1]).lower(), _all_keys(model), n=1)
            problem = f"{key} is not a setting. " + (f"Did you mean {close[0]}?" if close else "Remove it.")
        elif error["type"] == "missing":
            problem = f"{key} is missing. Add it."
        else:
            message = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            problem = f"{key} is {error['input']!r:.80}: {message}." if key else f"{message}."
        raise PolyeventError(f"{PARAMS}: {problem}") from failure


def _all_keys(model: type[BaseModel]) -> list[str]:
    schema = model.model_json_schema()
    return [key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", {})]


def parse_yaml(text: str, name: object, keep_comments: bool = False) -> Any:
    """Parse YAML 1.2, as DVC does: `no` is Norwegian, not false."""
    if len(text) > MAX_CHARACTERS:
        raise PolyeventError(f"{name}: over {MAX_CHARACTERS:,} characters. Keep data in files of its own.")
    try:
        content = YAML(typ="rt" if keep_comments else "safe", pure=True).load(text)
    except Exception as error:  # for a bad tag, date or version, ruamel raises whatever it meets
        mark = getattr(error, "problem_mark", None)
        place = f"{name}:{mark.line + 1}" if mark else name
        raise PolyeventError(f"{place}: not YAML ({getattr(error, 'problem', error)}). Mend that line.") from error
    waiting = [content]
    for _ in range(MAX_VALUES):
        if not waiting:
            return content
        if isinstance(value := waiting.pop(), dict | list):
            waiting += value.values() if isinstance(value, dict) else value
        if len(waiting) > MAX_VALUES:
            break
    raise PolyeventError(f"{name}: over {MAX_VALUES:,} values, with its aliases written out. Use fewer.")


def read_params(path: Path = PARAMS) -> dict[str, Any]:
    """Unchecked."""
    if not path.exists():
        raise PolyeventError(f"{path}: not found. Run this in a workspace, or make one with `polyevent init DIR`.")
    return read_mapping(path, "`polyevent init` writes an example.")


def read_mapping(path: Path, remedy: str) -> dict[str, Any]:
    with open_text(path) as stream:
        content = parse_yaml(stream.read(MAX_CHARACTERS + 1), path)
    if not isinstance(content, dict):
        raise PolyeventError(f"{path}: holds {content!r:.60}, not `key: value` lines. {remedy}")
    return content


def load_params(path: Path = PARAMS) -> Params:
    return validated(Params, read_params(path))


def parse_setting(text: str, keep_comments: bool = False) -> tuple[str, Any]:
    """The key and value of `--set KEY=VALUE`."""
    key, equals, value = text.partition("=")
    if not (equals and key.strip()):
        raise PolyeventError(f"--set {text!r} is not KEY=VALUE. Write it as in --set 'targets=[es,tr]'.")
    return key.strip(), parse_yaml(value, f"--set {key}", keep_comments)


def assign(content: dict[str, Any], key: str, value: Any) -> None:
    """Set a dotted key, making any sections that lead to it."""
    *parents, last = key.split(".")
    for name in parents:
        if content.get(name) is None:
            content[name] = {}
        elif name == "parser" and isinstance(content[name], str):
            content[name] = {"default": content[name]}
        elif not isinstance(content[name], dict):
            raise PolyeventError(
                f"--set {key}: {name} holds {content[name]!r:.60}, which has no keys. Set {name} itself."
            )
        content = content[name]
    content[last] = value
