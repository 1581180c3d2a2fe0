"""Triggers as the results of a Label Studio prediction."""

from collections.abc import Iterable
from typing import Any

from polyevent.document import Trigger


def span_results(key: str, triggers: Iterable[Trigger], control: str, text_tag: str) -> list[dict[str, Any]]:
    """`control` and `text_tag` are the names of the labelling config's `Labels` and `Text`."""
    return [
        {
            "id": f"{key}-{number}",
            "from_name": control,
            "to_name": text_tag,
            "type": "labels",
            "score": trigger.score,
            "value": {"start": trigger.start, "end": trigger.end, "text": trigger.text, "labels": [trigger.type]},
        }
        for number, trigger in enumerate(triggers)
    ]
