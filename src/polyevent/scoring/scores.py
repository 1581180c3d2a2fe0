"""The result of scoring."""

from dataclasses import dataclass, field
from typing import Any

from polyevent.scoring.counts import Array, Counts, macro, total
from polyevent.scoring.pairing import Key
from polyevent.scoring.resampling import bootstrap_interval

BOOTSTRAP_ROUNDS = 1000
SEED = 0


@dataclass(frozen=True, eq=False)
class Scores:
    """One system's counts. `precision`, `recall` and `f1` are micro-averaged, from 0 to 100, on span and type."""

    settings: dict[str, str]
    documents: list[Key] = field(repr=False)
    views: dict[str, Array] = field(repr=False)  # per view: correct, predicted and gold, for each of `documents`
    types: dict[str, Counts] = field(repr=False)
    # The official nugget scorer's table of types, in which realis must match too.
    types_with_realis: dict[str, Counts] | None = field(default=None, repr=False)
    tables: dict[str, dict[str, Counts]] = field(default_factory=dict, repr=False)  # "roles" and "attributes"

    def counts(self, view: str = "type") -> Counts:
        return total(self.views[view])

    @property
    def precision(self) -> float:
        return self.counts().precision

    @property
    def recall(self) -> float:
        return self.counts().recall

    @property
    def f1(self) -> float:
        return self.counts().f1

    def signature(self, **resampling: int) -> str:
        """The settings that two scores must share to be comparable."""
        return "|".join(f"{name}:{value}" for name, value in (self.settings | resampling).items())

    def to_dict(self, rounds: int = BOOTSTRAP_ROUNDS, seed: int = SEED) -> dict[str, Any]:
        """Every figure, ready for JSON. The interval takes `rounds` bootstrap samples."""
        low, high = bootstrap_interval(self.views["type"], rounds, seed)
        tables = {"types": self.types, "types_with_realis": self.types_with_realis, **self.tables}
        return {
            **self.counts().to_dict(),
            "documents": len(self.documents),
            "interval": {"level": 95, "low": low, "high": high},
            "identification": self.counts("span").to_dict(),
            "views": {view: {**total(rows).to_dict(), "macro": macro(rows)} for view, rows in self.views.items()},
            **{
                key: {name: row.to_dict() for name, row in table.items()}
                for key, table in tables.items()
                if table is not None
            },
            "signature": self.signature(bootstrap=rounds, seed=seed),
        }
