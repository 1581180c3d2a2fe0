"""The F1 that a model loses when it is exported to Transformers.

    polyevent export --model WORKSPACE/models/accurate --to transformers -o EXPORTED
    python benchmarks/export.py WORKSPACE EXPORTED es tr ja [--split test] [--documents N]

Both sides read each document's raw text. The pipeline computes in the precision that Polyevent uses in torch.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import torch
from transformers import pipeline
from transformers.pipelines import AggregationStrategy
from workspaces import gold_documents

import polyevent
from polyevent.compute.devices import tagging_precision
from polyevent.scoring import score

STRATEGIES = (AggregationStrategy.FIRST, AggregationStrategy.SIMPLE)


def tagged_by(classifier, document):
    """The document as each strategy tags it, from one pass through the network."""
    stride = classifier.tokenizer.model_max_length // 4
    options, _, _ = classifier._sanitize_parameters(stride=stride, aggregation_strategy=STRATEGIES[0])
    outputs = [classifier.forward(inputs) for inputs in classifier.preprocess(document.text, **options)]
    for strategy in STRATEGIES:
        triggers = []
        for found in classifier.postprocess(outputs, strategy):
            words = document.text[found["start"] : found["end"]].lstrip()  # some tokenizers count the space before
            triggers.append(polyevent.Trigger(found["end"] - len(words), found["end"], words, found["entity_group"]))
        yield replace(document, triggers=tuple(triggers))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workspace", type=Path)
    parser.add_argument("exported")
    parser.add_argument("languages", nargs="+")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--documents", type=int, metavar="N", help="the first N of each language (default: all)")
    args = parser.parse_args()
    model = polyevent.load(args.workspace / "models" / "accurate", device="cpu")
    classifier = pipeline(
        "token-classification", model=args.exported, device="cpu", dtype=tagging_precision(torch.device("cpu"))
    )
    for lang in args.languages:
        gold = gold_documents(args.workspace, lang, args.split)[: args.documents]
        full = score(gold, list(model.tag(gold, trust_lang=True))).f1
        line = f"{lang}: {len(gold)} documents, {sum(len(d.triggers) for d in gold)} triggers. Polyevent {full:.1f}"
        for strategy, tagged in zip(
            STRATEGIES, zip(*(tagged_by(classifier, d) for d in gold), strict=True), strict=True
        ):
            exported = score(gold, tagged).f1
            line += f"; {strategy.value} {exported:.1f} ({exported - full:+.1f})"
        print(line, flush=True)


if __name__ == "__main__":
    main()
