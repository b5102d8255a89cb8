"""The lookup tables of `tf.contrib.lookup`."""

from typing import Any

import tensorflow as tf

from compat_shims.data.annotations import Integer

__all__ = [
    "index_table_from_file",
    "index_table_from_tensor",
    "index_to_string_table_from_file",
    "index_to_string_table_from_tensor",
]


def index_table_from_file(
    vocabulary_file: Any = None,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: Integer = -1,
    *,
    key_dtype: tf.DType = tf.string,
    name: str | None = None,
    key_column_index: int = tf.lookup.TextFileIndex.WHOLE_LINE,
    value_column_index: int = tf.lookup.TextFileIndex.LINE_NUMBER,
    delimiter: str = "\t",
) -> tf.lookup.StaticHashTable:
    """Return a table from each line of a file to its int64 line number. The file is read at once.

    To do without it, give a `tf.lookup.TextFileInitializer` to `tf.lookup.StaticHashTable`, or to
    `tf.lookup.StaticVocabularyTable` if there are buckets.
    """
    initializer = tf.lookup.TextFileInitializer(
        vocabulary_file,
        tf.int64 if key_dtype.is_integer else key_dtype,
        key_column_index,
        tf.int64,
        value_column_index,
        vocab_size,
        delimiter,
    )
    return _index_table(initializer, num_oov_buckets, default_value, name)


def index_table_from_tensor(
    mapping: Any,
    num_oov_buckets: int = 0,
    default_value: Integer = -1,
    *,
    dtype: tf.DType = tf.string,
    name: str | None = None,
) -> tf.lookup.StaticHashTable:
    """Return a table from each item of `mapping` to its int64 position.

    To do without it, give a `tf.lookup.KeyValueTensorInitializer` to `tf.lookup.StaticHashTable`, or to
    `tf.lookup.StaticVocabularyTable` if there are buckets.
    """
    keys = tf.cast(mapping, tf.int64) if dtype.is_integer else tf.convert_to_tensor(mapping, dtype)
    initializer = tf.lookup.KeyValueTensorInitializer(keys, tf.range(tf.size(keys, tf.int64)))
    return _index_table(initializer, num_oov_buckets, default_value, name)


def index_to_string_table_from_file(
    vocabulary_file: Any,
    vocab_size: int | None = None,
    default_value: Any = "UNK",
    name: str | None = None,
    key_column_index: int = tf.lookup.TextFileIndex.LINE_NUMBER,
    value_column_index: int = tf.lookup.TextFileIndex.WHOLE_LINE,
    delimiter: str = "\t",
) -> tf.lookup.StaticHashTable:
    """Return a table from each int64 line number of a file to that line. The file is read at once.

    To do without it, give a `tf.lookup.TextFileInitializer` to `tf.lookup.StaticHashTable`.
    """
    initializer = tf.lookup.TextFileInitializer(
        vocabulary_file, tf.int64, key_column_index, tf.string, value_column_index, vocab_size, delimiter
    )
    return tf.lookup.StaticHashTable(initializer, default_value, name)


def index_to_string_table_from_tensor(
    mapping: Any, default_value: Any = "UNK", name: str | None = None
) -> tf.lookup.StaticHashTable:
    """Return a table from each int64 position in `mapping` to the string there.

    To do without it, give a `tf.lookup.KeyValueTensorInitializer` to `tf.lookup.StaticHashTable`.
    """
    words = tf.convert_to_tensor(mapping, tf.string)
    initializer = tf.lookup.KeyValueTensorInitializer(tf.range(tf.size(words, tf.int64)), words)
    return tf.lookup.StaticHashTable(initializer, default_value, name)


def _index_table(
    initializer: Any, bucket_count: int, default_value: Integer, name: str | None
) -> tf.lookup.StaticHashTable:
    if bucket_count < 0:
        raise ValueError(f"num_oov_buckets must not be negative, got {bucket_count}.")
    if bucket_count == 0:
        return tf.lookup.StaticHashTable(initializer, default_value, name)
    return _TableWithBuckets(initializer, default_value, name, bucket_count)


class _TableWithBuckets(tf.lookup.StaticHashTable):  # type: ignore[misc]
    """Unlike `StaticVocabularyTable`, takes int32 keys, and hashes any key whose id is the default value."""

    def __init__(self, initializer: Any, default_value: Integer, name: str | None, bucket_count: int) -> None:
        super().__init__(initializer, default_value, name)
        self._bucket_count = bucket_count

    def size(self, name: str | None = None) -> tf.Tensor:
        return super().size(name) + self._bucket_count

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        if isinstance(keys, (tf.SparseTensor, tf.RaggedTensor)):
            return keys.with_values(self.lookup(keys.values, name))
        keys = tf.convert_to_tensor(keys)
        if keys.dtype.is_integer:
            keys = tf.cast(keys, tf.int64)
        ids = super().lookup(keys, name)
        text = tf.strings.as_string(keys) if keys.dtype.is_integer else keys
        buckets = super().size() + tf.strings.to_hash_bucket_fast(text, self._bucket_count)
        return tf.where(tf.equal(ids, self.default_value), buckets, ids)
