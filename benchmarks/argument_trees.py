"""Whether the gated graph layer, over real trees, helps the argument layers.

    python benchmarks/argument_trees.py OUT PARSERS

OUT holds arguments.py's workspaces, and PARSERS has Stanza models for English and Vietnamese. The argument layers learn
from M2E2 on a frozen encoder's states, with and without two graph layers between, and are scored with gold triggers on
M2E2's last fifth and on BKEE's dev split. Freezing makes several seeds affordable, and leaves syntax more to add.
"""

import argparse
import random
import statistics
from dataclasses import replace
from pathlib import Path

import torch
from arguments import with_roles
from workspaces import gold_documents

from polyevent.detectors.card import NetworkCard, read_card
from polyevent.detectors.examples import Divider, batches_of, events_by_sentence, training_examples
from polyevent.detectors.neural.architectures import GraphConvolution
from polyevent.detectors.neural.arguments.describer import Describer
from polyevent.detectors.neural.arguments.head import ArgumentHead
from polyevent.detectors.neural.readers import EncoderReader
from polyevent.detectors.neural.sentences import Sentences
from polyevent.encoders.encoder import Encoder
from polyevent.parsing import load_parser
from polyevent.scoring import score

ENCODER, LAYER_SHARE = "sentence-transformers/LaBSE", 0.67
SEEDS, EPOCHS, BATCH_WORDS, RATE, DROPOUT = (1, 2, 3), 6, 512, 1e-3, 0.1
WIDTH, GRAPH_LAYERS = 256, 2
CPU = torch.device("cpu")


@torch.no_grad()
def event_sentences(documents, parser, reader):
    """For each sentence with an event: its document with only that sentence's triggers, its example and its states."""
    documents, rows = [document for document in documents if document.triggers], []
    for document, trees in zip(documents, parser.parse(documents), strict=True):
        examples = training_examples(document, trees, document.lang, Divider((), ()))
        for number, events in events_by_sentence(examples, document.triggers).items():
            alone = replace(document, id=str(len(rows)), triggers=tuple(document.triggers[at] for at in events))
            rows.append((alone, examples[number], reader(reader.featurise([examples[number]])).states))
    return rows


class Network(torch.nn.Module):
    def __init__(self, card, state_width, has_graph):
        super().__init__()
        self.narrow, self.head = torch.nn.Linear(state_width, WIDTH), ArgumentHead(card, WIDTH, DROPOUT)
        self.graph = GraphConvolution(WIDTH, WIDTH, GRAPH_LAYERS * has_graph, DROPOUT, residual=True)

    def forward(self, examples, states):
        return self.graph(self.narrow(torch.cat(states)), Sentences.of(examples, CPU, self.graph))


def fit(network, rows):
    batches = [[rows[at] for at in batch] for batch in batches_of([row[1] for row in rows], BATCH_WORDS)]
    optimiser = torch.optim.AdamW(network.parameters(), RATE, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, EPOCHS * len(batches), pct_start=0.1)
    for _ in range(EPOCHS):
        for batch in random.sample(batches, len(batches)):
            _, examples, states = zip(*batch, strict=True)
            network.head.loss(network(examples, states), examples, [1.0] * len(batch)).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
    return network.eval()


@torch.no_grad()
def exact_and_overlap(network, rows):
    describer, gold, predicted = Describer(network.head.card, network.head.weights()), [row[0] for row in rows], []
    for document, example, states in rows:
        found = describer.describe(document.text, [example], [network([example], [states]).numpy()], document.triggers)
        predicted.append(replace(document, triggers=tuple(found)))
    scores = score(gold, with_roles(predicted, {a.role for d in gold for t in d.triggers for a in t.arguments}))
    return [scores.counts(view).f1 for view in ("arguments", "arguments_overlap")]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("parsers")
    args = parser.parse_args()
    workspace = args.out / "en"
    card = read_card(workspace / "models/accurate", NetworkCard)
    reader = EncoderReader(Encoder.load(ENCODER, layer_share=LAYER_SHARE, dtype=torch.bfloat16), None).eval()
    english, vietnamese = (
        event_sentences(gold_documents(workspace, lang, split), load_parser(args.parsers, lang), reader)
        for lang, split in (("en", "train"), ("vi", "dev"))
    )
    cut = len(english) * 4 // 5
    for has_graph in (False, True):
        results = []
        for seed in SEEDS:
            random.seed(seed)
            torch.manual_seed(seed)
            network = fit(Network(card, reader.width, has_graph), english[:cut])
            results.append([*exact_and_overlap(network, english[cut:]), *exact_and_overlap(network, vietnamese)])
        cells = (f"{statistics.mean(c):.1f} ± {statistics.stdev(c):.1f}" for c in zip(*results, strict=True))
        print(f"graph layers: {has_graph}; exact and overlap in en, then in vi:", *cells, sep="  ", flush=True)


if __name__ == "__main__":
    main()
