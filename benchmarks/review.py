"""What reviewing gains: sentences that `polyevent review` chooses against random ones, from five examples a type.

    python benchmarks/review.py FOLDER                       # writes FOLDER/review.tsv and FOLDER/review.svg
    python benchmarks/review.py FOLDER --chosen 50 100 200   # three rounds, each chosen by the model before it

The reviewer is simulated: a sentence of MINION's Spanish or Turkish train file gets its published labels. One model
serves both languages, and each count is of sentences in each. It is the `minion` recipe's, trained anew each time with
a draw's 80 English sentences and the reviews. Scores are kept in FOLDER, so a run that was stopped goes on. In
few_labels.py's FOLDER, its lexicon and its models of the draws are reused. It needs few/ and minion/ in the folder that
POLYEVENT_MIRROR names.
"""

import argparse
import contextlib
import functools
import itertools
import random
import shutil
import statistics
import time
from dataclasses import replace
from pathlib import Path

from retraining import DRAWS, public, retrain, run_stages

import polyevent
from polyevent import Document, corpora, review
from polyevent.io.files import read_json, write_json
from polyevent.scoring import score
from polyevent.text.segment import sentence_spans

RESULTS, REVIEWED = Path("results.json"), Path("reviewed")
COLOURS = {"chosen": "#0b5394", "random": "#c55a11"}
PANEL, HEIGHT, MARGIN = 340, 260, 44


def part(document, start, end, key):
    inside = (trigger for trigger in document.triggers if start <= trigger.start and trigger.end <= end)
    triggers = tuple(replace(t, start=t.start - start, end=t.end - start) for t in inside)
    return Document(key, document.text[start:end], document.lang, triggers)


@functools.cache
def pool(lang):
    """The labelled sentences, by id."""
    passages = public(f"minion/{lang}/train.json", lang)
    spans = [(document, *span) for document in passages for span in sentence_spans(document.text, lang)]
    return {str(number): part(*span, str(number)) for number, span in enumerate(spans)}


def at_random(lang, draw, count):
    sentences = list(pool(lang).values())
    random.Random(draw).shuffle(sentences)
    return sentences[:count]


def chosen(model, screen, lang, count, reviewed):
    """The labels are put back only once the choice is made."""
    texts = (replace(sentence, triggers=None) for sentence in pool(lang).values())
    for passage in review.choose(model, texts, count, exclude=reviewed, screen=screen).passages:
        start = passage.fields["source_start"]
        yield part(pool(lang)[passage.fields["source_id"]], start, start + len(passage.text), passage.id)


def trained(draw, reviewed, args):
    if Path(draw).is_dir() and not (reviewed or args.screen):
        return polyevent.load(draw)
    shutil.rmtree(REVIEWED, ignore_errors=True)
    if reviewed:
        corpora.write(reviewed, REVIEWED / "rounds.jsonl")
    corpora.write(public(f"few/{draw}.jsonl", "en"), "labels.jsonl")
    english = {"train": "labels.jsonl", "unlabelled": ["minion/en/dev.json", "minion/en/test.json"]}
    changes = {"ingest.corpora.en": english, "ingest.reviewed": str(REVIEWED)}
    return retrain("minion", changes, args.set)


def measure(draw, way, count, reviewed, args, following=None):
    """Train and score, unless that was done. With `following`, also choose up to that many, and give them all."""
    results = read_json(RESULTS) if RESULTS.exists() else {}
    key, batch = f"{draw} {way} {count} {args.split}", Path(f"{draw}-chosen-{following}.jsonl")
    if key not in results or (following and not batch.exists()):
        began = time.perf_counter()
        model = trained(draw, reviewed, args)
        row = {"seconds": time.perf_counter() - began, "triggers": sum(len(d.triggers) for d in reviewed)}
        for lang in args.languages:
            gold = public(f"minion/{lang}/{args.split}.json", lang)
            row[lang] = score(gold, list(model.tag([replace(d, triggers=None) for d in gold], trust_lang=True))).f1
        if following:
            run_stages(*["distil", "package_fast"] * args.screen)
            screen = polyevent.load("models/fast") if args.screen else None
            new = (chosen(model, screen, lang, following - count, reviewed) for lang in args.languages)
            corpora.write([*reviewed, *itertools.chain(*new)], batch)
        write_json(results | {key: row}, RESULTS)
    return list(corpora.read(batch)) if following else []


