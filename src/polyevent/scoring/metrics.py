"""From two sets of documents to their scores."""

from collections.abc import Iterable, Mapping

from polyevent.corpora.formats.token_tables import TokenTable
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.scoring.arguments import count_arguments_and_attributes
from polyevent.scoring.event_types import with_only_types
from polyevent.scoring.exact import count_exact
from polyevent.scoring.nugget import count_nuggets
from polyevent.scoring.pairing import pair_documents
from polyevent.scoring.scores import Scores
from polyevent.scoring.units import check_texts, to_common_unit

METRICS = {"exact": count_exact, "nugget": count_nuggets}


def score(
    gold: Iterable[Document],
    predicted: Iterable[Document],
    metric: str = "exact",
    *,
    allow_missing: bool = False,
    types: Iterable[str] | None = None,
    tokens: Mapping[str, TokenTable] | None = None,
) -> Scores:
    """Score `predicted` against `gold`, joining documents on language and id.

    `allow_missing` counts a gold document with no predictions as missed, and leaves out predictions with no labelled
    gold document. `types` are the only ones scored, on both sides. With `tokens`, spans are compared as sets of tokens.
    """
    if metric not in METRICS:
        raise PolyeventError(f'there is no metric "{metric}". Use {" or ".join(METRICS)}.')
    joined = pair_documents(list(gold), list(predicted), allow_missing)
    check_texts(joined)
    unit, pairs = to_common_unit(joined, tokens)
    settings = {"metric": metric, "unit": unit, "types": "all", "missing": "allowed" if allow_missing else "refused"}
    if types is not None:
        settings["types"], pairs = with_only_types(pairs, types)
    tally = METRICS[metric](pairs)
    views, tables = count_arguments_and_attributes(pairs, "realis" in tally.views)
    keys = [pair.key for pair in pairs]
    return Scores(settings, keys, tally.views | views, tally.types, tally.types_with_realis, tables)
