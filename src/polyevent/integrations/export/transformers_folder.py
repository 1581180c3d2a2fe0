"""Writing the folder that `pipeline("token-classification")` loads."""

import logging
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from polyevent.compute.processor import has_torch
from polyevent.detectors.card import Card, NetworkCard, read_card
from polyevent.detectors.loading import LoadOptions, local_folder, open_model
from polyevent.detectors.neural.model_files import ENCODER
from polyevent.document import Document
from polyevent.errors import PolyeventError
from polyevent.io.files import atomic_output
from polyevent.io.remote import is_url, redact_url

if TYPE_CHECKING:
    from polyevent.detectors.neural.model import NeuralModel

log = logging.getLogger(__name__)

WEIGHTS = "model.safetensors"
FEW_WORDS = 3  # of a type's triggers in the text, below which the user is told


def export_model(
    location: str | Path,
    output: str | Path,
    documents: Iterable[Document] | None = None,
    options: LoadOptions | None = None,
) -> str:
    """The head is fitted on bundled text and on any `documents`. Gives the `aggregation_strategy` that suits it."""
    if is_url(output) or str(output) == "-":
        raise PolyeventError(f"{redact_url(output)}: the export is a folder on this machine. Name a new folder.")
    with local_folder(location) as folder:
        if (method := read_card(folder, Card).method) != "encoder":
            raise PolyeventError(
                f"{redact_url(location)}: is a {method} model, which has no Transformers encoder. "
                "Export models/accurate from a workspace whose method is encoder."
            )
        if not has_torch():
            raise PolyeventError("export needs torch and Transformers. In Polyevent's checkout, run `pip install .`")
        if Path(output).resolve().is_relative_to(folder.resolve()):
            raise PolyeventError(
                f"{output}: is in the model's folder, which must not change. Name a folder outside it."
            )
        _refuse_taken(Path(output))
        with atomic_output(Path(output).resolve()) as scratch:
            scratch.mkdir()
            strategy = _write(folder, scratch, documents, options or LoadOptions())
            _refuse_taken(Path(output))  # the fitting takes a while
    return strategy


def _refuse_taken(output: Path) -> None:
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise PolyeventError(f"{output}: exists, and the export would replace it. Name a new or empty folder.")


def _write(folder: Path, output: Path, documents: Iterable[Document] | None, options: LoadOptions) -> str:
    from polyevent.integrations.export import texts

    card = read_card(folder, NetworkCard)
    passages = [] if documents is None else texts.sampled_passages(documents, card)
    if documents is not None and not passages:
        raise PolyeventError("the files to fit the export on hold no text. Check them, or leave them out.")
    model = cast("NeuralModel", open_model(folder, options))

    from safetensors.torch import load_file, save_file

    from polyevent.compute.devices import choose_device, tagging_precision
    from polyevent.encoders.encoder import Encoder
    from polyevent.integrations.export import linear_head, model_card

    device = choose_device(options.device)
    encoder = Encoder.load(str(folder / ENCODER), dtype=tagging_precision(device)).to(device)
    config, prefix, head_name = _classifier_layout(encoder.network.config, linear_head.bio_labels(card.types), folder)
    sentences = linear_head.judged_sentences(model, [*texts.bundled_texts(card), *passages])
    weight, bias = linear_head.fit_head(encoder, sentences, card.language(card.source).threshold)

    config.to_json_file(output / "config.json")
    encoder.save_tokenizer(output)
    weights = {f"{prefix}.{name}": tensor for name, tensor in load_file(folder / ENCODER / WEIGHTS).items()}
    save_file(weights | {f"{head_name}.weight": weight, f"{head_name}.bias": bias}, output / WEIGHTS, {"format": "pt"})
    shutil.copymode(output / "config.json", output / WEIGHTS)  # or only its owner could read it
    # Without such a prefix, the pipeline takes all between two spaces for a word, with any punctuation.
    strategy = "first" if getattr(encoder.tokenizer.model, "continuing_subword_prefix", None) else "simple"
    words = sum(len(sentence.ends) for sentence in sentences)
    readme = model_card.readme(card, model.name, strategy, encoder.adapter.max_length, words, bool(passages))
    (output / "README.md").write_text(readme, encoding="utf-8")
    counts = zip(card.types, linear_head.trigger_counts(sentences), strict=True)
    if rare := [name for name, count in counts if count < FEW_WORDS]:
        log.warning(
            "The text that the export was fitted on has few or no events of %s, so it may miss those. "
            "Export again with files of text that has some. They need no labels.",
            ", ".join(rare),
        )
    return strategy


def _classifier_layout(config: Any, labels: list[str], folder: Path) -> tuple[Any, str, str]:
    """The configuration of the encoder's token classifier, and its names for the encoder and for the linear layer."""
    import torch
    import transformers

    config = type(config).from_dict(config.to_dict())
    config.id2label, config.label2id = dict(enumerate(labels)), {label: n for n, label in enumerate(labels)}
    config.name_or_path, config.dtype = "", torch.float32  # the encoder's half precision is only for storage
    shapes = {}
    if type(config) in transformers.MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING:
        with torch.device("meta"):
            network = transformers.AutoModelForTokenClassification.from_config(config, trust_remote_code=False)
        config.architectures, prefix = [type(network).__name__], network.base_model_prefix
        shapes = {
            name: value.shape for name, value in network.state_dict().items() if not name.startswith(f"{prefix}.")
        }
    name = min(shapes, default="").rpartition(".")[0]
    if shapes != {f"{name}.weight": (len(labels), config.hidden_size), f"{name}.bias": (len(labels),)}:
        raise PolyeventError(
            f"{folder}: Transformers has no linear token classifier for its encoder, a {config.model_type}. "
            "Train with an encoder of BERT's kind, such as LaBSE or XLM-R."
        )
    return config, prefix, name
