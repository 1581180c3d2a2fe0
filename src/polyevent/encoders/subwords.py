"""The subwords that an encoder reads for a word, and for a sentence."""

import functools
import itertools
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from tokenizers import Tokenizer, models

from polyevent.languages import UNSPACED
from polyevent.text.spelling import simplified

WORD_START = "▁"
CACHED_WORDS = 1 << 18
MAX_LENGTH = 512


def max_length_of(config: Any) -> int:
    """The most tokens in a sequence. RoBERTa's positions start at 2, and its configuration counts those two."""
    return min(getattr(config, "max_position_embeddings", MAX_LENGTH + 2) - 2, MAX_LENGTH)


def windows(length: int, size: int) -> list[tuple[int, int, int]]:
    """Overlapping windows as (start, first kept, end of kept): each position is kept once, away from the edges."""
    if length <= size:
        return [(0, 0, length)]
    starts = [*range(0, length - size, max(size // 2, 1)), length - size]
    cuts = [0, *((earlier + size + later) // 2 for earlier, later in itertools.pairwise(starts)), length]
    return list(zip(starts, cuts, cuts[1:], strict=False))


class SentenceTokens(NamedTuple):
    sequences: list[list[int]]  # one for each window, with its opening and closing
    kept: list[range]  # in each, the tokens that stand for the sentence's subwords
    counts: list[int]  # each word's number of subwords


class Splitter:
    """Safe to call from several threads."""

    def __init__(self, tokenizer: Tokenizer, max_length: int) -> None:
        self.tokenizer = tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "<s>" in a document is text
        framed = tokenizer.encode("a")
        first = framed.special_tokens_mask.index(0)
        last = len(framed) - framed.special_tokens_mask[::-1].index(0)
        self.opening, self.closing = framed.ids[:first], framed.ids[last:]
        self.window = max_length - len(self.opening) - len(self.closing)
        self.subwords = functools.lru_cache(CACHED_WORDS)(self._subwords)

    def sentence(self, words: Iterable[str], lang: str) -> SentenceTokens:
        pieces = [self.subwords(simplified(word, lang)) for word in words]
        ids = list(itertools.chain.from_iterable(pieces))
        spans, shift = windows(len(ids), self.window), len(self.opening)
        return SentenceTokens(
            [[*self.opening, *ids[start : start + self.window], *self.closing] for start, _, _ in spans],
            [range(shift + first - start, shift + stop - start) for start, first, stop in spans],
            list(map(len, pieces)),
        )

    def _subwords(self, word: str) -> tuple[int, ...]:
        """As in running text: after a space, unless it is punctuation or of a script that has no spaces."""
        word = word.encode(errors="replace").decode()
        spaced = word[:1].isalnum() and not UNSPACED.match(word)
        ids, tokens = self._encode(f" {word}" if spaced else word)
        if len(ids) > 1 and tokens[0] == WORD_START and (not spaced or tokens[1].startswith(WORD_START)):
            ids = ids[1:]
        elif ids and not spaced and (bare := self._id_of(tokens[0].removeprefix(WORD_START))):
            ids[0] = bare
        return tuple(ids) or self.subwords("-")  # the tokenizer may erase a control character

    def _encode(self, text: str) -> tuple[list[int], list[str]]:
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        return encoding.ids, encoding.tokens

    def _id_of(self, token: str) -> int | None:
        return self.tokenizer.token_to_id(token)


class PruningSplitter(Splitter):
    """Gives the same subwords, but for each new word it shows the tokenizer only the pieces that occur in that word.

    To index the whole vocabulary of XLM-R or LaBSE, the tokenizer takes most of a second and up to 300 MB.
    """

    def __init__(self, description: dict[str, Any], max_length: int) -> None:
        """`description` is the content of a `tokenizer.json` whose model is Unigram or WordPiece."""
        self._model, self._lock = description["model"], threading.Lock()
        vocabulary, self._is_unigram = self._model.pop("vocab"), "unk_id" in self._model
        if self._is_unigram:
            self._ids = {piece: number for number, (piece, _) in enumerate(vocabulary)}
            self._scores = [score for _, score in vocabulary]
            self._unknown = vocabulary[self._model["unk_id"]][0]
            # An unknown character's score is set by the lowest, so that piece must always be shown.
            self._always = [self._unknown, vocabulary[self._scores.index(min(self._scores))][0]]
            least = {"vocab": [[self._unknown, 0.0]], "unk_id": 0}
        else:
            self._ids, self._unknown = vocabulary, self._model["unk_token"]
            self._always, least = [self._unknown], {"vocab": {self._unknown: vocabulary[self._unknown]}}
        self._longest = max(map(len, self._ids))
        super().__init__(Tokenizer.from_buffer(orjson.dumps(description | {"model": self._model | least})), max_length)

    def _encode(self, text: str) -> tuple[list[int], list[str]]:
        with self._lock:
            self.tokenizer.model = self._pruned(text)
            _, tokens = super()._encode(text)
        return [self._ids.get(token, self._ids[self._unknown]) for token in tokens], tokens

    def _id_of(self, token: str) -> int | None:
        return self._ids.get(token)

    def _pruned(self, text: str) -> models.Model:
        normaliser, prefix = self.tokenizer.normalizer, self._model.get("continuing_subword_prefix", "")
        parts = self.tokenizer.pre_tokenizer.pre_tokenize_str(normaliser.normalize_str(text) if normaliser else text)
        substrings = {
            opening + part[start:stop]
            for part, _ in parts
            for start in range(len(part))
            for opening in [prefix if start else ""]
            for stop in range(start + 1, min(start + self._longest, len(part)) + 1)
        }
        pieces = dict.fromkeys([*self._always, *filter(self._ids.__contains__, substrings)])
        if self._is_unigram:
            return models.Unigram([(piece, self._scores[self._ids[piece]]) for piece in pieces], unk_id=0)
        return models.WordPiece(
            {piece: self._ids[piece] for piece in pieces},
            unk_token=self._unknown,
            continuing_subword_prefix=prefix,
            max_input_chars_per_word=self._model["max_input_chars_per_word"],
        )


def load_splitter(path: Path, max_length: int) -> Splitter:
    """From a `tokenizer.json`, as quickly as its kind allows."""
    description = orjson.loads(content := path.read_bytes())
    model = description["model"]
    is_unigram = model.get("type") == "Unigram" and model["unk_id"] is not None and not model.get("byte_fallback")
    is_plain = description["pre_tokenizer"] and all(token["special"] for token in description["added_tokens"])
    if is_plain and (is_unigram or model.get("type") == "WordPiece"):
        return PruningSplitter(description, max_length)
    return Splitter(Tokenizer.from_buffer(content), max_length)
