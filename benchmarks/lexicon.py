"""Reading vectors against gensim, and CSLS candidates against blocked NumPy, in one run.

    python benchmarks/lexicon.py SOURCE.vec TARGET.vec

The two files should be real vectors in one space.
"""

import sys
import time
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from polyevent.lexicon.csls import CslsIndex
from polyevent.lexicon.vector_files import read_vectors
from polyevent.lexicon.vectors import unit

QUERIES, NEIGHBOURS, BEST, BLOCK = 20_000, 10, 3, 1000


def timed(function, *arguments):
    began = time.perf_counter()
    return function(*arguments), time.perf_counter() - began


def blocks(matrix):
    return np.array_split(matrix, -(-len(matrix) // BLOCK))


def with_numpy(source, target):
    nearest = (np.partition(block @ source.T, -NEIGHBOURS)[:, -NEIGHBOURS:] for block in blocks(target))
    crowding = np.concatenate([cosines.mean(axis=1) for cosines in nearest])
    scores = (2 * block @ target.T - crowding for block in blocks(source[:QUERIES]))
    return np.concatenate([np.argpartition(block, -BEST)[:, -BEST:] for block in scores])


def with_polyevent(source, target):
    return CslsIndex.build(source, target, NEIGHBOURS).best(source[:QUERIES], BEST)


def main(source_path, target_path):
    _, peer = timed(KeyedVectors.load_word2vec_format, source_path)
    (_, source), own = timed(read_vectors, Path(source_path))
    print(f"reading {source.shape}: gensim {peer:.1f} s, Polyevent {own:.1f} s, {peer / own:.1f}x")
    source, target = unit(source), unit(read_vectors(Path(target_path))[1])
    expected, peer = timed(with_numpy, source, target)
    found, own = timed(with_polyevent, source, target)
    same = 100 * np.mean(np.sort(expected) == np.sort(found))
    print(f"candidates among {len(target):,}: NumPy {peer:.1f} s, Polyevent {own:.1f} s, {peer / own:.1f}x")
    print(f"{same:.1f}% of the best {BEST} are the same")


if __name__ == "__main__":
    main(*sys.argv[1:])
