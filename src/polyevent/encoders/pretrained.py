"""Loading any Hugging Face model: from local files, with no code or kernel from the hub."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from polyevent.compute.devices import choose_device, tagging_precision
from polyevent.encoders.hub import model_folder
from polyevent.errors import PolyeventError

TASKS = {
    "encoding": "AutoModel",
    "translation": "AutoModelForSeq2SeqLM",
    "entity types": "AutoModelForTokenClassification",
}
SAFELY = {"local_files_only": True, "trust_remote_code": False}


@contextmanager
def wrap_load_errors(name: str, task: str) -> Iterator[Path]:
    """Gives the model's folder, and turns any failure to read it into one error."""
    folder = model_folder(name)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield folder
    except Exception as error:  # `tokenizers` and `safetensors` raise nothing narrower
        reason = str(error).strip().partition("\n")[0]
        raise PolyeventError(
            f"{name}: cannot be loaded as a model for {task} ({reason:.200}). Get its files again."
        ) from error


def load_network(
    name: str,
    task: str,
    dtype: torch.dtype,
    attention: str | None = None,
    configure: Callable[[Any], object] = lambda config: None,
) -> Any:
    """`configure` may change the model's configuration first."""
    with wrap_load_errors(name, task) as folder:
        config = transformers.AutoConfig.from_pretrained(folder, **SAFELY)
        configure(config)
        network, loaded = getattr(transformers, TASKS[task]).from_pretrained(
            folder,
            config=config,
            dtype=dtype,
            weights_only=True,
            output_loading_info=True,
            use_kernels=False,  # by default, layers on a GPU are replaced by binaries from the hub
            attn_implementation=attention,  # even None overrides config.json, which may name such a binary
            **SAFELY,
        )
    if missing := [key for key in loaded["missing_keys"] if not key.startswith("pooler.")]:
        raise PolyeventError(
            f"{name}: its weights lack {min(missing)}, which would be random. "
            f"Get its files again, or name a model that was trained for {task}."
        )
    return network.eval()


def load_tokenizer(name: str, task: str) -> Any:
    # Marian's recommends a package that it does not need.
    with wrap_load_errors(name, task) as folder, warnings.catch_warnings(action="ignore"):
        return transformers.AutoTokenizer.from_pretrained(folder, **SAFELY)


def copy_model(name: str, task: str, folder: Path) -> None:
    """In half precision."""
    for part in (load_network(name, task, torch.float16), load_tokenizer(name, task)):
        part.save_pretrained(folder)


def load_for_inference(folder: Path, task: str, device: str | None) -> tuple[Any, Any]:
    """The network, in bf16 on hardware that has it, and its tokenizer."""
    if not folder.is_dir():
        raise PolyeventError(f"{folder}: the model for {task} is missing. Copy the whole model again.")
    chosen = choose_device(device)
    return load_network(str(folder), task, tagging_precision(chosen)).to(chosen), load_tokenizer(str(folder), task)
