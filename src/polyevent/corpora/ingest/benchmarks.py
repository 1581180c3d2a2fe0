"""The `minion` benchmark: each language's data, as the entry that a user would write under `ingest.corpora`."""

from typing import Any

from polyevent.corpora.schemas import ACE33, MINION16
from polyevent.errors import PolyeventError
from polyevent.io.downloads import is_available, pins

FEWFC_TYPES = {"股份股权转让": "Transaction:Transfer-Ownership", "投资": "Transaction:Transfer-Money"}
FEWFC_OTHERS = ["质押", "减持", "起诉"]


def minion(lang: str, is_source: bool) -> dict[str, Any]:
    train, dev, test = (f"minion/{lang}/{split}.json" for split in ("train", "dev", "test"))
    if not is_available(dev):
        return _beyond_minion(lang)
    # The benchmark is defined on English dev and test, so a mirror that holds English train does not change it.
    if is_source and (lang == "en" or not is_available(train)):
        return {"train": [dev, test]}
    if is_available(train):
        return {"train": train, "dev": dev, "test": test}
    return {"all": dev, "split": {"train": 0.5, "dev": 0.5}, "test": test}


def _beyond_minion(lang: str) -> dict[str, Any]:
    if lang == "vi":
        return {
            **{role: {"path": f"bkee/data.tar.gz/{role}", "format": "bkee"} for role in ("train", "dev", "test")},
            "drop": [name for name in ACE33 if name not in MINION16],
            "note": "BKEE, on the 16 types that it shares with MINION",
        }
    if lang == "zh":
        return {
            "all": "fewfc/train_base.json",
            "split": {"train": 0.9, "dev": 0.1},
            "test": "fewfc/test_base.json",
            "map": FEWFC_TYPES,
            "drop": FEWFC_OTHERS,
            "scored": list(FEWFC_TYPES.values()),
            "note": "FewFC, two mapped types: a rough check",
        }
    languages = sorted({name.split("/")[1] for name in pins() if name.startswith("minion/")} | {"vi", "zh"})
    raise PolyeventError(
        f"params.yaml: the minion benchmark has no data for {lang}, only for {', '.join(languages)}. "
        f"List your own under ingest.corpora.{lang}, or write {{}} there for none."
    )
