"""Why the selector does not choose better senses than the first candidate.

    python benchmarks/selector.py WORKSPACE

WORKSPACE has a trained model, and languages with PUD treebanks. Beside what the trained selector does, this trains one
of the same form on PUD's real translations, in five folds: a signal that no zero-shot run has.
"""

import argparse
import os

import numpy as np
import torch

from polyevent.detectors.neural.selector import CandidateBatch, Selector
from polyevent.detectors.neural.torch_storage import load_selector
from polyevent.detectors.neural.training import selector_weights
from polyevent.detectors.neural.translated import TRANSLATED, translated_examples
from polyevent.experiments.pud import judged_sentences
from polyevent.io.tables import read_table
from polyevent.lexicon.alignment.space import SharedSpace
from polyevent.lexicon.paths import table_path
from polyevent.params import load_params
from polyevent.stages.harness import layout

FOLDS, EPOCHS, BATCH = 5, 4, 16
CPU = torch.device("cpu")


def describe_choices(source, target, space):
    examples = translated_examples(read_table(table_path(layout.TRANSLATED, target), TRANSLATED), source, target)
    weights = selector_weights(load_selector(layout.ACCURATE), examples, space)
    words = [pair for example in examples for pair in zip(example.labels, example.candidates, strict=True)]
    rows = [(*word, np.argmax(shares)) for word, shares in zip(words, weights, strict=True) if len(shares) > 1]
    triggers = [row for row in rows if row[0].types]
    print(f"words with a choice: {len(rows):,}, of which triggers: {len(triggers) / len(rows):.1%}")
    for name, group in (("triggers", triggers), ("other words", [row for row in rows if not row[0].types])):
        print(f"{name}: not the first candidate for {np.mean([chosen > 0 for *_, chosen in group]):.1%}")
    first, second = (space.lookup(target, [candidates.words[rank] for _, candidates, _ in triggers]) for rank in (0, 1))
    shuffled = np.random.default_rng(0).permutation(first)
    cosines = [(first * other).sum(axis=1).mean() for other in (second, shuffled)]
    print("cosine of a trigger's first candidate to its second: {:.2f}; to another trigger's: {:.2f}".format(*cosines))


def taught(sentences, space):
    """A selector trained to put its weight on the candidates that are in the real translation."""
    torch.manual_seed(0)
    selector = Selector(space.dimensions())
    optimiser = torch.optim.Adam(selector.parameters(), 2e-3)
    for _ in range(EPOCHS):
        for start in range(0, len(sentences), BATCH):
            examples, verdicts = zip(*sentences[start : start + BATCH], strict=True)
            weights = selector(CandidateBatch.of(examples, space, CPU)).softmax(dim=1)
            rows = [[*row, *[False] * (weights.shape[1] - len(row))] for sentence in verdicts for row in sentence]
            right = torch.tensor(rows)
            (-(weights * right).sum(dim=1)[right.any(dim=1)].log().mean()).backward()
            optimiser.step()
            optimiser.zero_grad()
    return selector.eval()


def picks(selector, sentences, space):
    """For each judged word: whether the chosen, the first and any candidate is right, and whether the choice moved."""
    examples, verdicts = zip(*sentences, strict=True)
    pairs = zip(
        (row for sentence in verdicts for row in sentence),
        selector_weights(selector, list(examples), space),
        strict=True,
    )
    return [(right[np.argmax(shares)], right[0], any(right), np.argmax(shares) > 0) for right, shares in pairs if right]


def describe_pud(source, target, space):
    sentences, _ = judged_sentences(source, target)
    trained = np.array(picks(load_selector(layout.ACCURATE), sentences, space))
    chosen, first, best, moved = trained.T
    print(f"PUD, {len(trained):,} words: chosen {chosen.mean():.1%}, first {first.mean():.1%}, any {best.mean():.1%}")
    print(f"it leaves the first for {moved.sum()}: {(chosen & ~first).sum()} mended, {(first & ~chosen).sum()} spoilt")
    folds = [sentences[fold::FOLDS] for fold in range(FOLDS)]
    found = []
    for held in folds:
        found += picks(
            taught([sentence for fold in folds if fold is not held for sentence in fold], space), held, space
        )
    print(f"taught by the real translations: chosen {np.array(found)[:, 0].mean():.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workspace")
    os.chdir(parser.parse_args().workspace)
    params = load_params()
    space = SharedSpace(layout.VECTORS, layout.ALIGNMENT, params.source, CPU)
    for target in params.targets:
        print(f"{params.source} to {target}")
        describe_choices(params.source, target, space)
        describe_pud(params.source, target, space)


if __name__ == "__main__":
    main()
