"""An experiment's table of results, and its table of the cases where two variants disagree."""

from pathlib import Path

import pyarrow as pa

from polyevent.io.tables import declare

F1 = "F1"
CASES_SUFFIX = ".cases.parquet"

# A row for each variant, language and measure, in the declaration's order. Every measure runs from 0 to 100.
RESULTS = declare(
    "experiment",
    [
        ("experiment", pa.string()),
        ("title", pa.string()),
        ("variant", pa.string()),
        ("series", pa.string()),  # the line that the variant is a point of; null, like x, for a bar
        ("x", pa.float64()),
        ("x_label", pa.string()),
        ("language", pa.string()),
        ("split", pa.string()),  # dev, test, or such as "5 folds"; null for a measure with data of its own
        ("measure", pa.string()),  # F1, precision, recall, or one that the declaration adds
        ("type", pa.string()),  # null for all event types together
        ("training_count", pa.int64()),  # with a type: its triggers in the training data
        ("gold_count", pa.int64()),  # the triggers or words that were scored
        ("seeds", pa.list_(pa.int64())),
        ("values", pa.list_(pa.float64())),  # one for each seed
        ("mean", pa.float64()),
        ("spread", pa.float64()),  # the sample standard deviation; null for one seed
        ("baseline", pa.string()),  # the variant that gain and p are against; null for a baseline itself
        ("gain", pa.float64()),
        ("p", pa.float64()),  # for F1 only
        ("paper", pa.float64()),  # the published F1, on the paper's own corpus
        ("note", pa.string()),
    ],
)
CASES = declare(
    "experiment cases",
    [
        ("experiment", pa.string()),
        ("language", pa.string()),
        ("right", pa.string()),  # the variant that agrees with the gold data
        ("wrong", pa.string()),
        ("error", pa.string()),  # the wrong one's: missed or spurious
        ("type", pa.string()),
        ("doc_id", pa.string()),
        ("start", pa.int64()),
        ("end", pa.int64()),
        ("before", pa.string()),
        ("trigger", pa.string()),
        ("after", pa.string()),
        ("among", pa.int64()),  # how many cases with this language and right variant the sample was drawn from
    ],
)


def results_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.parquet"


def cases_path(folder: Path, name: str) -> Path:
    return folder / f"{name}{CASES_SUFFIX}"


def finished_experiments(folder: Path) -> list[str]:
    """The names of the experiments that have a table in `folder`."""
    return sorted(path.stem for path in folder.glob("*.parquet") if not path.name.endswith(CASES_SUFFIX))
