"""The `translate` section of `params.yaml`: where each language's sentence translations come from."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from polyevent.corpora.ingest.settings import Blank, Text
from polyevent.params import AnyCase, Language, Settings

KEYS_OF_KIND = {"apertium": [], "model": ["name", "prefix"], "file": ["path", "missing"]}  # the first is required


class SentenceSource(Settings):
    kind: Annotated[Literal["apertium", "model", "file"], AnyCase, Field(alias="from")]
    name: Text | None = None
    prefix: str | None = None
    path: Text | None = None
    missing: Annotated[Literal["error", "dictionary"], AnyCase] = "error"

    @model_validator(mode="after")
    def _keys_suit_kind(self) -> Self:
        keys = KEYS_OF_KIND[self.kind]
        if stray := self.model_fields_set - {"kind", *keys}:
            raise ValueError(f"{min(stray)} does not go with `from: {self.kind}`. Remove it")
        if keys and not getattr(self, keys[0]):
            raise ValueError(f"`from: {self.kind}` needs a {keys[0]}")
        return self


def _one_or_several(value: object) -> object:
    """A lone code is a list of one. Otherwise `no`, which is Norwegian, would be read as false."""
    if not isinstance(value, str):
        return value
    return word if (word := value.strip().lower()) in ("all", "true", "false") else [value]


class TranslateSettings(Settings):
    sentences: Annotated[dict[Language, SentenceSource], Blank] = Field(default_factory=dict)
    targets_per_document: Annotated[int, Field(ge=1)] = 8  # more targets take the documents in turn
    context_bonus: Annotated[float, Field(ge=0)] = 0.0  # for a candidate that suits the word's state in its sentence
    # Whether a target that the encoder hardly knows is also read through its dictionary; or the further languages too.
    glossaries: Annotated[bool | Literal["all"] | list[Language], BeforeValidator(_one_or_several)] = True

    def local_inputs(self) -> list[Path]:
        """The files of translations, and the models that are folders."""
        files = [Path(source.path).expanduser() for source in self.sentences.values() if source.path]
        models = [Path(source.name).expanduser() for source in self.sentences.values() if source.name]
        return [*files, *filter(Path.is_dir, models)]
