import re

import numpy as np
import pytest

from polyevent.detectors.decoding import Decoder, Probabilities
from polyevent.detectors.examples import Example


@pytest.mark.parametrize(("threshold", "score"), [(0.4, 0.5), (0.5004, 0.5004), (0.5005, None)])
def test_a_score_is_the_surest_words_probability_of_any_event(threshold, score):
    events = np.array([[0.25, 0.2], [0.30045, 0.2]])
    runs = Decoder(["A", "B"], threshold).runs(np.arange(2), events, np.ones(2, dtype=bool))
    assert [run[2:] for run in runs] == [(["A"], score)] * bool(score)


@pytest.mark.parametrize(
    ("text", "chances", "joined", "expected"),
    [
        ("stepped down today", [0.9, 0.8, 0.1], 1, ["stepped down"]),
        ("shot stabbed today", [0.9, 0.8, 0.1], 0, ["shot", "stabbed"]),
        ("was killed there", [0.5, 0.9, 0.5], 1, ["killed"]),
        ("e-mail sent", [0.9, 0.6, 0.9, 0.1], 1, ["e-mail"]),
        ("he died.", [0.1, 0.9, 0.9], 1, ["died"]),
        ("(d. 1950)", [0.9, 0.2, 0.9, 0.1, 0.1], 1, ["d."]),
        ("d . 1950", [0.2, 0.9, 0.1], 1, ["d"]),
        ("died. then", [0.9, 0.1, 0.1], 1, ["died"]),
    ],
)
def test_where_a_trigger_starts_and_ends(text, chances, joined, expected):
    spans = [match.span() for match in re.finditer(r"\w+|\S", text)]
    example = Example("en", [text[start:end] for start, end in spans], [], [], spans)
    probabilities = Probabilities(np.array([[1 - p, p] for p in chances]), np.full(len(chances), joined))
    assert [trigger.text for trigger in Decoder(["Event"], 0.4).triggers(text, example, probabilities)] == expected
