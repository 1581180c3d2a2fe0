from dataclasses import replace

import numpy as np

from polyevent.detectors.examples import NO_EVENT, Event, Example, Label, RoleSpan
from polyevent.detectors.neural.reordering import movable_words, reordered

WORDS = ["scans", "showed", "the", "large", "pelvic", "mass", "stepped", "down", "today"]
LABELS = [NO_EVENT] * 5 + [Label(("A",)), Label(("B",)), Label(("B",), True), NO_EVENT]
EVENTS = (Event(5, 5, "A", (RoleSpan(0, 0, "Tool"), RoleSpan(3, 5, "What"))), Event(6, 7, "B"))
TREE = [2, 0, 6, 6, 6, 7, 2, 7, 7]


def test_labels_and_arcs_move_with_their_words():
    example, seen = Example("en", WORDS, TREE, LABELS, events=EVENTS), set()
    for seed in range(40):
        new = reordered(example, frozenset(WORDS) - {"the"}, np.random.default_rng(seed))
        seen.add(" ".join(new.words))
        mass, stepped = new.events
        assert (new.words[mass.first], new.labels[mass.first]) == ("mass", Label(("A",)))
        assert [set(new.words[a.first : a.last + 1]) for a in mass.arguments] == [
            {"scans"},
            {"large", "pelvic", "mass"},
        ]
        assert (stepped, new.words[2], new.words[6:]) == (EVENTS[1], "the", WORDS[6:])
        assert {(w, h and new.words[h - 1]) for w, h in zip(new.words, new.heads, strict=True)} == {
            (w, h and WORDS[h - 1]) for w, h in zip(WORDS, TREE, strict=True)
        }
    assert len(seen) == 2 * 3


def test_only_the_rare_words_of_a_corpus_with_dense_triggers_move():
    filler = Example("en", ["the", "pain"], [0, 1], [NO_EVENT, Label(("A",))])
    rare = Example("en", ["Pelvic", "4"], [0, 1], [NO_EVENT] * 2)
    assert movable_words([filler] * 200 + [rare]) == {"pelvic"}
    assert movable_words([replace(filler, labels=[NO_EVENT] * 2)] * 200 + [filler, rare]) == set()
