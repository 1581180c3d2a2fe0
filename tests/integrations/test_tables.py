import datasets
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from polyevent import PolyeventError
from polyevent.integrations.tables import ROWS_AT_ONCE, tag_column, tag_dataset, triggers_type

DIED = {
    "start": 3,
    "end": 7,
    "text": "died",
    "type": "Die",
    "score": 0.9,
    "realis": "actual",
    "arguments": [{"start": 0, "end": 2, "text": "He", "role": "Victim", "score": 0.5}],
    "attributes": {"polarity": "POS"},
}
RUSSIAN = "Вчера вечером в городе прошёл сильный дождь, и все улицы были мокрыми."


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
def test_a_column_lines_up_with_its_rows(model, dtype, tmp_path):
    frame = pd.DataFrame({"text": [None, "He died", "", RUSSIAN, "He sang"]}, [7, 7, 3, 3, 1], dtype=dtype)
    frame["triggers"] = tag_column(model, frame["text"], "en")
    assert frame["triggers"].isna().tolist() == [True, False, False, True, False]
    frame.to_parquet(tmp_path / "tagged.parquet")
    assert pq.read_table(tmp_path / "tagged.parquet")["triggers"].to_pylist() == [None, [DIED], [], None, []]
    assert pd.read_parquet(tmp_path / "tagged.parquet").index.tolist() == [7, 7, 3, 3, 1]
    assert frame["triggers"].explode().dropna().to_dict() == {7: DIED}


@pytest.mark.parametrize("texts", [[], [float("nan")], ["He sang"], ["He died"] * 2])
def test_any_column_fits_the_models_type(model, texts):
    column = tag_column(model, pd.Series(texts))
    assert len(column) == len(texts)
    assert pa.array(column, triggers_type(model)).to_pylist() == column.tolist()


def test_a_wrong_column_is_named(model):
    texts = pd.Series(["He died", 5], ["a", "b"])
    with pytest.raises(PolyeventError, match="row 'b': the text is 5"):
        tag_column(model, texts)
    with pytest.raises(PolyeventError, match="lang has another index"):
        tag_column(model, texts, pd.Series(["en", "zh"], ["b", "a"]))
    with pytest.raises(PolyeventError, match="texts is a DataFrame"):
        tag_column(model, texts.to_frame())


def test_a_dataset_whose_first_batch_has_no_events(model, tmp_path):
    texts = ["He died", None, *["He sang"] * ROWS_AT_ONCE]
    dataset = datasets.Dataset.from_dict({"body": texts, "n": range(len(texts))}).select(range(len(texts))[::-1])
    tagged = tag_dataset(model, dataset.with_format("numpy", ["n"]), "en", text_column="body")
    tagged.with_format(None).save_to_disk(tmp_path / "tagged")
    loaded = datasets.load_from_disk(tmp_path / "tagged")
    assert loaded[-3:] == {"body": texts[2::-1], "n": [2, 1, 0], "triggers": [[], None, [DIED]]}
    assert tag_dataset(model, dataset.select([]), text_column="body").features == loaded.features
    assert dataset.column_names == ["body", "n"]


def test_each_split_is_tagged_in_its_rows_languages(model):
    dataset = datasets.Dataset.from_dict({"text": ["He died"] * 2, "language": ["en", "ru"]})
    tagged = tag_dataset(model, datasets.DatasetDict(test=dataset), trust_lang=True)
    assert tagged["test"][:]["triggers"] == [[DIED], None]
    labelled = dataset.class_encode_column("language")
    assert tag_dataset(model, labelled, lang_column="language", trust_lang=True)[:]["triggers"] == [[DIED], None]


def test_a_wrong_dataset_is_named(model):
    dataset = datasets.Dataset.from_dict({"body": ["He died"], "triggers": ["gold"]})
    with pytest.raises(PolyeventError, match=r'has a column "triggers"\. Name another with output_column'):
        tag_dataset(model, dataset, text_column="body")
    with pytest.raises(PolyeventError, match=r'no "text" among \["body", "triggers"\]'):
        tag_dataset(model, dataset, output_column="found")
    with pytest.raises(PolyeventError, match="without streaming"):
        tag_dataset(model, dataset.to_iterable_dataset())
