"""Give each combination of feature values the bucket that it had in 1.15, so that trained weights fit."""

from typing import Any

import tensorflow as tf

SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY = 0xDECAFCAFFE
# Without a hash key, contrib mixed the values in a way of its own, which no op has any more.
_GOLDEN_RATIO = 0x9E3779B97F4A7800 - 2**64
_SEPARATOR = " "


def hashed_cross(features: list[Any], bucket_count: int, hash_key: int | None) -> tf.SparseTensor:
    if hash_key:
        return tf.sparse.cross_hashed(features, bucket_count, hash_key)
    # TensorFlow still finds the combinations, which pass through it as text.
    combinations = tf.sparse.cross(list(map(_as_numerals, features)), separator=_SEPARATOR)
    numerals = tf.strings.split(combinations.values, _SEPARATOR).flat_values
    numbers = tf.reshape(tf.strings.to_number(numerals, tf.int64), [-1, len(features)])
    mixed = tf.constant(SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY, tf.int64)
    for number in tf.unstack(numbers, axis=1):
        shifted = tf.bitwise.left_shift(mixed, 10) + tf.bitwise.right_shift(mixed, 4)
        mixed = tf.bitwise.bitwise_xor(mixed, number + _GOLDEN_RATIO + shifted)
    # The remainder is that of the unsigned number.
    wrapped = tf.cast(mixed < 0, tf.int64) * (2**64 % bucket_count)
    return combinations.with_values((mixed % bucket_count + wrapped) % bucket_count)


def _as_numerals(feature: Any) -> Any:
    if isinstance(feature, tf.SparseTensor):
        return feature.with_values(_as_numerals(feature.values))
    if feature.dtype == tf.string:
        hashes = tf.bitcast(tf.fingerprint(tf.reshape(feature, [-1])), tf.int64)
        feature = tf.reshape(hashes, tf.shape(feature))
    return tf.as_string(feature)
