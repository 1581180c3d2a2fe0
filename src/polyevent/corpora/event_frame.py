"""The table of events, for Python."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from polyevent.corpora.writer import EVENTS, warn_losses
from polyevent.document import Document

if TYPE_CHECKING:
    import pandas as pd

    from polyevent.corpora.formats.events.rows import ModelLabels


def events(documents: Iterable[Document], labels: "ModelLabels | None" = None) -> "pd.DataFrame":
    """A row for each event of tagged or labelled documents, as the format `events` writes."""
    import pandas as pd
    import pyarrow as pa

    from polyevent.corpora.formats.events.arrow import row_groups
    from polyevent.corpora.formats.events.rows import EventTable
    from polyevent.corpora.formats.tabular.spool import Spool

    with Spool() as spool:
        table = pa.concat_tables(row_groups(EventTable(documents, labels, spool, losses := Counter[str]())))
    warn_losses("the data frame", EVENTS, losses)
    return table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)  # or one gap would make offsets floats
