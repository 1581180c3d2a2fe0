"""A Hugging Face model for a task, such as translation: copied into a folder, and run from there."""

import os
import warnings
from pathlib import Path
from typing import Any

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"  # or Transformers asks the hub to convert old checkpoints

import torch
import transformers

from polyevent.errors import PolyeventError
from polyevent.hardware import choose_device, tagging_precision
from polyevent.lexicon.encoders.hub import model_folder

TASKS = {"translation": "AutoModelForSeq2SeqLM", "entity types": "AutoModelForTokenClassification"}


def _read(name: str, folder: Path, task: str, dtype: torch.dtype) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    safely = {"local_files_only": True, "trust_remote_code": False}
    try:
        network, loaded = getattr(transformers, TASKS[task]).from_pretrained(
            folder, dtype=dtype, weights_only=True, output_loading_info=True, **safely
        )
        with warnings.catch_warnings(action="ignore"):  # Marian's recommends a package that it does not need
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
    except Exception as error:  # `tokenizers` and `safetensors` have no base class in common
        reason = str(error).strip().partition("\n")[0]
        raise PolyeventError(
            f"{name}: cannot be loaded as a model for {task} ({reason:.200}). Get its files again."
        ) from error
    if loaded["missing_keys"]:
        raise PolyeventError(
            f"{name}: its weights lack {min(loaded['missing_keys'])}. Name a model that was trained for {task}."
        )
    return network.eval(), tokenizer


def copy_model(name: str, task: str, folder: Path) -> None:
    """In half precision."""
    for part in _read(name, model_folder(name), task, torch.float16):
        part.save_pretrained(folder)


def open_model(folder: Path, task: str, device: str | None) -> tuple[Any, Any]:
    """The network, in bf16 on hardware that has it, and its tokenizer."""
    if not folder.is_dir():
        raise PolyeventError(f"{folder}: the model for {task} is missing. Copy the whole model again.")
    chosen = choose_device(device)
    network, tokenizer = _read(str(folder), model_folder(str(folder)), task, tagging_precision(chosen))
    return network.to(chosen), tokenizer
