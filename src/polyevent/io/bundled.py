"""Where the files of a new workspace are kept: the pipeline, the flows and the bundled data."""

from pathlib import Path

# A wheel carries them; an editable install reads them from the checkout.
_PACKED = Path(__file__).parents[1] / "workspace" / "files"
TEMPLATE = _PACKED if _PACKED.is_dir() else Path(__file__).parents[3]
NEWS = TEMPLATE / "data" / "news" / "en.jsonl"
