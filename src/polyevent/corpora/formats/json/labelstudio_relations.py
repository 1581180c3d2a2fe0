"""Label Studio's relations, which join a trigger's region to an argument's and are labelled with the role."""

import re
from collections.abc import Iterable

from polyevent.corpora.formats.json.objects import Object
from polyevent.corpora.formats.layers import names_events
from polyevent.corpora.schemas import type_key

# Labels for things, which a project may keep in one control with its event types.
_ENTITY = re.compile(
    r"arg(ument)?|entity|participant|actor|per(son)?|people|org(ani[sz]ation)?|gpe|loc(ation)?|place|fac(ility)?"
    r"|veh(icle)?|wea(pon)?|time|timex\d?|date|money|value|agent|victim|attacker|target|instrument|artifact"
)

Link = tuple[Object, Object, list[str]]  # two regions' results, and the relation's labels


def links(results: list[Object]) -> Iterable[Link]:
    """Each relation, from the region that its arrow leaves. A region that is missing is empty."""
    regions: dict[str, Object] = {}
    for result in results:  # a region's choices and notes share its id
        value = result.get("value")
        if isinstance(value, dict) and (str(result.get("id")) not in regions or "labels" in value):
            regions[str(result.get("id"))] = result
    for result in results:
        if result.get("type") == "relation":
            first, second = (regions.get(str(result.get(key)), {}) for key in ("from_id", "to_id"))
            roles = result["labels"] if isinstance(result.get("labels"), list) else []
            yield (second, first, roles) if result.get("direction") == "left" else (first, second, roles)


def labels(region: Object) -> list[str]:
    names = region.get("value", {}).get("labels")
    return list(map(str, names)) if isinstance(names, list) else []


class Relations:
    """What a project's relations tell about its controls and labels."""

    def __init__(self) -> None:
        self.exist = False
        self.argument_controls: set[str] = set()  # joined to a control with a name like "event" or "trigger"
        self.entities: set[str] = set()  # labels of arguments that are plainly no event types
        self.sources: set[str] = set()  # the labels that relations leave
        self.targets: set[str] = set()

    def add(self, results: list[Object]) -> None:
        for source, target, roles in links(results):
            self.exist = True
            self.sources.update(labels(source))
            self.targets.update(labels(target))
            self.entities.update(name for name in labels(target) if name in roles)
            controls = [region.get("from_name") for region in (source, target)]
            if all(controls) and len(others := [name for name in controls if not names_events(str(name))]) == 1:
                self.argument_controls.add(str(others[0]))

    def is_entity(self, label: object) -> bool:
        return self.exist and (str(label) in self.entities or bool(_ENTITY.fullmatch(type_key(str(label)))))
