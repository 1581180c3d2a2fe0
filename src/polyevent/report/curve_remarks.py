"""What a training curve shows to have gone wrong."""

from collections.abc import Mapping, Sequence
from typing import Any

FALL = 0.25  # of the best held-out F1. Losing more is a collapse
FLOOR = 5.0  # the held-out F1 below which a model has learnt next to nothing


def curve_remark(
    model: str, rows: Sequence[Mapping[str, Any]], method: str, saved_f1: float | None = None
) -> str | None:
    """Code stands between backticks. `saved_f1` is the saved model's, where that may be an earlier epoch's."""
    scored = [row for row in rows if row.get("heldout_f1") is not None]
    losses = [row["loss"] for row in rows if row.get("loss") is not None]
    remedy = f"Lower `train.{method}.learning_rate`, or change `seed`." if model == "accurate" else "Change `seed`."
    if scored:
        best, last = max(scored, key=lambda row: row["heldout_f1"]), scored[-1]
        if best["heldout_f1"] < FLOOR:
            return (
                f"The {model} model's held-out F1 never passed {best['heldout_f1']:.1f}, so it finds almost none of "
                "the held-out triggers. Check the labels with `polyevent inspect data/corpus`, and add more of them."
            )
        if last["heldout_f1"] < (enough := (1 - FALL) * best["heldout_f1"]):
            if saved_f1 is not None and saved_f1 >= enough:
                remedy = f"The saved model is from an earlier epoch, and scores {saved_f1:.1f}."
            return (
                f"The {model} model's training collapsed: held-out F1 fell from {best['heldout_f1']:.1f} at epoch "
                f"{best['epoch']} to {last['heldout_f1']:.1f} at epoch {last['epoch']}. {remedy}"
            )
    if losses and losses[-1] > losses[0]:
        return f"The {model} model's training loss rose, from {losses[0]:.4g} to {losses[-1]:.4g}. {remedy}"
    return None
