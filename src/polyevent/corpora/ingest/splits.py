"""Splitting a corpus by document.

Shares and folds go by a hash of each document's text: new data moves no old document, even where ids are line
numbers, and the copies of one text stay together.
"""

import hashlib
import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path

from polyevent.corpora.lists import read_list
from polyevent.document import Document
from polyevent.errors import PolyeventError

ID_HEADERS = {"id", "ids", "docid", "docids", "documentid", "documentids", "doc", "document", "documents"}

Roles = dict[str, list[Document]]


def text_key(text: str) -> str:
    """What two copies of one text share, whatever their spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def position(document: Document, purpose: str) -> float:
    """A document's fixed place in [0, 1). Each purpose has its own, so that one split says nothing of another."""
    digest = hashlib.sha256(f"{purpose}\n{text_key(document.text)}".encode(errors="surrogatepass")).digest()
    return int.from_bytes(digest[:6]) / 2**48


def by_shares(documents: Sequence[Document], shares: Mapping[str, float]) -> Roles:
    """Each role takes about its share. A role keeps its documents while the shares up to its own are unchanged."""
    names, total = list(shares), sum(shares.values())
    bounds = [bound / total for bound in accumulate(shares.values())][:-1]
    roles: Roles = {name: [] for name in names}
    for document in documents:
        roles[names[bisect_right(bounds, position(document, "split"))]].append(document)
    return roles


def by_folds(documents: Sequence[Document], folds: int, fold: int) -> Roles:
    """Fold number `fold`, from 1, is the test set; the next is the dev set; the others are for training."""
    names = {fold - 1: "test", fold % folds: "dev"}
    roles: Roles = {"train": [], "dev": [], "test": []}
    for document in documents:
        roles[names.get(int(position(document, "split") * folds), "train")].append(document)
    return roles


def by_lists(documents: Sequence[Document], lists: Mapping[str, Path], rest: str | None = None) -> Roles:
    """Each role takes the ids that its file lists. Other documents go to the role `rest`, or to none."""
    exact, loose = defaultdict(list), defaultdict(list)
    for number, document in enumerate(documents):
        exact[document.id].append(number)
        loose[_id_key(document.id)].append(number)

    chosen: dict[int, tuple[str, str]] = {}
    for role, path in lists.items():
        ids = read_list(path, ID_HEADERS - exact.keys())
        matches = {name: exact.get(name) or loose.get(_id_key(name), []) for name in ids}
        if missing := [name for name, numbers in matches.items() if not numbers]:
            raise PolyeventError(
                f"{path}:{ids[missing[0]]}: no document has the id {missing[0]!r} ({len(missing):,} of {len(ids):,} "
                f"are missing). The corpus's ids look like {documents[0].id if documents else ''!r}. "
                "Check the corpus's path, or mend the list."
            )
        for name, (number, *others) in matches.items():
            place = f"{path}:{ids[name]}"
            if others:
                raise PolyeventError(
                    f"{place}: {name!r} fits {len(others) + 1} documents. Give each an id of its own, "
                    "and list it as the corpus spells it."
                )
            first_role, first_place = chosen.setdefault(number, (role, place))
            if first_role != role:
                raise PolyeventError(f"{place}: {name!r} is also listed at {first_place}. Keep it in one list.")

    roles: Roles = {role: [] for role in (*lists, rest) if role}
    for number, document in enumerate(documents):
        if name_of_role := chosen[number][0] if number in chosen else rest:
            roles[name_of_role].append(document)
    return roles


def _id_key(name: str) -> str:
    """Some published lists write an id's `.` and `-` as `_`."""
    return re.sub(r"[.-]", "_", name.strip().casefold())


def hold_out(documents: Sequence[Document], share: float) -> tuple[list[Document], list[Document]]:
    """The documents kept, and about `share` held out. Given two different texts, neither side is empty."""
    places = [position(document, "heldout") for document in documents]
    lowest, highest = min(places, default=0), max(places, default=0)
    kept: list[Document] = []
    held: list[Document] = []
    for document, place in zip(documents, places, strict=True):
        (held if place == lowest or place < min(share, highest) else kept).append(document)
    return kept, held


def subset(documents: Sequence[Document], size: int) -> list[Document]:
    """`size` documents, in their order. A larger subset holds every smaller one."""
    ranked = sorted(range(len(documents)), key=lambda number: position(documents[number], "subset"))
    return [documents[number] for number in sorted(ranked[:size])]
