"""Training speed in words a second, beside Transformers' Trainer on the same encoder and source text.

    python benchmarks/training.py WORKSPACE

WORKSPACE is an `encoder` workspace that has run as far as `translate`. Only the words that a step reads are counted.
"""

import argparse
import contextlib
import os
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import torch
import transformers

from polyevent.compute.devices import tagging_precision
from polyevent.detectors.neural.fitting import Trainer
from polyevent.detectors.neural.settings import TrainSettings
from polyevent.detectors.neural.training import train
from polyevent.detectors.neural.translated import TRANSLATED
from polyevent.io.tables import read_table
from polyevent.lexicon.alignment.space import SharedSpace
from polyevent.lexicon.paths import table_path
from polyevent.params import load_params
from polyevent.parsing.parsers import NeighbourParser
from polyevent.stages.harness import layout
from polyevent.stages.train import read_data

WARM_UP, STEPS = 2, 16
CPU = torch.device("cpu")


class Measured(Exception):
    pass


def polyevent_speed(params, settings, data):
    run_epoch = Trainer._epoch

    def timed(trainer, batches, optimiser, epoch):
        run_epoch(trainer, batches[:WARM_UP], optimiser, epoch)
        chosen, began = batches[WARM_UP : WARM_UP + 2 * STEPS], time.perf_counter()
        run_epoch(trainer, chosen, optimiser, epoch)
        raise Measured(sum(len(example.words) for batch in chosen for example in batch) / (time.perf_counter() - began))

    space = SharedSpace(layout.VECTORS, layout.ALIGNMENT, params.source, CPU)
    try:
        with patch.object(Trainer, "_epoch", timed):
            train(data, space, settings, "encoder", NeighbourParser, seed=0, device=CPU)
    except Measured as result:
        return result.args[0]


def baseline_speed(name, data, tuned):
    """At Trainer's defaults, with bf16 where that is native. `tuned` freezes the embeddings, and groups by length."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForTokenClassification.from_pretrained(name, num_labels=2 * len(data.types) + 1)
    model.get_input_embeddings().requires_grad_(not tuned)
    rows = []
    for document, sentences in data.labelled:
        words = [document.text[token.start : token.end] for sentence in sentences for token in sentence]
        row = tokenizer(words, is_split_into_words=True, truncation=True)
        word_ids = row.word_ids()  # one label for each word; which label does not change the time
        rows.append({**row, "labels": [-100 if w in (None, word_ids[n - 1]) else 0 for n, w in enumerate(word_ids)]})
    steps = []

    class Timed(transformers.Trainer):
        def training_step(self, model, inputs, *rest):
            steps.append((time.perf_counter(), int((inputs["labels"] >= 0).sum())))
            return super().training_step(model, inputs, *rest)

    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(None):
        arguments = transformers.TrainingArguments(
            folder,
            max_steps=WARM_UP + STEPS + 1,
            use_cpu=True,
            bf16=tagging_precision(CPU) == torch.bfloat16,
            save_strategy="no",
            report_to="none",
        )
        if tuned:  # the batches of a corpus sorted by length, spread evenly over it
            rows.sort(key=lambda row: len(row["labels"]))
            firsts = torch.linspace(0, len(rows) - 8, arguments.max_steps + 2)[1:-1].long().tolist()
            rows, arguments.train_sampling_strategy = [row for n in firsts for row in rows[n : n + 8]], "sequential"
        Timed(model, arguments, transformers.DataCollatorForTokenClassification(tokenizer), rows).train()
    return sum(words for _, words in steps[WARM_UP:-1]) / (steps[-1][0] - steps[WARM_UP][0])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workspace", type=Path)
    os.chdir(parser.parse_args().workspace)
    params = load_params()
    settings = params.section("train", TrainSettings)
    data = read_data(
        params, {lang: read_table(table_path(layout.TRANSLATED, lang), TRANSLATED) for lang in params.targets}
    )
    speed = polyevent_speed(params, settings, data)
    print(f"Polyevent: {speed:,.0f} words/s", flush=True)
    for label, tuned in (("Trainer", False), ("Trainer, frozen embeddings, batches of like length", True)):
        trainer_speed = baseline_speed(settings.encoder.name, data, tuned)
        print(
            f"{label}: {trainer_speed:,.0f} words/s. Polyevent is {speed / trainer_speed:.2f} times as fast", flush=True
        )


if __name__ == "__main__":
    main()
