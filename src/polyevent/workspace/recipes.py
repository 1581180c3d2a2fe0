"""A recipe is a list of changes to the sample's `params.yaml`, in the form that `--set` takes."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.representer import SafeRepresenter

from polyevent.errors import PolyeventError
from polyevent.methods import find_method
from polyevent.params import PARAMS, Params, assign, parse_setting, parse_yaml, validated
from polyevent.stages.harness.params_check import check_params

RECIPES = Path(__file__).with_name("recipes.yaml")
SECTION = re.compile(r"^(#.*\n)*\w+:( +#.*)?\n ", re.MULTILINE)  # with the comments above it


def params_text(base: str, recipe: str, settings: Sequence[str]) -> str:
    """`base` with a recipe's changes and then each KEY=VALUE, checked, and with its comments kept.

    If the method has a params template, that takes the place of `base`.
    """
    recipes = parse_yaml(RECIPES.read_text(encoding="utf-8"), RECIPES, keep_comments=True)
    if recipe not in recipes:
        raise PolyeventError(f"--recipe is {recipe!r}. Choose from {', '.join(recipes)}.")
    changes = [*recipes[recipe].items(), *(parse_setting(text, keep_comments=True) for text in settings)]
    if (method := find_method(dict(changes).get("method"))) and method.params_template:
        base = RECIPES.with_name(method.params_template).read_text(encoding="utf-8")
    # A key added to a section would come after its closing blank line, so those are taken out and put back.
    content = parse_yaml(base.replace("\n\n", "\n"), PARAMS, keep_comments=True)
    for key, value in changes:
        assign(content, key, value)
    if recipe == "custom":
        _fit_corpora(content)
    writer, stream = YAML(), io.StringIO()
    writer.width = 120
    writer.representer.add_representer(type(None), SafeRepresenter.represent_none)  # `null`, not a blank
    writer.dump(content, stream)
    text = SECTION.sub(r"\n\g<0>", stream.getvalue())
    check_params(validated(Params, parse_yaml(text, PARAMS)))
    return text


def _fit_corpora(content: dict[str, Any]) -> None:
    """The `custom` recipe's folders are for English and Spanish. Those of a language that is not used give way."""
    params = validated(Params, content)
    if not isinstance(corpora := params.ingest.get("corpora"), dict):
        return
    if "es" not in params.languages and corpora.get("es") == {"unlabelled": "data/raw/es"}:
        del corpora["es"]
    if "en" not in params.languages and corpora.get("en") == {"train": "data/raw/en"}:
        del corpora["en"]
        corpora.setdefault(params.source, {"train": f"data/raw/{params.source}"})
