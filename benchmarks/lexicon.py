"""Reading vectors against gensim, and CSLS candidates against exact blocked NumPy, in one run.

    python benchmarks/lexicon.py FOLDER

FOLDER keeps `en.vec` and `es.vec`. If they are not there, they are made: the most frequent words of each language,
embedded by MiniLM. Put other vectors under those names to measure on them.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import threadpoolctl

from polyevent.io.files import atomic_output
from polyevent.lexicon.alignment.aligning import usable
from polyevent.lexicon.alignment.csls import CslsIndex
from polyevent.lexicon.alignment.procrustes import procrustes
from polyevent.lexicon.dictionaries.merging import load_dictionary, route
from polyevent.lexicon.vectors.table import WordVectors
from polyevent.lexicon.vectors.vector_files import read_vectors

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LANGUAGES = ("en", "es")
WORDS, READ_DIMENSIONS = 200_000, 300
QUERIES, NEIGHBOURS, BEST, BLOCK = 20_000, 10, 3, 1000


def write_vectors(words, matrix, path):
    """As fastText does: five significant digits, and a space at the end of each line."""
    line = "%s " + "%.5g " * matrix.shape[1] + "\n"
    with atomic_output(path) as scratch, scratch.open("w", encoding="utf-8") as out:
        out.write(f"{len(words)} {matrix.shape[1]}\n")
        out.writelines(line % (word, *row.tolist()) for word, row in zip(words, matrix, strict=True))


def embed(lang, path):
    import wordfreq

    from polyevent.encoders.encoder import Encoder

    words = wordfreq.top_n_list(lang, WORDS, wordlist="large")
    write_vectors(words, Encoder.load(ENCODER).word_vectors(words, quick=True), path)


def timed(function, *arguments):
    """The result, and the wall and CPU seconds."""
    began = np.array([time.perf_counter(), time.process_time()])
    return function(*arguments), np.array([time.perf_counter(), time.process_time()]) - began


def report(job, name, baseline, polyevent):
    (wall, cpu), times = baseline / polyevent, "{:.1f} s ({:.1f} s of CPU)".format
    print(
        f"{job}: {name} {times(*baseline)}, Polyevent {times(*polyevent)}: {wall:.1f}x ({cpu:.1f}x by CPU)", flush=True
    )


def compare_reading(path):
    from gensim.models import KeyedVectors

    path.read_bytes()  # so that neither waits for the disk
    expected, baseline = timed(KeyedVectors.load_word2vec_format, path)
    (words, matrix), polyevent = timed(read_vectors, path)
    report(f"reading {len(words):,} x {matrix.shape[1]}", "gensim", baseline, polyevent)
    np.testing.assert_allclose(matrix, expected[words], rtol=1e-6)


def numpy_blas():
    return next((info for info in threadpoolctl.threadpool_info() if "numpy" in info["filepath"]), {})


def by_blocks(rows, others, reduce):
    """Each thread takes whole blocks and keeps its buffer, so that the selection is as parallel as the product."""

    def work(part):
        buffer = np.empty((BLOCK, len(others)), dtype=np.float32)
        blocks = np.array_split(part, -(-len(part) // BLOCK))
        return np.concatenate([reduce(np.matmul(block, others.T, out=buffer[: len(block)])) for block in blocks])

    threads = numpy_blas().get("num_threads", 1)
    with threadpoolctl.threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        return np.concatenate(list(pool.map(work, np.array_split(rows, threads))))


def with_numpy(source, target):
    def mean_of_nearest(cosines):
        cosines.partition(-NEIGHBOURS)
        return cosines[:, -NEIGHBOURS:].mean(axis=1)

    def best(scores):
        """For so few, passes of argmax are several times as fast as argpartition."""
        scores -= crowding
        columns = []
        for _ in range(BEST):
            columns.append(scores.argmax(axis=1))
            scores[np.arange(len(scores)), columns[-1]] = -np.inf
        return np.column_stack(columns)

    crowding = by_blocks(target, source, mean_of_nearest)
    return by_blocks(2 * source[:QUERIES], target, best)


def with_polyevent(source, target):
    return CslsIndex.build(source, target, NEIGHBOURS).best(source[:QUERIES], BEST)


def mapped(source, target):
    """The source's vectors, mapped by MUSE's seed pairs, and the translations of the queries outside those pairs."""
    seeds, whole = (
        usable(load_dictionary(route({"default": [name]}, *LANGUAGES, "dictionaries")), source, target)
        for name in ("muse-seed", "muse")
    )
    pairs = np.array([(source.rows[word], target.rows[other]) for word in seeds for other in seeds[word]])
    matrix = procrustes(source.matrix[pairs[:, 0]], target.matrix[pairs[:, 1]])
    tested = (word for word in whole if word not in seeds and source.rows[word] < QUERIES)
    return source.matrix @ matrix.T, {source.rows[word]: {target.rows[t] for t in whole[word]} for word in tested}


def report_agreement(expected, found, answers):
    same = 100 * (found[:, :, None] == expected[:, None]).any(axis=2)
    print(f"{same.mean():.2f}% of the best {BEST} are the same; all {BEST} for {same.min(axis=1).mean():.2f}% of words")
    baseline, polyevent = (
        100 * np.mean([best[row, 0] in answers[row] for row in answers]) for best in (expected, found)
    )
    print(f"P@1 on {len(answers):,} words outside the seed pairs: NumPy {baseline:.2f}, Polyevent {polyevent:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    folder = parser.parse_args().folder
    paths = {lang: folder / f"{lang}.vec" for lang in LANGUAGES}
    for lang, path in paths.items():
        if not path.exists():  # in its own process, since torch and faiss may not share one
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                pool.submit(embed, lang, path).result()
    source, target = (WordVectors.from_raw(lang, *read_vectors(path, WORDS)) for lang, path in paths.items())

    narrow = folder / "read.vec"
    write_vectors(source.words, source.matrix[:, :READ_DIMENSIONS], narrow)
    compare_reading(narrow)
    narrow.unlink()

    sources, answers = mapped(source, target)
    blas = numpy_blas()
    print(f"NumPy's BLAS: kernel {blas.get('architecture')}, threads {blas.get('num_threads')}", flush=True)
    expected, baseline = timed(with_numpy, sources, target.matrix)
    found, polyevent = timed(with_polyevent, sources, target.matrix)
    sizes = f"{len(sources):,} and {len(target.words):,} words of {sources.shape[1]} dimensions"
    report(f"candidates for {len(found):,} words, between {sizes}", "NumPy", baseline, polyevent)
    report_agreement(expected, found, answers)


if __name__ == "__main__":
    main()
