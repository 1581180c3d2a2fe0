"""`polyevent serve` under load, with one Spanish sentence in each request.

    python benchmarks/service.py MODELS BASELINE       # both models, and a plain FastAPI wrapper around Transformers
    python benchmarks/service.py MODELS --soak 1000000 # the fast model's memory over so many requests

MODELS holds `fast` and `accurate`, and BASELINE is a folder that baseline.py wrote. The load generator runs in this
process, on the same cores: each of its connections sends a request as soon as its last one is answered. It needs
NTREX, as ntrex/ in the folder that POLYEVENT_MIRROR names.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import os
import re
import socket
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil
from news import sentences_in

from polyevent.corpora.schemas import MINION16

SENTENCES, CONNECTIONS = 1997, 16
REQUESTS = {"fast": 30_000, "accurate": 1500, "baseline": 200}
WARM_UP = 2 * CONNECTIONS


def baseline_app():
    """What one writes without Polyevent, with baseline.py's weights. uvicorn calls this."""
    import torch
    from baseline import ENCODER
    from fastapi import FastAPI
    from safetensors.torch import load_file
    from transformers import AutoModelForTokenClassification, pipeline

    from polyevent.compute.devices import tagging_precision

    labels = ["O", *(f"{place}-{kind}" for place in "BI" for kind in MINION16)]
    network = AutoModelForTokenClassification.from_pretrained(ENCODER, id2label=dict(enumerate(labels)))
    weights = load_file(Path(os.environ["BASELINE"], "weights-0.safetensors"))
    network.load_state_dict({re.sub("^encoder", "roberta", name): value for name, value in weights.items()})
    network.to(tagging_precision(torch.device("cpu")))
    app, find = FastAPI(), pipeline("token-classification", network, tokenizer=ENCODER, aggregation_strategy="first")

    @app.post("/tag")
    async def tag(body: dict):  # one at a time, since a tokenizer cannot be shared between threads
        found = find([document["text"] for document in body["documents"]])
        return {"documents": [[span | {"score": float(span["score"])} for span in spans] for spans in found]}

    return app


@contextlib.contextmanager
def running(*command, **variables):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = psutil.Popen([sys.executable, "-m", *command, "--port", str(port)], env=os.environ | variables)
    try:
        while True:
            with contextlib.suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                break
            if server.poll() is not None:
                raise subprocess.CalledProcessError(server.returncode, command)
            time.sleep(0.2)
        yield server, port
    finally:
        server.kill()


def requests_without_end():
    """Each text is numbered, so that no two are the same."""
    for number, text in enumerate(itertools.cycle(sentences_in("spa", range(SENTENCES)))):
        body = json.dumps({"documents": [{"text": f"{text} {number}", "lang": "es"}]}).encode()
        head = b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
        yield head % len(body) + body


async def load(port, requests):
    """Requests a second, and the median and 99th percentile of their times in milliseconds."""
    seconds = []

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in requests:
            sent = time.perf_counter()
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            assert head.startswith(b"HTTP/1.1 200"), head + body
            seconds.append(time.perf_counter() - sent)
        writer.close()

    began = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(CONNECTIONS)))
    percentiles = statistics.quantiles(seconds, n=100)
    return len(seconds) / (time.perf_counter() - began), 1000 * percentiles[49], 1000 * percentiles[98]


def measure(name, service, counts):
    requests = requests_without_end()
    with service as (server, port):
        asyncio.run(load(port, itertools.islice(requests, WARM_UP)))
        for count, total in zip(counts, itertools.accumulate(counts), strict=True):
            rate, median, slow = asyncio.run(load(port, itertools.islice(requests, count)))
            figures = f"{rate:,.0f} a second, median {median:.1f} ms, p99 {slow:.1f} ms"
            print(f"{name}, {total:,} requests: {figures}, {server.memory_info().rss >> 20} MB", flush=True)
    return rate


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", type=Path)
    parser.add_argument("baseline", nargs="?")
    parser.add_argument("--soak", type=int, metavar="N")
    args = parser.parse_args()
    ours = {name: running("polyevent", "serve", "--model", args.models / name) for name in ("fast", "accurate")}
    if args.soak:
        measure("fast", ours["fast"], [args.soak // 10] * 10)
        return
    rates = {name: measure(name, service, [REQUESTS[name]]) for name, service in ours.items()}
    if args.baseline:
        wrapper = ["uvicorn", "service:baseline_app", "--factory", "--app-dir", Path(__file__).parent]
        rate = measure("baseline", running(*wrapper, "--no-access-log", BASELINE=args.baseline), [REQUESTS["baseline"]])
        print(*(f"{name}: {value / rate:.1f} times the baseline" for name, value in rates.items()), sep="\n")


if __name__ == "__main__":
    main()
