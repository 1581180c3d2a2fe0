"""What a billion words cost to tag and to parse in shards, from rates in CPU time on one thread.

    OMP_NUM_THREADS=1 python benchmarks/shards.py MODELS TEXT.jsonl [--parsers FOLDER]

MODELS holds `fast` and `accurate`. TEXT's records state their languages, and those of --lang are used. Each job is run
on a little text first, so that loading is left out. A word is what lies between spaces.
"""

import argparse
import itertools
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from polyevent import Document, corpora
from polyevent.compute.gc_tuning import collect_seldom
from polyevent.params import Params
from polyevent.shards.parsing import parse_corpus
from polyevent.shards.settings import ClusterSettings
from polyevent.shards.tagging import tag_corpus
from polyevent.shards.workers import Workers

WORDS = {"fast": 5_000_000, "accurate": 20_000, "none": 1_000_000, "stanza": 30_000}
WARM_UP = 500


def taken(documents: list[Document], words: int) -> list[Document]:
    """So many words, evenly spread over the documents, which are repeated if they hold fewer."""
    step = max(1, count_words(documents) // words)

    def chosen() -> Iterator[Document]:
        total = 0
        for number, document in enumerate(itertools.cycle(documents[::step])):
            yield replace(document, id=str(number))
            if (total := total + len(document.text.split())) >= words:
                return

    return list(chosen())


def count_words(documents: list[Document]) -> int:
    return sum(len(document.text.split()) for document in documents)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def report(job: str, words: int, seconds: float) -> None:
    print(f"| {job} | {words:,} | {words / seconds:,.0f} | {seconds / words * 1e9 / 3600:.3g} |", flush=True)


def tagging(model: Path, documents: list[Document], scratch: Path, with_cluster: bool) -> None:
    chosen, warm, text = taken(documents, WORDS[model.name]), scratch / "warm.jsonl", scratch / "text.jsonl"
    corpora.write(taken(documents, WARM_UP), warm)
    corpora.write(chosen, text)
    words, outputs = count_words(chosen), (scratch / f"{model.name}-{number}" for number in itertools.count())

    def run(source: Path, output: Path, workers: Workers | None = None, size: int | None = None) -> float:
        return cpu_seconds(lambda: tag_corpus(model, source, output, threads=1, shard_bytes=size, workers=workers))

    run(warm, output := next(outputs))
    fixed = run(warm, output)  # hashing the model, and finding nothing to do
    report(f"Tagging, `{model.name}`", words, run(text, output := next(outputs)) - fixed)
    size = sum(path.stat().st_size for path in output.glob("*.parquet"))
    print(f"|   {size / words:.1f} bytes of output a word; a run with nothing new takes {run(text, output):.2f} s")
    if with_cluster:
        from distributed import Client, LocalCluster

        private = {"host": "127.0.0.1", "dashboard_address": None}
        with LocalCluster(n_workers=2, threads_per_worker=1, **private) as cluster, Client(cluster) as client:
            workers = Workers(ClusterSettings(scheduler=cluster.scheduler_address))
            run(warm, next(outputs), workers, 1)
            before = sum(client.run(time.process_time).values())
            coordinator = run(text, next(outputs), workers) - fixed
            report("The same on Dask: two workers", words, sum(client.run(time.process_time).values()) - before)
            report("The same on Dask: the job's process and the scheduler", words, coordinator)


def parsing(name: str, spec: str, documents: list[Document], scratch: Path) -> None:
    source, *targets = dict.fromkeys(document.lang for document in documents)
    params = Params.model_construct(source=source, targets=targets, parser={"default": spec})
    parse_corpus(list({document.lang: document for document in documents}.values()), params, scratch / name, Workers())
    chosen = taken(documents, WORDS[name])
    seconds = cpu_seconds(lambda: parse_corpus(chosen, params, scratch / name, Workers()))
    report(f"Parsing, `{name}`", count_words(chosen), seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", type=Path)
    parser.add_argument("text", type=Path)
    parser.add_argument("--parsers", help="a folder of Stanza models")
    parser.add_argument("--lang", nargs="+", default=["en", "es"])
    args = parser.parse_args()
    collect_seldom()  # as the command does
    documents = [
        document
        for document in corpora.read(args.text, options=corpora.ReadOptions(labels=False))
        if document.lang in args.lang
    ]
    print(f"{count_words(documents):,} words in {len(documents):,} documents\n")
    print("| Job | Words | Words a CPU second | CPU hours for a billion |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        tagging(args.models / "fast", documents, Path(scratch), with_cluster=True)
        parsing("none", "none", documents, Path(scratch))
        tagging(args.models / "accurate", documents, Path(scratch), with_cluster=False)
        if args.parsers:
            parsing("stanza", args.parsers, documents, Path(scratch))


if __name__ == "__main__":
    main()
