"""From two sets of documents to their scores."""

from collections.abc import Iterable

from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.scoring.exact import count_exact
from polyevent.scoring.nugget import count_nuggets
from polyevent.scoring.pairing import pair_documents
from polyevent.scoring.scores import Scores

METRICS = ("exact", "nugget")


def score(
    gold: Iterable[Document], predicted: Iterable[Document], metric: str = "exact", *, allow_missing: bool = False
) -> Scores:
    """Score `predicted` against `gold`, joining documents on language and id."""
    if metric not in METRICS:
        raise PolyeventError(f'there is no metric "{metric}". Use {" or ".join(METRICS)}.')
    pairs = pair_documents(list(gold), list(predicted), allow_missing)
    settings = {"metric": metric, "missing": "allowed" if allow_missing else "refused"}
    return Scores(
        settings,
        [pair.key for pair in pairs],
        *(count_exact(pairs) if metric == "exact" else count_nuggets(pairs, None)),
    )
