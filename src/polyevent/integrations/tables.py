"""Tagging a pandas column or a Hugging Face dataset, with one result for each row."""

import itertools
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from polyevent.corpora import trigger_codec
from polyevent.corpora.records import find_name, shown
from polyevent.detectors.tag_arguments import Languages
from polyevent.detectors.tagger import Tagger
from polyevent.errors import PolyeventError

if TYPE_CHECKING:
    import pandas as pd

ROWS_AT_ONCE = 1000


def tag_column(
    model: Tagger,
    texts: "pd.Series",
    lang: Languages = None,
    *,
    threshold: float | None = None,
    trust_lang: bool = False,
) -> "pd.Series":
    """Each text's triggers, under the same index. A text that is missing or could not be tagged has a missing value."""
    import pandas as pd

    if not isinstance(texts, pd.Series):
        raise PolyeventError(f'texts is a {type(texts).__name__}. Give one column, such as frame["text"].')
    if isinstance(lang, pd.Series) and not lang.index.equals(texts.index):
        raise PolyeventError("lang has another index than the texts. Give two columns of one data frame.")
    cells = zip(texts.index, texts.astype(object).where(texts.notna(), None), strict=True)
    column = _triggers(model, cells, lang, threshold=threshold, trust_lang=trust_lang)
    # Not in a nested Arrow dtype, from which pandas writes Parquet files that it cannot read.
    return pd.Series(column.to_pylist(), texts.index, object, "triggers")


def tag_dataset(
    model: Tagger,
    dataset: Any,
    lang: str | None = None,
    *,
    text_column: str = "text",
    lang_column: str | None = None,
    output_column: str = "triggers",
    threshold: float | None = None,
    trust_lang: bool = False,
) -> Any:
    """A `datasets.Dataset`, or each one in a `DatasetDict`, with a further column of triggers.

    Not with `Dataset.map`, which would pickle the model for its cache, and guess the column's type from the first rows.
    """
    import datasets

    def tagged(table: Any) -> Any:
        if not isinstance(table, datasets.Dataset):
            raise PolyeventError(
                f"dataset is a {type(table).__name__}. Give a Dataset or a DatasetDict, loaded without streaming."
            )
        if output_column in table.column_names:
            raise PolyeventError(f"the dataset has a column {shown(output_column)}. Name another with output_column.")
        strings = [name for name, kind in table.features.items() if "string" in getattr(kind, "dtype", "")]
        languages: Languages = lang
        if name := lang_column or (lang is None and find_name(strings, ["lang", "language"])):
            languages = (code or lang for code in _cells(table, name, "lang_column"))
        cells = enumerate(_cells(table, text_column, "text_column"))
        column = _triggers(model, cells, languages, threshold=threshold, trust_lang=trust_lang)
        return table.add_column(output_column, column)

    if isinstance(dataset, datasets.DatasetDict):
        return datasets.DatasetDict({split: tagged(table) for split, table in dataset.items()})
    return tagged(dataset)


def triggers_type(model: Tagger) -> pa.ListType:
    """Of a row's triggers. It has the fields that the model gives, whatever the texts hold."""
    kinds = {field.name: field.type for field in trigger_codec.arrow_type(with_arguments=True)}
    argument = [field for field in kinds["arguments"].value_type if field.name != "fragments"]
    attributes = [(name, pa.string()) for name in model.attributes if name != "realis"]
    kinds |= {"arguments": pa.list_(pa.struct(argument)), "attributes": pa.struct(attributes)}  # datasets has no maps
    is_given = {"fragments": False, "realis": "realis" in model.attributes}
    is_given |= {"arguments": bool(model.roles), "attributes": bool(attributes)}
    return pa.list_(pa.struct([(name, kind) for name, kind in kinds.items() if is_given.get(name, True)]))


def _cells(dataset: Any, wanted: str, option: str) -> Iterator[Any]:
    """As plain values, whatever format the dataset is set to. A class label is its name."""
    if not (name := find_name(dataset.column_names, [wanted])):
        raise PolyeventError(
            f"no {shown(wanted)} among {shown(dataset.column_names)}. Name the right one with {option}."
        )
    batches = dataset.with_format(None).select_columns(name).iter(ROWS_AT_ONCE)
    cells = itertools.chain.from_iterable(batch[name] for batch in batches)
    labels = dict(enumerate(getattr(dataset.features[name], "names", ())))
    return map(labels.get, cells) if labels else cells


def _triggers(model: Tagger, cells: Iterable[tuple[Any, Any]], lang: Languages, **options: Any) -> pa.ChunkedArray:
    """`cells` are each row's label, and its text or None."""

    def checked(label: Any, text: Any) -> str | None:
        if not isinstance(text, str | None):
            raise PolyeventError(f"row {label!r}: the text is {text!r:.60}. Give a string, or a missing value.")
        return text

    texts, originals = itertools.tee(itertools.starmap(checked, cells))
    rows = (
        None if text is None or tagged.triggers is None else list(map(trigger_codec.encode, tagged.triggers))
        for tagged, text in zip(model.tag((text or "" for text in texts), lang, **options), originals, strict=True)
    )
    kind, batches = triggers_type(model), iter(lambda: list(itertools.islice(rows, ROWS_AT_ONCE)), [])
    return pa.chunked_array([pa.array(batch, kind) for batch in batches], kind)
