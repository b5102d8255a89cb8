"""The functions that describe a column."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import tensorflow as tf

from compat_shims import tf1
from compat_shims.contrib.columns import kinds


def real_valued_column(
    column_name: str,
    dimension: int = 1,
    default_value: Any = None,
    dtype: tf.DType = tf.float32,
    normalizer: Callable[[Any], Any] | None = None,
) -> Any:
    if not isinstance(dimension, int) or dimension < 1:
        raise ValueError(f"The dimension of {column_name!r} must be a positive integer.")
    if default_value is not None:
        defaults = default_value if isinstance(default_value, list) else [default_value] * dimension
        if len(defaults) != dimension:
            raise ValueError(f"The default of {column_name!r} must have {dimension} values.")
        default_value = tuple(map(float, defaults) if dtype.is_floating else defaults)
    return kinds._RealValuedColumn(column_name, dimension, default_value, dtype, normalizer)


def bucketized_column(source_column: Any, boundaries: Sequence[float]) -> Any:
    if not boundaries or list(boundaries) != sorted(boundaries):
        raise ValueError(f"The boundaries of {source_column.name!r} must be a sorted list that is not empty.")
    return kinds._BucketizedColumn(source_column, tuple(dict.fromkeys(boundaries)))


def sparse_column_with_integerized_feature(
    column_name: str, bucket_size: int, combiner: str = "sum", dtype: tf.DType = tf.int64
) -> Any:
    def ids_of(feature: tf.SparseTensor) -> tf.SparseTensor:
        return feature.with_values(feature.values % bucket_size)

    return kinds._SparseColumnIntegerized(column_name, bucket_size, combiner, dtype, ids_of)


def sparse_column_with_hash_bucket(
    column_name: str,
    hash_bucket_size: int,
    combiner: str = "sum",
    dtype: tf.DType = tf.string,
    hash_keys: Sequence[Sequence[int]] | None = None,
) -> Any:
    def ids_of(feature: tf.SparseTensor) -> tf.SparseTensor:
        words = _as_text(feature).values
        if not hash_keys:
            return feature.with_values(tf.strings.to_hash_bucket_fast(words, hash_bucket_size))
        hashes = (tf.strings.to_hash_bucket_strong(words, hash_bucket_size, key) for key in hash_keys)
        return tf.sparse.concat(1, list(map(feature.with_values, hashes)))

    return kinds._SparseColumnHashed(column_name, hash_bucket_size, combiner, dtype, ids_of)


def sparse_column_with_keys(
    column_name: str,
    keys: Iterable[Any],
    default_value: int = -1,
    combiner: str = "sum",
    dtype: tf.DType = tf.string,
) -> Any:
    known = tuple(keys)

    def ids_of(feature: tf.SparseTensor) -> tf.SparseTensor:
        table = tf1.contrib.lookup.index_table_from_tensor(known, default_value=default_value, dtype=dtype)
        return table.lookup(feature)

    return kinds._SparseColumnKeys(column_name, len(known), combiner, dtype, ids_of)


def sparse_column_with_vocabulary_file(
    column_name: str,
    vocabulary_file: str,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: int = -1,
    combiner: str = "sum",
    dtype: tf.DType = tf.string,
) -> Any:
    if vocab_size is None:
        raise ValueError(f"The column {column_name!r} needs a vocab_size.")

    def ids_of(feature: tf.SparseTensor) -> tf.SparseTensor:
        table = tf1.contrib.lookup.index_table_from_file(
            vocabulary_file, num_oov_buckets, vocab_size, default_value
        )
        return table.lookup(_as_text(feature))

    return kinds._SparseColumnVocabulary(column_name, vocab_size + num_oov_buckets, combiner, dtype, ids_of)


def weighted_sparse_column(
    sparse_id_column: Any, weight_column_name: str, dtype: tf.DType = tf.float32
) -> Any:
    return kinds._WeightedSparseColumn(sparse_id_column, weight_column_name, dtype)


def crossed_column(
    columns: Iterable[Any],
    hash_bucket_size: int,
    combiner: str = "sum",
    ckpt_to_load_from: str | None = None,
    tensor_name_in_ckpt: str | None = None,
    hash_key: int | None = None,
) -> Any:
    ordered = tuple(sorted(columns, key=lambda column: column.name))
    crossable = (kinds.SparseColumn, kinds._BucketizedColumn, kinds._CrossedColumn)
    if len(ordered) < 2 or not all(isinstance(column, crossable) for column in ordered):
        raise ValueError("A cross needs two or more columns that are sparse, bucketized or crossed.")
    checkpoint = _checkpoint(ckpt_to_load_from, tensor_name_in_ckpt)
    return kinds._CrossedColumn(ordered, hash_bucket_size, hash_key, combiner, checkpoint)


def one_hot_column(sparse_id_column: Any) -> Any:
    return kinds._OneHotColumn(sparse_id_column)


def embedding_column(
    sparse_id_column: Any,
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    ckpt_to_load_from: str | None = None,
    tensor_name_in_ckpt: str | None = None,
    max_norm: float | None = None,
    trainable: bool = True,
) -> Any:
    initializer = initializer or tf1.truncated_normal_initializer(
        stddev=1 / math.sqrt(sparse_id_column.length)
    )
    checkpoint = _checkpoint(ckpt_to_load_from, tensor_name_in_ckpt)
    return kinds._EmbeddingColumn(
        sparse_id_column, dimension, combiner, initializer, checkpoint, max_norm, trainable
    )


def infer_real_valued_columns(features: Any) -> list[Any]:
    named = features if isinstance(features, dict) else {"": features}
    return [
        real_valued_column(name, tensor.shape[1:].num_elements(), dtype=tensor.dtype)
        for name, tensor in named.items()
    ]


def create_feature_spec_for_parsing(feature_columns: Any) -> dict[str, Any]:
    columns = feature_columns.values() if isinstance(feature_columns, dict) else feature_columns
    return {name: spec for column in columns for name, spec in column.config.items()}


def _as_text(feature: tf.SparseTensor) -> tf.SparseTensor:
    return feature if feature.dtype == tf.string else feature.with_values(tf.as_string(feature.values))


def _checkpoint(path: str | None, tensor_name: str | None) -> tuple[str, str] | None:
    if path is None and tensor_name is None:
        return None
    if path is None or tensor_name is None:
        raise ValueError("Give both ckpt_to_load_from and tensor_name_in_ckpt, or neither.")
    return path, tensor_name
