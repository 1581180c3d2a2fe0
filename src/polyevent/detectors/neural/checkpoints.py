"""The state of a training after each epoch, so that an interrupted one goes on to the same result."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import save_file

from polyevent.io.files import atomic_output


@dataclass
class Progress:
    history: list[dict[str, Any]] = field(default_factory=list)  # a row for each finished epoch
    kept: dict[str, torch.Tensor] = field(default_factory=dict)  # the weights to end with, if not the latest


def trained_weights(network: torch.nn.Module) -> dict[str, torch.Tensor]:
    return {name: value.detach() for name, value in network.named_parameters() if value.requires_grad}


def save_checkpoint(path: Path, network: torch.nn.Module, optimiser: torch.optim.Optimizer, progress: Progress) -> None:
    groups = {"weights": trained_weights(network), "kept": progress.kept}
    groups |= {str(number): state for number, state in optimiser.state_dict()["state"].items()}
    tensors = {f"{group}/{name}": value.cpu() for group, members in groups.items() for name, value in members.items()}
    with atomic_output(path) as scratch:
        save_file(tensors, scratch, metadata={"history": json.dumps(progress.history)})


def load_checkpoint(path: Path, network: torch.nn.Module, optimiser: torch.optim.Optimizer) -> Progress:
    groups: dict[str, dict[str, torch.Tensor]] = {}
    with safe_open(path, framework="pt") as stored:
        history = json.loads(stored.metadata()["history"])
        for key in stored.keys():  # noqa: SIM118 (not a mapping)
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = stored.get_tensor(key).clone()
    network.load_state_dict(groups.pop("weights"), strict=False)
    kept = groups.pop("kept", {})
    optimiser.load_state_dict({**optimiser.state_dict(), "state": {int(n): state for n, state in groups.items()}})
    return Progress(history, kept)
