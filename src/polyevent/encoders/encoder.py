"""A Hugging Face encoder in torch: for training, for a GPU, and for architectures other than BERT's."""

import functools
import itertools
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import save_file
from tokenizers import Tokenizer
from tqdm import tqdm

from polyevent.compute.devices import mixed_precision
from polyevent.encoders.adapters import LayerHook, adapter_for
from polyevent.encoders.packing import PackedTokens
from polyevent.encoders.pretrained import load_network, load_tokenizer, wrap_load_errors
from polyevent.encoders.subwords import Splitter
from polyevent.errors import PolyeventError
from polyevent.io.files import write_json

BATCH_SUBWORDS = 2048
TASK = "encoding"
SPECIAL_TOKENS = {
    "pad": ("[PAD]", "<pad>"),
    "unk": ("[UNK]", "<unk>"),
    "cls": ("[CLS]", "<s>"),
    "sep": ("[SEP]", "</s>"),
    "mask": ("[MASK]", "<mask>"),
}


class Encoder(torch.nn.Module):
    def __init__(self, network: Any, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.network, self.tokenizer, self.adapter = network, tokenizer, adapter_for(network.config)(network)
        self.splitter = Splitter(tokenizer, self.adapter.max_length)
        self.subwords = self.splitter.subwords
        self.width: int = network.config.hidden_size

    @classmethod
    def load(
        cls, name: str, dropout: float = 0.0, layer_share: float = 1.0, dtype: torch.dtype = torch.float32
    ) -> "Encoder":
        """`layer_share` of its layers are kept, from the bottom."""

        def configure(config: Any) -> None:
            adapter_for(config).configure(config, dropout, layer_share)

        # Fused attention only pays on a GPU, or for sequences much longer than a sentence.
        network = load_network(name, TASK, dtype, None if torch.cuda.is_available() else "eager", configure)
        if network.config.is_encoder_decoder:
            raise PolyeventError(f"{name}: is an encoder with a decoder. Name an encoder alone, such as XLM-R.")
        with wrap_load_errors(name, TASK) as folder:
            tokenizer = Tokenizer.from_file(str(path)) if (path := folder / "tokenizer.json").is_file() else None
        if getattr(network, "pooler", None) is not None:
            network.pooler = None
        return cls(network, tokenizer or load_tokenizer(name, TASK).backend_tokenizer)

    def save(self, folder: Path) -> None:
        """In half precision, which halves the folder and changes outputs less than bf16 arithmetic does."""
        folder.mkdir(parents=True)
        self.network.config.name_or_path = ""
        self.network.config.to_json_file(folder / "config.json")
        self.save_tokenizer(folder)
        weights = {name: tensor.cpu() for name, tensor in self.network.state_dict().items()}
        halved = {name: tensor.half() if tensor.is_floating_point() else tensor for name, tensor in weights.items()}
        save_file(halved, folder / "model.safetensors", {"format": "pt"})  # `save` would hold two more copies
        shutil.copymode(folder / "config.json", folder / "model.safetensors")  # or only its owner could read it

    def save_tokenizer(self, folder: Path) -> None:
        """Also for `AutoTokenizer`. Left to choose a class by the architecture, it would rebuild the tokenizer with
        that class's defaults, which for BERT lower the case and strip accents."""
        self.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        config: dict[str, Any] = {
            "tokenizer_class": "PreTrainedTokenizerFast",
            "model_max_length": self.adapter.max_length,
            "model_input_names": ["input_ids", "attention_mask"],
            "split_special_tokens": True,  # as in training, "<s>" in a document is text
        }
        for role, spellings in SPECIAL_TOKENS.items():
            # A vocabulary may hold both spellings, one of them as a plain subword. The special ones come first.
            if ids := [number for number in map(self.tokenizer.token_to_id, spellings) if number is not None]:
                config[f"{role}_token"] = self.tokenizer.id_to_token(min(ids))
        write_json(config, folder / "tokenizer_config.json")

    def freeze(self, share: float) -> None:
        """Fix the embeddings and this share of the layers, so that the target's subwords stay beside the source's."""
        self.network.get_input_embeddings().requires_grad_(False)
        layers = self.adapter.layers
        if frozen := int(share * len(layers)):
            first_trained = next(layers[frozen].parameters())
            for parameter in itertools.takewhile(lambda other: other is not first_trained, self.network.parameters()):
                parameter.requires_grad_(False)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def pack(self, sequences: Sequence[Sequence[int]], one_group: bool = False) -> PackedTokens:
        """Of sequences that have their opening and closing."""
        return PackedTokens.of(sequences, self.adapter.max_length, one_group, self.device)

    def forward(self, tokens: PackedTokens, hook: LayerHook | None = None) -> torch.Tensor:
        """The last layer's state for every token, in order."""
        return self.adapter.states(tokens, hook)

    @contextmanager
    def record_input_ranges(self) -> Iterator[dict[str, torch.Tensor]]:
        """For each linear layer, the largest size in each column of what it reads during the block."""
        ranges: dict[str, torch.Tensor] = {}

        def record(name: str, _: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
            largest = inputs[0].abs().amax(dim=0).float()
            ranges[name] = torch.maximum(largest, ranges.get(name, largest))

        with ExitStack() as hooks:
            for name, layer in self.network.named_modules():
                if type(layer) is torch.nn.Linear:
                    hooks.enter_context(layer.register_forward_pre_hook(functools.partial(record, name)))
            yield ranges

    @torch.inference_mode()
    def word_vectors(self, words: Sequence[str], quick: bool = False) -> NDArray[np.float32]:
        """The mean state of each word read alone. `quick` allows bf16, and shows progress."""
        splitter = self.splitter
        sequences = [[*splitter.opening, *self.subwords(word)[: splitter.window], *splitter.closing] for word in words]
        by_length = defaultdict(list)
        for row, sequence in enumerate(sequences):
            by_length[len(sequence)].append(row)
        vectors = np.empty((len(words), self.width), dtype=np.float32)
        progress = tqdm(total=len(words), desc="embed", unit="word", leave=False, disable=not quick)
        with progress, mixed_precision(self.device, quick):
            for length, rows in by_length.items():
                size = max(BATCH_SUBWORDS // length, 1)
                for batch in (rows[start : start + size] for start in range(0, len(rows), size)):
                    ids = torch.tensor([sequences[row] for row in batch], device=self.device)
                    vectors[batch] = self.network(input_ids=ids).last_hidden_state.float().mean(dim=1).cpu().numpy()
                    progress.update(len(batch))
        return vectors
