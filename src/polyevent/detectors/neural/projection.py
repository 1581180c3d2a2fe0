"""Machine-translated training data: each sentence's translation, with its labels carried over by word alignment."""

from collections import Counter
from collections.abc import Mapping, Sequence

from polyevent.detectors.examples import NO_EVENT, Example, Label
from polyevent.document import Sentence
from polyevent.lexicon.translation.word_alignment import TranslatedSentence
from polyevent.text.spelling import word_key


def _triggers(example: Example) -> list[list[int]]:
    runs: list[list[int]] = []
    for position, label in enumerate(example.labels):
        if label.continues and runs:
            runs[-1].append(position)
        elif label.types:
            runs.append([position])
    return runs


def project(
    example: Example,
    lemmas: Sequence[str | None],
    translation: str,
    parse: Sequence[Sentence],
    lang: str,
    dictionary: Mapping[str, Sequence[str]],
    counts: Counter[str],
) -> Example:
    """The translation as one example, however many sentences the parser finds in it.

    `counts` gains the triggers that were `carried` and those that were `lost`.
    """
    tokens = [token for sentence in parse for token in sentence]
    words = [translation[token.start : token.end] for token in tokens]
    heads: list[int] = []
    for sentence in parse:
        heads += [token.head and token.head + len(heads) for token in sentence]
    target = TranslatedSentence(words, lang, [token.lemma or word for token, word in zip(tokens, words, strict=True)])
    labels = [NO_EVENT] * len(words)
    for run in _triggers(example):
        forms = [[example.words[at] for at in run], [lemmas[at] or example.words[at] for at in run]]
        # A phrase is looked up whole, and then word by word. A borrowed word is its own translation.
        keys = [word_key(key, example.lang) for key in (*map(" ".join, forms), *forms[0], *forms[1])]
        aligned = target.align([*(word for key in keys for word in dictionary.get(key, ())), keys[0]])
        free = [place for place in (aligned[1] if aligned else ()) if not any(labels[at].types for at in place)]
        counts["carried" if free else "lost"] += 1
        if free:
            expected = run[0] * len(words) / len(example.words)
            place = min(free, key=lambda place: abs(place.start - expected))
            for at in place:
                labels[at] = Label(example.labels[run[0]].types, at > place.start)
    return Example(lang, words, heads, labels)
