"""The `expand` section of `params.yaml`."""

from typing import Annotated

from pydantic import Field

from polyevent.corpora.ingest.settings import ANY_LANGUAGE, IngestSettings
from polyevent.errors import PolyeventError
from polyevent.lexicon.settings import SMALL_ENCODER
from polyevent.params import PARAMS, Params, Settings


class ExpandSettings(Settings):
    words: Annotated[int, Field(ge=0)] = 100_000  # of unlabelled source text that are read, at most. 0 labels none
    encoder: str = SMALL_ENCODER  # compares words. The thresholds in `expanding` suit a sentence encoder


def expands(params: Params) -> bool:
    """Whether the run labels text, should its labels be few."""
    return params.uses("expand") and params.section("expand", ExpandSettings).words > 0


def check_hints(params: Params) -> None:
    types = params.section("ingest", IngestSettings).types
    if types and not expands(params):
        remedy = "Raise expand.words" if params.uses("expand") else "Use `method: encoder`"
        raise PolyeventError(f"{PARAMS}: nothing would learn from ingest.types. {remedy}, or remove ingest.types.")
    for name, hints in types.items():
        if strangers := set(hints.keywords) - {ANY_LANGUAGE, *params.languages}:
            raise PolyeventError(
                f"{PARAMS}: ingest.types.{name}.keywords has {min(strangers)}, which is neither the source nor a "
                "target. Add it to targets, or remove those keywords."
            )
