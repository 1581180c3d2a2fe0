"""A detector class written by the user, from one Python file."""

import sys
import types
from pathlib import Path

from torch import nn

from polyevent.detectors.neural.architectures import BODIES, Body
from polyevent.errors import PolyeventError
from polyevent.io.files import open_text


def body_of(detector: str, path: Path | None) -> Body:
    """Runs the file, if there is one. Not through `import`, which would write a `__pycache__` into a model."""
    if path is None:
        return BODIES[detector]
    name = detector.partition(":")[2]
    with open_text(path, newline=None) as stream:
        source = stream.read()
    module = sys.modules["polyevent_detector_plugin"] = types.ModuleType("polyevent_detector_plugin")
    try:
        exec(compile(source, path, "exec"), module.__dict__)
    except Exception as error:
        raise PolyeventError(f"{path}: running it raised {error!r}. Mend the file.") from error
    body = getattr(module, name, None)
    if not (isinstance(body, type) and issubclass(body, nn.Module)):
        raise PolyeventError(f"{path}: has no torch.nn.Module named {name}. Define it, or correct train.detector.")
    return body
