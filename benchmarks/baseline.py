"""The baseline: xlm-roberta-base fine-tuned for token classification with plain Transformers.

    python benchmarks/baseline.py OUT [--targets es pl tr ja] [--target-labels 0] [--split test]
    python benchmarks/baseline.py OUT --english

It learns from the documents that the `minion` recipe learns from, and is scored by the same scorer. It is given
MINION's gold tokens, which Polyevent is not. OUT keeps its weights, which a second run reuses, and its predictions.
With --english it learns from the documents of the `minion-english` recipe, and is scored on English test.
"""

import argparse
import itertools
import json
import random
import re
import time
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import load_model, save_model
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from polyevent import Trigger, corpora
from polyevent.compute.devices import choose_device, mixed_precision
from polyevent.corpora.ingest.assemble import assemble
from polyevent.corpora.ingest.settings import IngestSettings
from polyevent.io import downloads
from polyevent.io.files import open_text
from polyevent.languages import UNSPACED
from polyevent.scoring import score
from polyevent.text.segment import segment

ENCODER, EPOCHS, BATCH, LEARNING_RATE, SEED = "FacebookAI/xlm-roberta-base", 3, 8, 5e-5, 13
PASSAGE_WORDS = 200  # longer documents are cut, so that they fit the encoder's 512 subwords


class Tagger(torch.nn.Module):
    def __init__(self, tags):
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(ENCODER)
        self.encoder = AutoModel.from_pretrained(ENCODER, add_pooling_layer=False)
        self.encoder.embeddings.word_embeddings.requires_grad_(False)
        self.classifier = torch.nn.Linear(self.encoder.config.hidden_size, len(tags))

    def forward(self, passages):
        """The logits of every word in the batch, from the mean of its subwords."""
        inputs = self.tokenizer(passages, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt")
        pooling = torch.zeros(len(passages), max(map(len, passages)), inputs["input_ids"].shape[1])
        for row in range(len(passages)):
            owners = [(word, piece) for piece, word in enumerate(inputs.word_ids(row)) if word is not None]
            pooling[row, [word for word, _ in owners], [piece for _, piece in owners]] = 1
        device = self.classifier.weight.device
        with mixed_precision(device):
            states = self.encoder(**inputs.to(device)).last_hidden_state
        logits = self.classifier((pooling / pooling.sum(2, keepdim=True).clamp(min=1)).to(device) @ states.float())
        return torch.cat([logits[row, : len(words)] for row, words in enumerate(passages)])


def gold_tokens(lang, split):
    """MINION's token offsets by text, for a language whose text does not show them."""
    if not downloads.is_available(name := f"minion/{lang}/{split}.json"):
        return {}
    with open_text(downloads.fetch(name)) as stream:
        records = [json.loads(line)["tokens"] for line in stream]
    return {"".join(row): list(itertools.pairwise([0, *itertools.accumulate(map(len, row))])) for row in records}


def passages_of(document, known):
    if document.text in known:
        spans = known[document.text]
    elif len(UNSPACED.findall(document.text)) > document.text.count(" "):
        spans = [span for sentence in segment(document.text, document.lang) for span in sentence]
    else:
        spans = [match.span() for match in re.finditer(r"\S+", document.text)]
    return [(document, spans[start : start + PASSAGE_WORDS]) for start in range(0, len(spans), PASSAGE_WORDS)]


def batches_of(documents, known):
    passages = sorted((p for document in documents for p in passages_of(document, known)), key=lambda p: len(p[1]))
    return [passages[start : start + BATCH] for start in range(0, len(passages), BATCH)]


def words_of(batch):
    return [[document.text[start:end] for start, end in spans] for document, spans in batch]


def tag_of(document, start, end):
    for trigger in document.triggers:
        if trigger.start < end and start < trigger.end:
            return ("B" if start <= trigger.start else "I", trigger.type)
    return ("O", None)


def train(tagger, tags, documents):
    batches = batches_of(documents, {})
    optimiser = torch.optim.AdamW([p for p in tagger.parameters() if p.requires_grad], LEARNING_RATE, fused=True)
    steps = EPOCHS * len(batches)
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 10, steps)
    tagger.train()
    for _ in range(EPOCHS):
        random.shuffle(batches)
        for batch in tqdm(batches, mininterval=10):
            logits = tagger(words_of(batch))
            gold = [tags.index(tag_of(document, *span)) for document, spans in batch for span in spans]
            torch.nn.functional.cross_entropy(logits, torch.tensor(gold, device=logits.device)).backward()
            torch.nn.utils.clip_grad_norm_(tagger.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()


@torch.inference_mode()
def predict(tagger, tags, documents, known, scored):
    tagger.eval()
    found = {document.id: [] for document in documents}
    for batch in batches_of(documents, known):
        best = iter(tagger(words_of(batch)).argmax(1).tolist())
        for document, spans in batch:
            previous = None
            for start, end in spans:
                place, kind = tags[next(best)]
                if place == "I" and kind == previous:
                    start = found[document.id].pop().start
                if kind:
                    found[document.id].append(Trigger(start, end, document.text[start:end], kind))
                previous = kind
    return [replace(d, triggers=tuple(t for t in found[d.id] if t.type in scored), fields={}) for d in documents]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("--targets", nargs="+", default=["es", "pl", "tr", "ja"])
    parser.add_argument("--target-labels", default="0")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--english", action="store_true")
    args = parser.parse_args()
    random.seed(SEED)
    torch.manual_seed(SEED)
    if args.english:
        english = {"all": "minion/en/dev.json", "split": {"train": 0.8, "dev": 0.2}, "test": "minion/en/test.json"}
        corpus = assemble("en", [], IngestSettings(schema="minion16", corpora={"en": english}))
    else:
        settings = IngestSettings(schema="minion16", benchmark="minion", target_labels=args.target_labels)
        corpus = assemble("en", args.targets, settings)
    tags = [("O", None), *itertools.product("BI", corpus.types)]
    tagger = Tagger(tags).to(choose_device())
    args.out.mkdir(parents=True, exist_ok=True)
    weights = args.out / f"weights-{'english' if args.english else args.target_labels}.safetensors"
    if weights.exists():
        load_model(tagger, weights)
    else:
        began = time.process_time()
        train(tagger, tags, corpus.train)
        save_model(tagger, str(weights))
        print(f"trained in {(time.process_time() - began) / 60:.1f} CPU minutes")
    for lang in ["en"] if args.english else args.targets:
        gold = [document for document in corpus.gold[args.split] if document.lang == lang]
        scored = corpus.gold_card[lang]["types"] or corpus.types
        predicted = predict(tagger, tags, gold, gold_tokens(lang, args.split), scored)
        corpora.write(predicted, args.out / f"{lang}.{args.split}.jsonl")
        figures = score(gold, predicted)
        print(
            f"{lang}: precision {figures.precision:.1f}, recall {figures.recall:.1f}, F1 {figures.f1:.1f}", flush=True
        )


if __name__ == "__main__":
    main()
