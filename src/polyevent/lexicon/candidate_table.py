"""The table of translation candidates."""

import pyarrow as pa

from polyevent.io.tables import declare

CANDIDATES = declare(
    "candidates",
    [
        ("word", pa.string()),
        ("rank", pa.int32()),  # 1 is the best
        ("candidate", pa.string()),
        ("csls", pa.float32()),
        ("dictionaries", pa.int32()),  # how many of the dictionaries list this pair
        ("prior", pa.float32()),  # what the rank is by: CSLS plus the bonuses
    ],
)
