"""From a declaration to each variant's complete `params.yaml`."""

import copy
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from polyevent.errors import PolyeventError
from polyevent.experiments.declaration import Declaration, Entry
from polyevent.params import PARAMS, Params, assign, parse_setting, validated
from polyevent.stages.harness.params_check import SECTIONS, check_params

log = logging.getLogger(__name__)

SOURCE, TARGET = "$source", "$target"
MAX_VARIANTS = 1000

Content = dict[str, Any]  # what a `params.yaml` holds
Ranking = Mapping[str, Sequence["Variant"]]  # by experiment, its variants from best to worst


@dataclass(frozen=True)
class Variant:
    name: str
    group: str  # its entry in the declaration
    point: str | None  # its value in a grid
    x: float | None
    x_label: str | None
    changes: Content  # without those that all variants share
    content: Content
    baseline: str | None
    paper: float | None
    note: str | None

    @property
    def params(self) -> Params:
        return validated(Params, self.content)


def normalised(content: Content) -> Content:
    """The params, checked and with their defaults written out, so that two spellings of one setting are equal."""
    params = validated(Params, content)
    check_params(params)
    return params.model_dump(exclude={"experiments"}) | {
        name: params.section(name, model).model_dump(mode="json", by_alias=True, warnings=False)
        for name, model in SECTIONS.items()
        if content.get(name)
    }


def expand(declaration: Declaration, base: Content, settings: Sequence[str], ranking: Ranking) -> list[Variant]:
    given = dict(map(parse_setting, settings))
    base = {key: value for key, value in base.items() if key != "experiments"}
    languages = {key: value for key, value in (declaration.changes | given).items() if key in ("source", "targets")}
    params = validated(Params, base | _with_languages(languages, validated(Params, base), None))
    shared = _changed(_changed(base, _with_languages(declaration.changes, params, None)), given)
    usual, variants = base | normalised(base), list[Variant]()
    for name, entry in declaration.variants.items():
        for target in params.scored_languages if TARGET in name else [None]:
            for variant in _series(name, entry, declaration, params, target, ranking):
                if len(variants) == MAX_VARIANTS:
                    raise PolyeventError(f"it has over {MAX_VARIANTS:,} variants. Divide it into several.")
                try:
                    content = _changed(shared, variant.changes)
                    # DVC compares params as they are spelt, so the user's own spelling keeps their finished stages.
                    content |= {
                        k: base[k] for k, value in normalised(content).items() if k in base and value == usual.get(k)
                    }
                except PolyeventError as error:
                    problem = str(error).removeprefix(f"{PARAMS}: ")
                    raise PolyeventError(f"in the variant {variant.name!r}, {problem}") from error
                variants.append(replace(variant, content=content))
    for key in given:
        if others := [variant.name for variant in variants if key in variant.changes]:
            log.warning("--set %s does not reach the variants that set it themselves, such as %r.", key, others[0])
    return _with_baselines(variants)


def _changed(content: Content, changes: Content) -> Content:
    content = copy.deepcopy(content)
    for key, value in changes.items():
        assign(content, key, copy.deepcopy(value))
    return content


def _with_languages(value: Any, params: Params, target: str | None) -> Any:
    """With the workspace's languages for `$source` and `$target`. With no `target`, a key repeats for each."""
    if isinstance(value, list):
        return [_with_languages(item, params, target) for item in value]
    if isinstance(value, dict):
        return {
            _with_languages(key, params, lang): _with_languages(item, params, lang)
            for key, item in value.items()
            for lang in (params.targets if not target and TARGET in str(key) else [target])
        }
    if not isinstance(value, str):
        return value
    if TARGET in value and not target and len(params.targets) != 1:
        raise PolyeventError(f"{value!r:.60} needs one target. Put {TARGET} in the variant's name, or --set targets.")
    return value.replace(SOURCE, params.source).replace(TARGET, target or params.scored_languages[0])


def _label(value: Any) -> str:
    if isinstance(value, list):
        return " + ".join(map(_label, value)) or "none"
    return "none" if value is None else str(value)


def _series(
    name: str, entry: Entry, declaration: Declaration, params: Params, target: str | None, ranking: Ranking
) -> Iterator[Variant]:
    group, baseline, note = _with_languages([name, entry.baseline or declaration.baseline, entry.note], params, target)
    changes = _with_languages(entry.changes, params, target)
    if entry.grid:
        [(key, values)] = entry.grid.items()
        numeric = all(type(value) in (int, float) for value in values)
        points = [(value, value if numeric else None) for value in values]
    elif entry.cumulative:
        key = entry.cumulative.key
        steps = _accumulated(_with_languages(key, params, target), entry.cumulative.order, ranking)
        points = [(step, len(step)) for step in steps]
    else:
        paper = None if isinstance(entry.paper, dict) else entry.paper
        yield Variant(group, group, None, None, None, changes, {}, baseline, paper, note)
        return
    papers = entry.paper if isinstance(entry.paper, dict) else {}
    for value, x in points:
        point = _label(_with_languages(value, params, target))
        point_changes = changes | _with_languages({key: value}, params, target)
        x_label = None if x is None else declaration.x_label or key
        paper = papers.get(point, papers.get(str(x)))
        yield Variant(f"{group}: {point}", group, point, x, x_label, point_changes, {}, baseline, paper, note)


def _accumulated(key: str, order: str, ranking: Ranking) -> list[list[Any]]:
    steps: list[list[Any]] = [[]]
    for variant in ranking[order]:
        values = variant.changes.get(key)
        if isinstance(values, list) and (new := [value for value in values if value not in steps[-1]]):
            steps.append(steps[-1] + new)
    if not steps[-1]:
        raise PolyeventError(f"no variant of {order} gives {key} a list. Check cumulative's key and order.")
    return steps[1:]


def _with_baselines(variants: list[Variant]) -> list[Variant]:
    """Each with the name of one variant as its baseline, or None."""
    names = [variant.name for variant in variants]
    if twice := [name for name in names if names.count(name) > 1]:
        raise PolyeventError(f"two variants are named {twice[0]!r}. Remove or rename one.")
    groups = {variant.group for variant in variants}

    def baseline(variant: Variant) -> str | None:
        wanted = variant.baseline or names[0]
        if wanted not in names:
            if wanted not in groups:
                raise PolyeventError(f"the baseline {wanted!r} is not a variant. Name one of: {'; '.join(names)}.")
            wanted = f"{wanted}: {variant.point}"
        return wanted if wanted in names and wanted != variant.name else None

    return [replace(variant, baseline=baseline(variant)) for variant in variants]
