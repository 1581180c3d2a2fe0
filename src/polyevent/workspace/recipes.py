"""A recipe is a list of changes to the sample's `params.yaml`, in the form that `--set` takes."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.representer import SafeRepresenter

from polyevent.errors import PolyeventError
from polyevent.params import PARAMS, Params, lowered, parse_yaml, validated
from polyevent.stages.checking import check_params

RECIPES = Path(__file__).with_name("recipes.yaml")
MAXENT_PARAMS = Path(__file__).with_name("wei2017.params.yaml")
SECTION = re.compile(r"^(#.*\n)*\w+:( +#.*)?\n ", re.MULTILINE)  # with the comments above it


def params_text(base: str, recipe: str, settings: Sequence[str]) -> str:
    """`base` with a recipe's changes and then each KEY=VALUE, checked, and with its comments kept.

    `wei2017` has other keys, so its own file takes the place of `base`.
    """
    recipes = parse_yaml(RECIPES.read_text(encoding="utf-8"), RECIPES, keep_comments=True)
    if recipe not in recipes:
        raise PolyeventError(f"--recipe is {recipe!r}. Choose from {', '.join(recipes)}.")
    changes = [*recipes[recipe].items(), *map(parse_setting, settings)]
    if lowered(dict(changes).get("method")) == "wei2017":
        base = MAXENT_PARAMS.read_text(encoding="utf-8")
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


def parse_setting(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not (equals and key.strip()):
        raise PolyeventError(f"--set {text!r} is not KEY=VALUE. Write it as in --set 'targets=[es,tr]'.")
    return key.strip(), parse_yaml(value, f"--set {key}", keep_comments=True)


def assign(content: dict[str, Any], key: str, value: Any) -> None:
    *parents, last = key.split(".")
    for name in parents:
        if content.get(name) is None:
            content[name] = {}
        elif name == "parser" and isinstance(content[name], str):
            content[name] = {"default": content[name]}
        elif not isinstance(content[name], dict):
            raise PolyeventError(
                f"--set {key}: {name} holds {content[name]!r:.60}, which has no keys. Set {name} whole."
            )
        content = content[name]
    content[last] = value
