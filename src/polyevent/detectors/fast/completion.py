"""The teacher adds the triggers that a corpus did not look for, or the student would learn them as negatives."""

from collections import defaultdict
from collections.abc import Sequence

from polyevent.detectors.examples import Example, Label
from polyevent.detectors.neural.model import NeuralModel

SURE = 0.5


def complete_labels(teacher: NeuralModel, examples: Sequence[Example]) -> None:
    """In place. A sentence is read once, however many targets it was translated into."""
    copies = defaultdict(list)
    for example in examples:
        if not example.supervision.is_complete:
            copies[example.lang, *example.words].append(example)
    predictions = teacher.detector.predict([group[0] for group in copies.values()], SURE)
    for group, probabilities in zip(copies.values(), predictions, strict=True):
        events = probabilities.types[:, 1:]
        for position, column in zip(*(events >= SURE).nonzero(), strict=True):
            name = teacher.types[column]
            for example in group:
                ruled_out = example.supervision.exhaustive and example.supervision.looked_for(name)
                if not (ruled_out or example.labels[position].types):
                    example.labels[position] = Label((name,))
