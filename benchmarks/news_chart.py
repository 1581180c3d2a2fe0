"""Draws the table that `news.py --out` wrote as a bar for each language.

python benchmarks/news_chart.py docs/news.tsv docs/news.svg
"""

import csv
import math
import sys
from html import escape
from pathlib import Path

COLUMNS, WIDTH, STEP, NAME_WIDTH, SCALE = 3, 310, 16, 128, 1.8
KINDS = {
    "labels": ("#0b5394", "Its labels were trained on"),
    "target": ("#3d9ad6", "A target"),
    "": ("#a5a5a5", "Neither"),
}


def text(x, y, words, anchor="start"):
    return f'<text x="{x:g}" y="{y + 11}" text-anchor="{anchor}">{escape(words)}</text>'


def bar(x, y, length, kind):
    return f'<rect x="{x}" y="{y + 1}" width="{length:g}" height="{STEP - 4}" fill="{KINDS[kind][0]}"/>'


def main(table, picture):
    with Path(table).open(encoding="utf-8", newline="") as stream:
        rows = sorted(csv.DictReader(stream, delimiter="\t"), key=lambda row: -float(row["f1"]))
    height, parts = math.ceil(len(rows) / COLUMNS), [text(10, 8, "F1 on NTREX's news, against model-labelled events")]
    for number, (kind, (_, meaning)) in enumerate(KINDS.items()):
        parts += [bar(400 + 190 * number, 8, 12, kind), text(418 + 190 * number, 8, meaning)]
    for number, row in enumerate(rows):
        x, y, length = NAME_WIDTH + WIDTH * (number // height), 36 + STEP * (number % height), SCALE * float(row["f1"])
        parts += [
            text(x - 5, y, row["language"], "end"),
            bar(x, y, length, row["trained"]),
            text(x + length + 4, y, row["f1"]),
        ]
    size = f'width="{COLUMNS * WIDTH}" height="{STEP * height + 44}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    Path(picture).write_text("\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"]), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
