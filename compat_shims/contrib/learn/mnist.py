"""MNIST as NumPy arrays. To do without it, use `tf.keras.datasets.mnist` and `tf.data`."""

import gzip
import math
import struct
from typing import IO, Any

import numpy as np
import tensorflow as tf

from compat_shims.contrib.learn.datasets import Datasets
from compat_shims.contrib.learn.downloads import local_files

DEFAULT_SOURCE_URL = "https://storage.googleapis.com/cvdf-datasets/mnist/"
_FILES = [f"{part}-{kind}-ubyte.gz" for part in ("train", "t10k") for kind in ("images-idx3", "labels-idx1")]
# An IDX file starts with this plus its number of dimensions, if it holds bytes.
_IDX_OF_BYTES = 0x800
_FAKE_COUNT, _FAKE_PIXELS, _DIGITS = 10000, 784, 10


def _read_idx(file: IO[bytes], rank: int) -> Any:
    print("Extracting", file.name)
    header = struct.Struct(f">{1 + rank}I")
    try:
        content = gzip.decompress(file.read())
        magic, *shape = header.unpack_from(content)
        if magic != _IDX_OF_BYTES + rank:
            raise ValueError(f"its magic number is {magic}")
        return np.frombuffer(content, np.uint8, math.prod(shape), header.size).reshape(shape)
    except (EOFError, ValueError, gzip.BadGzipFile, struct.error) as error:
        raise ValueError(f"{file.name} is not a whole MNIST file ({error}). Delete or replace it.") from None


def extract_images(f: IO[bytes]) -> Any:
    return _read_idx(f, rank=3)[..., np.newaxis]


def extract_labels(f: IO[bytes], one_hot: bool = False, num_classes: int = _DIGITS) -> Any:
    labels = _read_idx(f, rank=1)
    return dense_to_one_hot(labels, num_classes) if one_hot else labels


def dense_to_one_hot(labels_dense: Any, num_classes: int) -> Any:
    return np.eye(num_classes)[labels_dense.ravel()]


class DataSet:
    """Images and labels, which `next_batch` shuffles in place. Programs set the private attributes too."""

    def __init__(
        self,
        images: Any,
        labels: Any,
        fake_data: bool = False,
        one_hot: bool = False,
        dtype: Any = tf.float32,
        reshape: bool = True,
        seed: int | None = None,
    ) -> None:
        # This seeds NumPy for the whole program, or without any seed makes it random again.
        graph_seed, op_seed = tf.compat.v1.get_seed(seed)
        np.random.seed(graph_seed if seed is None else op_seed)
        dtype = tf.as_dtype(dtype).base_dtype
        if dtype not in (tf.float32, tf.uint8):
            raise TypeError(f"Images can be float32 or uint8, but not {dtype.name}.")
        if not fake_data:
            if len(images) != len(labels):
                raise ValueError(f"There are {len(images)} images but {len(labels)} labels.")
            if reshape:
                images = images.reshape(len(images), images.shape[1] * images.shape[2])
            if dtype == tf.float32:
                images = images.astype(np.float32) * (1.0 / 255.0)
        self.one_hot = one_hot
        self._images, self._labels = images, labels
        self._num_examples = _FAKE_COUNT if fake_data else len(images)
        self._epochs_completed = self._index_in_epoch = 0

    @property
    def images(self) -> Any:
        return self._images

    @property
    def labels(self) -> Any:
        return self._labels

    @property
    def num_examples(self) -> int:
        return self._num_examples

    @property
    def epochs_completed(self) -> int:
        return self._epochs_completed

    def next_batch(self, batch_size: int, fake_data: bool = False, shuffle: bool = True) -> tuple[Any, Any]:
        """A batch that reaches past the end of an epoch is filled from the next."""
        if fake_data:
            label = [int(digit == 0) for digit in range(_DIGITS)] if self.one_hot else 0
            return [[1] * _FAKE_PIXELS] * batch_size, [label] * batch_size
        if shuffle and self._epochs_completed == self._index_in_epoch == 0:
            self._shuffle()
        remaining = self._num_examples - self._index_in_epoch
        if batch_size <= remaining:
            return self._take(batch_size)
        last_images, last_labels = self._take(remaining)
        self._epochs_completed += 1
        self._index_in_epoch = 0
        if shuffle:
            self._shuffle()
        images, labels = self._take(batch_size - remaining)
        return np.concatenate([last_images, images]), np.concatenate([last_labels, labels])

    def _shuffle(self) -> None:
        order = np.random.permutation(self._num_examples)
        self._images, self._labels = self.images[order], self.labels[order]

    def _take(self, count: int) -> tuple[Any, Any]:
        rows = slice(self._index_in_epoch, self._index_in_epoch + count)
        self._index_in_epoch += count
        return self._images[rows], self._labels[rows]


def read_data_sets(
    train_dir: str,
    fake_data: bool = False,
    one_hot: bool = False,
    dtype: Any = tf.float32,
    reshape: bool = True,
    validation_size: int = 5000,
    seed: int | None = None,
    source_url: str | None = DEFAULT_SOURCE_URL,
) -> Datasets:
    if fake_data:
        return Datasets(*(DataSet([], [], True, one_hot, dtype, seed=seed) for _ in Datasets._fields))
    arrays = []
    urls = {name: (source_url or DEFAULT_SOURCE_URL) + name for name in _FILES}
    for name, path in zip(_FILES, local_files(train_dir, urls), strict=True):
        with tf.io.gfile.GFile(path, "rb") as file:
            arrays.append(extract_images(file) if "images" in name else extract_labels(file, one_hot))
    images, labels, test_images, test_labels = arrays
    if not 0 <= validation_size <= len(images):
        raise ValueError(f"validation_size must be from 0 to {len(images)}, but is {validation_size}.")
    parts = [
        (images[validation_size:], labels[validation_size:]),
        (images[:validation_size], labels[:validation_size]),
        (test_images, test_labels),
    ]
    return Datasets(*(DataSet(*part, dtype=dtype, reshape=reshape, seed=seed) for part in parts))


def load_mnist(train_dir: str = "MNIST-data") -> Datasets:
    return read_data_sets(train_dir)
