"""The detector's first layer: a vector for each word, from static vectors or from an encoder."""

import functools
import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional

from polyevent.detectors.examples import Example
from polyevent.detectors.selector import Choice, Options
from polyevent.hardware import mixed_precision
from polyevent.lexicon.space import SharedSpace
from polyevent.lexicon.spelling import simplified
from polyevent.parsing.segment import segment

if TYPE_CHECKING:
    from polyevent.lexicon.encoder import Encoder


class VectorReader(nn.Module):
    """`liu2019`: the vector of each word, or of its chosen translation."""

    def __init__(self, space: SharedSpace, device: torch.device) -> None:
        super().__init__()
        self.space, self.device, self.width = space, device, space.dimensions()

    def forward(self, examples: Sequence[Example], choice: Choice | None) -> tuple[Tensor, Sequence[Example]]:
        if choice is None:
            vectors = self._lookup(examples)
        else:
            options = choice.options
            vectors = choice.weights[:, :1] * options.words + (choice.weights[:, 1:, None] * options.candidates).sum(1)
        return vectors * self.width**0.5, examples

    def _lookup(self, examples: Sequence[Example]) -> Tensor:
        runs = itertools.groupby(examples, lambda example: example.lang)
        blocks = [self.space.lookup(lang, [word for example in run for word in example.words]) for lang, run in runs]
        return torch.cat([torch.from_numpy(block) for block in blocks]).to(self.device)


@functools.lru_cache(1 << 17)
def _words_of(translation: str, lang: str, capital: bool) -> tuple[str, ...]:
    """A candidate as the target's text would be divided, so that one word may become several."""
    text = translation[:1].upper() + translation[1:] if capital else translation
    return tuple(text[start:end] for spans in segment(text, lang) for start, end in spans) or (text,)


def windows(length: int, size: int) -> list[tuple[int, int, int]]:
    """Overlapping windows as (start, first kept, end of kept): each position is kept once, away from the edges."""
    if length <= size:
        return [(0, 0, length)]
    starts = [*range(0, length - size, max(size // 2, 1)), length - size]
    cuts = [0, *((earlier + size + later) // 2 for earlier, later in itertools.pairwise(starts)), length]
    return list(zip(starts, cuts, cuts[1:], strict=False))


class EncoderReader(nn.Module):
    """`encoder`: the mean state of each word's subwords, after the chosen translations are written in."""

    def __init__(self, encoder: "Encoder") -> None:
        super().__init__()
        self.encoder, self.width = encoder, encoder.width
        # Frozen, the target's subwords stay where pretraining put them, beside the source's.
        encoder.network.get_input_embeddings().requires_grad_(False)

    def forward(self, examples: Sequence[Example], choice: Choice | None) -> tuple[Tensor, Sequence[Example]]:
        nudges = None
        if choice is not None:
            examples, nudges = self._translate(examples, choice)
        words = [[self.encoder.subwords(simplified(word, e.lang)) for word in e.words] for e in examples]
        device = self.encoder.device
        sizes = torch.tensor([len(word) for sentence in words for word in sentence], device=device)
        owners = torch.repeat_interleave(sizes)
        sentences = [list(itertools.chain.from_iterable(sentence)) for sentence in words]
        states = self._encode(sentences, None if nudges is None else nudges.index_select(0, owners))
        return states.new_zeros(len(sizes), self.width).index_add(0, owners, states) / sizes[:, None], examples

    def _translate(self, examples: Sequence[Example], choice: Choice) -> tuple[list[Example], Tensor | None]:
        """The rewritten sentences, and zeros to add to each word's input that carry the gradient to the selector."""
        picks, rewritten, counts = iter(choice.picked), [], []
        for example in examples:
            parts = [
                _words_of(example.candidates[i].words[pick - 1], example.target, word[0].isupper()) if pick else (word,)
                for (i, word), pick in zip(enumerate(example.words), picks, strict=False)
            ]
            rewritten.append(example.divided(parts))
            counts += map(len, parts)
        if not choice.weights.requires_grad:
            return rewritten, None
        nudges = ((choice.weights - choice.weights.detach())[:, 1:, None] * self._inputs(examples, choice.options)).sum(
            1
        )
        return rewritten, nudges.index_select(0, torch.repeat_interleave(torch.tensor(counts, device=nudges.device)))

    def _inputs(self, examples: Sequence[Example], options: Options) -> Tensor:
        """Each candidate's mean input embedding: words × J × width."""
        width, bags = options.priors.shape[1], []
        for example in examples:
            for own in example.candidates:
                bags += [*map(self.encoder.subwords, own.words), *[()] * (width - len(own.words))]
            bags += [()] * (width * (len(example.words) - len(example.candidates)))
        ids, offsets = (
            torch.tensor(list(values), dtype=torch.long, device=self.encoder.device)
            for values in (itertools.chain.from_iterable(bags), itertools.accumulate(map(len, bags[:-1]), initial=0))
        )
        embeddings = self.encoder.network.get_input_embeddings().weight
        return functional.embedding_bag(ids, embeddings, offsets).unflatten(0, (-1, width))

    def _encode(self, sentences: list[list[int]], nudges: Tensor | None) -> Tensor:
        """The last layer's state for every subword, in order."""
        encoder, device = self.encoder, self.encoder.device
        rows: list[list[int]] = []
        kept: list[tuple[int, int, int]] = []
        for ids in sentences:
            for start, first, stop in windows(len(ids), encoder.window):
                kept.append((len(rows), first - start + len(encoder.opening), stop - first))
                rows.append([*encoder.opening, *ids[start : start + encoder.window], *encoder.closing])
        longest = max(map(len, rows))
        padded = torch.tensor([row + [0] * (longest - len(row)) for row in rows], device=device)
        present = torch.arange(longest, device=device) < torch.tensor(list(map(len, rows)), device=device)[:, None]
        places = torch.tensor([row * longest + first + i for row, first, n in kept for i in range(n)], device=device)
        inputs = encoder.network.get_input_embeddings()(padded)
        if nudges is not None:
            inputs = inputs.flatten(0, 1).index_add(0, places, nudges).view_as(inputs)
        with mixed_precision(device):
            states = encoder.network(inputs_embeds=inputs, attention_mask=present).last_hidden_state
        return states.flatten(0, 1).index_select(0, places).float()
