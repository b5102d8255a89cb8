"""The CSV datasets of `tf.contrib.learn.datasets`. To do without them, use pandas or scikit-learn."""

import csv
import os
import tarfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from compat_shims.contrib.learn.downloads import maybe_download

DBPEDIA_URL = "https://github.com/le-scientifique/torchDatasets/raw/master/dbpedia_csv.tar.gz"
# These small tables came with TensorFlow. The copies in scikit-learn have other values, or are gone.
SAMPLES_URL = (
    "https://raw.githubusercontent.com/tensorflow/tensorflow/v1.15.5/"
    "tensorflow/contrib/learn/python/learn/datasets/data/"
)
_DBPEDIA_TABLES = ("train", "test")
_ROWS_PER_SMALL_ROW = 1000


class Dataset(NamedTuple):
    data: Any
    target: Any


class Datasets(NamedTuple):
    train: Any
    validation: Any
    test: Any


def _rows(filename: str) -> list[list[str]]:
    with tf.io.gfile.GFile(filename) as file:
        return list(csv.reader(file))


def _split(rows: list[list[str]], target_dtype: Any, features_dtype: Any, target_column: int) -> Dataset:
    target = np.array([row.pop(target_column) for row in rows], target_dtype)
    return Dataset(np.array(rows, features_dtype), target)


def load_csv_without_header(
    filename: str, target_dtype: Any, features_dtype: Any, target_column: int = -1
) -> Dataset:
    return _split(_rows(filename), target_dtype, features_dtype, target_column)


def load_csv_with_header(
    filename: str, target_dtype: Any, features_dtype: Any, target_column: int = -1
) -> Dataset:
    """The header gives the numbers of rows and features. Rows that the file lacks stay zero."""
    header, *rows = _rows(filename)
    count, width = int(header[0]), int(header[1])
    table = Dataset(np.zeros((count, width), features_dtype), np.zeros(count, target_dtype))
    if rows:
        table.data[: len(rows)], table.target[: len(rows)] = _split(
            rows, target_dtype, features_dtype, target_column
        )
    return table


def shrink_csv(filename: str, ratio: int) -> None:
    with tf.io.gfile.GFile(filename.replace(".", "_small."), "w") as file:
        csv.writer(file).writerows(_rows(filename)[::ratio])


def _sample(name: str) -> str:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "compat_shims")
    return maybe_download(name, str(cache), SAMPLES_URL + name)


def load_iris(data_path: str | None = None) -> Dataset:
    return load_csv_with_header(data_path or _sample("iris.csv"), int, float)


def load_boston(data_path: str | None = None) -> Dataset:
    return load_csv_with_header(data_path or _sample("boston_house_prices.csv"), float, float)


def maybe_download_dbpedia(data_dir: str) -> None:
    members = [f"dbpedia_csv/{table}.csv" for table in _DBPEDIA_TABLES]
    if all(Path(data_dir, member).exists() for member in members):
        return
    Path(data_dir, "dbpedia_csv").mkdir(parents=True, exist_ok=True)
    with tarfile.open(maybe_download("dbpedia_csv.tar.gz", data_dir, DBPEDIA_URL)) as archive:
        for entry in archive:
            content = archive.extractfile(entry)
            if content is not None:
                Path(data_dir, "dbpedia_csv", Path(entry.name).name).write_bytes(content.read())


def load_dbpedia(size: str = "small", test_with_fake_data: bool = False) -> Datasets:
    if test_with_fake_data:
        paths = [_sample(f"text_{table}.csv") for table in _DBPEDIA_TABLES]
    else:
        folder = Path(os.environ.get("TF_EXP_BASE_DIR", ""), "dbpedia_data")
        maybe_download_dbpedia(str(folder))
        paths = [str(folder / "dbpedia_csv" / f"{table}.csv") for table in _DBPEDIA_TABLES]
    stride = _ROWS_PER_SMALL_ROW if size == "small" and not test_with_fake_data else 1
    train, test = (_split(_rows(path)[::stride], np.int32, str, target_column=0) for path in paths)
    return Datasets(train, None, test)


def _load_mnist() -> Datasets:
    from compat_shims.contrib.learn.mnist import load_mnist

    return load_mnist()


DATASETS: dict[str, Callable[..., Any]] = {
    "boston": load_boston,
    "dbpedia": load_dbpedia,
    "iris": load_iris,
    "mnist": _load_mnist,
}


def load_dataset(name: str, size: str = "small", test_with_fake_data: bool = False) -> Any:
    if name not in DATASETS:
        raise ValueError(f"There is no dataset named {name!r}. The names are {', '.join(DATASETS)}.")
    return DATASETS[name](size, test_with_fake_data) if name == "dbpedia" else DATASETS[name]()
