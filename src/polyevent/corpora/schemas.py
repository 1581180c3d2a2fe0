"""Event type schemas, and the matching of a corpus's spellings to them. The scorer imports this: keep it light."""

import difflib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from polyevent.corpora.lists import read_list
from polyevent.errors import PolyeventError


def _types(**subtypes: str) -> tuple[str, ...]:
    return tuple(f"{parent}:{name}" for parent, names in subtypes.items() for name in names.split())


_ACE = {
    "Business": "Declare-Bankruptcy End-Org Merge-Org Start-Org",
    "Conflict": "Attack Demonstrate",
    "Contact": "Meet Phone-Write",
    "Justice": "Acquit Appeal Arrest-Jail Charge-Indict Convict Execute Extradite Fine Pardon Release-Parole "
    "Sentence Sue Trial-Hearing",
    "Life": "Be-Born Die Divorce Injure Marry",
    "Movement": "Transport",
    "Personnel": "Elect End-Position Nominate Start-Position",
    "Transaction": "Transfer-Money Transfer-Ownership",
}
_KBP = _ACE | {
    "Contact": "Broadcast Contact Correspondence Meet",
    "Manufacture": "Artifact",
    "Movement": "Transport-Artifact Transport-Person",
    "Transaction": "Transaction Transfer-Money Transfer-Ownership",
}
ACE33 = _types(**_ACE)
KBP38 = tuple(sorted(_types(**_KBP)))
_KBP_FROM_2016 = _KBP | {
    "Business": "",
    "Justice": "Arrest-Jail",
    "Life": "Die Injure",
    "Personnel": "Elect End-Position Start-Position",
}
KBP18 = tuple(sorted(_types(**_KBP_FROM_2016)))
MINION16 = _types(
    **_ACE | {"Business": "Start-Org", "Justice": "Arrest-Jail", "Personnel": "End-Position Start-Position"}
)
SCHEMAS = {"ace33": ACE33, "kbp38": KBP38, "kbp18": KBP18, "minion16": MINION16}
FOUND = "found"  # the schema that is whatever the training labels hold

_MISSPELT = {"arquit": "acquit"}  # BKEE's
_SHIPPED = {name.casefold(): name for name in ACE33 + KBP38}


@cache
def type_key(name: str) -> str:
    """What two spellings of one type share: its letters (with their marks) and digits, without case."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(character for character in folded if unicodedata.category(character)[0] in "LMN")


def is_schema_file(schema: str | Sequence[str]) -> bool:
    return isinstance(schema, str) and type_key(schema) not in (*SCHEMAS, FOUND)


def load_schema(schema: str | Sequence[str]) -> tuple[str, ...] | None:
    """The types of a shipped schema, a file or a list. None for `found`."""
    if not isinstance(schema, str):
        return _distinct(schema, "ingest.schema")
    if not is_schema_file(schema):
        return SCHEMAS.get(type_key(schema))
    path = Path(schema).expanduser()
    if not path.is_file():
        raise PolyeventError(
            f"ingest.schema is {schema!r}: no such schema or file. "
            f"Write {', '.join(SCHEMAS)}, {FOUND}, a list of types, or a file of one type a line."
        )
    return _distinct(read_list(path, {"type", "types", "eventtype", "eventtypes", "label", "labels"}), path)


def found_schema(labels: Iterable[str]) -> tuple[str, ...]:
    """The types among `labels`, each in its most frequent spelling. A bare subtype joins its full name."""
    counts = Counter(labels)
    types = _distinct(sorted(counts, key=lambda name: (-counts[name], name)), "the training labels")
    spellings = Spellings(types)
    return tuple(sorted(name for name in types if not spellings.by_subtype(name)))


def _distinct(names: Iterable[str], origin: object) -> tuple[str, ...]:
    types: dict[str, str] = {}
    for name in map(str.strip, names):
        if not type_key(name):
            raise PolyeventError(f"{origin}: the type {name!r} has no letter or digit. Rename it or remove it.")
        types.setdefault(type_key(name), _SHIPPED.get(name.casefold(), name))
    return tuple(types.values())


class Spellings:
    """Finds a name among `names` however it is spelt, or by its subtype alone where only one has that subtype."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_key = {type_key(name): name for name in names}
        self._by_subtype: dict[str, list[str]] = defaultdict(list)
        self._parents = set()
        for name in self._by_key.values():
            parent, *rest = re.split(r"[:./]", name)
            if rest:
                self._parents.add(type_key(parent))
                self._by_subtype[type_key(rest[-1])].append(name)

    def by_full_name(self, label: str) -> str | None:
        return self._by_key.get(type_key(label))

    def candidates(self, label: str) -> list[str]:
        key = type_key(label)
        return self._by_subtype.get(_MISSPELT.get(key, key), [])

    def by_subtype(self, label: str) -> str | None:
        candidates = self.candidates(label)
        # A bare `Contact` is more likely the parent type than `Contact:Contact`.
        return candidates[0] if len(candidates) == 1 and type_key(label) not in self._parents else None

    def find(self, label: str) -> str | None:
        return self.by_full_name(label) or self.by_subtype(label)


class TypeMap:
    """Takes a corpus's labels to a schema's types. Without a schema, it only renames and drops."""

    def __init__(
        self,
        types: Sequence[str] | None,
        renames: Mapping[str, str] | None = None,
        drop: Iterable[str] = (),
        drop_unknown: bool = False,
    ) -> None:
        self._types = types
        self._schema = Spellings(types or ())
        self._drop_unknown = drop_unknown
        self._rules: dict[str, str | None] = {**(renames or {}), **dict.fromkeys(drop)}
        self._ruled = Spellings(self._rules)
        self.used: set[str] = set()  # the keys of `renames` and `drop` that have met a label

    def __call__(self, label: str, place: object) -> str | None:
        """The type for `label`, or None if it is dropped."""
        known = self._schema.find(label)
        rule = self._rule_for(label, known)
        if rule is not None:
            self.used.add(rule)
            renamed = self._rules[rule]
            return None if renamed is None else self.require(renamed, f"{place}: map {rule}")
        if known is None and self._types is not None and self._drop_unknown and not self._schema.candidates(label):
            return None
        return known or self.require(label, place)

    def _rule_for(self, label: str, known: str | None) -> str | None:
        """A rule may name the label as the corpus or the schema spells it, and either side may be a bare subtype."""
        if rule := self._ruled.by_full_name(label) or (
            self._ruled.by_full_name(known) if known else self._ruled.by_subtype(label)
        ):
            return rule
        spellings = self._schema if known else Spellings([label])
        return next((rule for rule in self._rules if spellings.by_subtype(rule) == (known or label)), None)

    def require(self, label: str, place: object) -> str:
        """The schema's spelling of `label`, which must be there."""
        if self._types is None:
            return label
        if known := self._schema.find(label):
            return known
        close = self._schema.candidates(label) or difflib.get_close_matches(label, self._types, n=1)
        hint = f" (is it {' or '.join(close)}?)" if close else ""
        raise PolyeventError(
            f"{place}: the type {label!r} is not in the schema{hint}. In params.yaml, rename it with ingest.map, "
            "leave it out with ingest.drop or ingest.drop_unknown, or add it to ingest.schema."
        )
