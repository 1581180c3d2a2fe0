"""Time scoring against seqeval, and the randomisation test as the number of documents grows.

python benchmarks/scoring.py [--triggers N]
"""

import argparse
import gc
import math
import random
import time

from seqeval.metrics import f1_score

from polyevent import Document, Trigger
from polyevent.scoring import compare, score

TYPES = [f"Event:Type{number}" for number in range(33)]
TOKENS, TRIGGERS, SLOT = 100, 10, 10  # per document; each trigger stays within its own slot of tokens
TEXT = "word " * TOKENS


def gold_mentions(rng):
    """(first token, number of tokens, type) for each trigger of one document."""
    return [(slot * SLOT + rng.randrange(6), rng.choice((1, 1, 1, 2)), rng.choice(TYPES)) for slot in range(TRIGGERS)]


def with_mistakes(mentions, rng):
    """A tenth each are missed, mistyped and too long."""
    for first, length, type_ in mentions:
        mistake = rng.randrange(10)
        if mistake != 0:
            yield first, length + (mistake == 1), rng.choice(TYPES) if mistake == 2 else type_


def as_documents(corpus):
    def trigger(first, length, type_):
        start, end = 5 * first, 5 * (first + length) - 1
        return Trigger(start, end, TEXT[start:end], type_, realis="Actual")

    return [Document(str(n), TEXT, "en", tuple(trigger(*m) for m in mentions)) for n, mentions in enumerate(corpus)]


def as_tags(corpus):
    tags = {type_: (f"B-{type_}", f"I-{type_}") for type_ in TYPES}
    rows = [["O"] * TOKENS for _ in corpus]
    for row, mentions in zip(rows, corpus, strict=True):
        for first, length, type_ in mentions:
            row[first : first + length] = [tags[type_][position > 0] for position in range(length)]
    return rows


def timed(function, *arguments):
    gc.collect()
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--triggers", type=int, default=1_000_000)
    size = parser.parse_args().triggers // TRIGGERS
    rng = random.Random(0)
    truth = [gold_mentions(rng) for _ in range(size)]
    first, second = ([list(with_mistakes(mentions, rng)) for mentions in truth] for _ in range(2))
    print(f"{size * TRIGGERS:,} gold triggers in {size:,} documents of {TOKENS} tokens; process CPU time")

    reference, reference_time = timed(f1_score, as_tags(truth), as_tags(first))
    print(f"seqeval f1_score         {reference_time:6.2f} s  F1 {100 * reference:.4f}")
    gold, a, b = map(as_documents, (truth, first, second))
    for metric in ("exact", "nugget"):
        figures, seconds = timed(lambda metric: score(gold, a, metric).to_dict(), metric)
        print(f"{metric:6}, every figure     {seconds:6.2f} s  F1 {figures['f1']:.4f}", end="")
        print(f"  {reference_time / seconds:.1f} times seqeval's speed")
        if metric == "exact" and not math.isclose(figures["f1"], 100 * reference):
            raise SystemExit("the exact metric disagrees with seqeval")

    print("10,000 randomisation rounds")
    for metric in ("exact", "nugget"):
        for n in (size // 100, size // 10, size):
            _, seconds = timed(compare, score(gold[:n], a[:n], metric), score(gold[:n], b[:n], metric))
            print(f"{metric:6}, {n:7,} documents {seconds:5.2f} s")


if __name__ == "__main__":
    main()
