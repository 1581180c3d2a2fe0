"""The baseline for arguments: xlm-roberta-base tags role spans in a sentence whose trigger is marked.

It is plain token classification, with baseline.py's network. It reads a sentence again for each of its triggers, with
the trigger and its type between markers. arguments.py trains and scores it.
"""

import itertools
import json
import random
from dataclasses import replace
from typing import NamedTuple

import torch
from baseline import SEED, Tagger
from safetensors.torch import load_model, save_model
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from polyevent.compute.devices import choose_device, tagging_precision
from polyevent.document import Argument, Document, Trigger
from polyevent.text.segment import segment

BATCH, ENCODER_RATE, CLASSIFIER_RATE = 16, 7e-5, 1e-3


class Marked(NamedTuple):
    document: Document
    trigger: Trigger
    words: list[str]
    spans: list  # None for a marker


def marked_sentences(document):
    sentences = list(segment(document.text, document.lang)) if document.triggers else []
    for trigger in document.triggers or ():
        spans = next(spans for spans in sentences if trigger.start < spans[-1][1])
        inside = [at for at, (start, end) in enumerate(spans) if start < trigger.end and trigger.start < end]
        words, spans = [document.text[start:end] for start, end in spans], list(spans)
        for at, marker in ((inside[-1] + 1, ">>"), (inside[0], f"<< {trigger.type.split(':')[-1]} :")):
            words.insert(at, marker)
            spans.insert(at, None)
        yield Marked(document, trigger, words, spans)


def batches_of(documents):
    sentences = sorted((each for d in documents for each in marked_sentences(d)), key=lambda each: len(each.words))
    return [sentences[start : start + BATCH] for start in range(0, len(sentences), BATCH)]


def tag_of(trigger, span):
    for argument in trigger.arguments if span else ():
        if argument.start < span[1] and span[0] < argument.end:
            return ("B" if span[0] <= argument.start else "I", argument.role)
    return ("O", None)


def tags_of(roles):
    return [("O", None), *itertools.product("BI", roles)]


def train(documents, folder, epochs):
    random.seed(SEED)
    torch.manual_seed(SEED)
    roles = sorted({a.role for d in documents for t in d.triggers for a in t.arguments})
    tags, batches = tags_of(roles), batches_of(documents)
    tagger = Tagger(tags).to(choose_device()).train()
    groups = [
        {"params": [p for p in tagger.encoder.parameters() if p.requires_grad], "lr": ENCODER_RATE},
        {"params": tagger.classifier.parameters(), "lr": CLASSIFIER_RATE},
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    steps = epochs * len(batches)
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 10, steps)
    for epoch in range(1, epochs + 1):
        random.shuffle(batches)
        total = 0.0
        for batch in tqdm(batches, mininterval=30):
            logits = tagger([each.words for each in batch])
            gold = [tags.index(tag_of(each.trigger, span)) for each in batch for span in each.spans]
            loss = torch.nn.functional.cross_entropy(logits, torch.tensor(gold, device=logits.device))
            loss.backward()
            total += loss.item()
            torch.nn.utils.clip_grad_norm_(tagger.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad(set_to_none=False)
        print(f"baseline, epoch {epoch}: loss {total / len(batches):.3f}", flush=True)
    folder.mkdir(parents=True, exist_ok=True)
    save_model(tagger, str(folder / "weights.safetensors"))
    (folder / "roles.json").write_text(json.dumps(roles))


class ArgumentBaseline:
    def __init__(self, folder):
        self.tags, device = tags_of(json.loads((folder / "roles.json").read_text())), choose_device()
        self.tagger = Tagger(self.tags)
        load_model(self.tagger, folder / "weights.safetensors")
        self.tagger.to(device).eval().encoder.to(tagging_precision(device))

    @torch.inference_mode()
    def read_sentences(self, documents):
        """The pass in which such a network would find the triggers, for timing."""
        sentences = [
            [d.text[start:end] for start, end in spans] for d in documents for spans in segment(d.text, d.lang)
        ]
        sentences.sort(key=len)
        for start in range(0, len(sentences), BATCH):
            self.tagger(sentences[start : start + BATCH]).argmax(1)

    @torch.inference_mode()
    def add_arguments(self, documents):
        found = {}
        for batch in batches_of(documents):
            best = iter(self.tagger([each.words for each in batch]).argmax(1).tolist())
            for document, trigger, _, spans in batch:
                arguments, previous = [], None
                for span, (place, role) in [(span, self.tags[next(best)]) for span in spans]:
                    if span and role:
                        start = arguments.pop().start if place == "I" and role == previous else span[0]
                        arguments.append(Argument(start, span[1], document.text[start : span[1]], role))
                    previous = role if span else previous
                found[document.id, trigger] = replace(trigger, arguments=tuple(arguments))
        return [replace(d, triggers=tuple(found[d.id, t] for t in d.triggers)) for d in documents]