def curves(args):
    """For each way and count, a row for each draw."""
    results = read_json(RESULTS)
    points = {(way, count): (way if count else "chosen") for way in COLOURS for count in (0, *getattr(args, way))}
    return {
        (way, count): [results[f"{draw} {stored} {count} {args.split}"] for draw in args.draws]
        for (way, count), stored in points.items()
    }


def table(points, languages):
    lines = ["\t".join(["sentences", "way", "triggers", *languages, "mean", "each_draw", "training_seconds"])]
    for (way, count), rows in points.items():
        means = {name: statistics.mean(row[name] for row in rows) for name in rows[0]}
        draws = [statistics.mean(row[lang] for lang in languages) for row in rows]
        scores = (f"{value:.1f}" for value in (*(means[lang] for lang in languages), statistics.mean(draws)))
        each = " ".join(f"{value:.1f}" for value in draws)
        lines.append("\t".join([str(count), way, f"{means['triggers']:.0f}", *scores, each, f"{means['seconds']:.0f}"]))
    return "\n".join(lines) + "\n"


def chart(points, languages):
    """A panel for each language: a line through the draws' means, and a dot for each draw."""
    scores = [row[lang] for rows in points.values() for row in rows for lang in languages]
    low, high, most = int(min(scores) // 5 * 5), int(max(scores) // 5 * 5 + 5), max(count for _, count in points)
    parts = []

    def text(x, y, words, anchor="middle", colour="black"):
        parts.append(f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" fill="{colour}">{words}</text>')

    def place(panel, count, f1):
        x = PANEL * panel + MARGIN + (PANEL - 2 * MARGIN) * count / most
        return round(x, 1), round(HEIGHT - MARGIN - (HEIGHT - 2 * MARGIN) * (f1 - low) / (high - low), 1)

    for panel, lang in enumerate(languages):
        text(PANEL * (panel + 0.5), 20, f"F1 in {lang}")
        text(PANEL * (panel + 0.5), HEIGHT - 10, "Reviewed sentences")
        for f1 in range(low, high + 1, 5):
            (left, y), (right, _) = place(panel, 0, f1), place(panel, most, f1)
            parts.append(f'<path d="M{left} {y}H{right}" stroke="#ddd"/>')
            text(left - 8, y + 4, f1, "end")
        for count in sorted({count for _, count in points}):
            text(place(panel, count, low)[0], HEIGHT - MARGIN + 16, count)
        for way, colour in COLOURS.items():
            curve = {count: [row[lang] for row in rows] for (other, count), rows in points.items() if other == way}
            line = [place(panel, count, statistics.mean(draws)) for count, draws in curve.items()]
            corners = " ".join(f"{x},{y}" for x, y in line)
            parts.append(f'<polyline points="{corners}" fill="none" stroke="{colour}" stroke-width="2"/>')
            dots = (place(panel, count, f1) for count, draws in curve.items() for f1 in draws)
            parts += [f'<circle cx="{x}" cy="{y}" r="2.5" fill="{colour}"/>' for x, y in dots]
            text(line[-1][0], line[-1][1] - 10, way, colour=colour)
    size = f'width="{PANEL * len(languages)}" height="{HEIGHT}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", nargs="+", choices=DRAWS, default=DRAWS)
    parser.add_argument("--languages", nargs="+", choices=["es", "tr"], default=["es", "tr"])
    parser.add_argument("--chosen", nargs="+", type=int, default=[100], help="the total after each round")
    parser.add_argument("--random", nargs="+", type=int, default=[100, 300])
    parser.add_argument("--screen", action="store_true", help="train the fast model too, to shortlist")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    with contextlib.chdir(args.folder):
        for draw in args.draws:
            reviewed = []
            for count, following in itertools.pairwise([0, *args.chosen, None]):
                reviewed = measure(draw, "chosen", count, reviewed, args, following)
            for count in args.random:
                drawn = [sentence for lang in args.languages for sentence in at_random(lang, draw, count)]
                measure(draw, "random", count, drawn, args)
        points = curves(args)
        Path("review.tsv").write_text(rows := table(points, args.languages), encoding="utf-8")
        Path("review.svg").write_text(chart(points, args.languages), encoding="utf-8")
    print(rows)


if __name__ == "__main__":
    main()
