"""The kinds of column. `tf.feature_column` and the canned Estimators accept them too, as in 1.15.

A layer puts its columns in the order of their `key`, which shows these classes' names and first fields.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import tensorflow as tf

from compat_shims import internals, tf1
from compat_shims.contrib.columns.crossing import hashed_cross

_core = internals.feature_columns()


class Column:
    name: Any
    config: Any
    """How to parse the features that the column reads."""

    @property
    def key(self) -> str:
        return repr(self)

    @property
    def _parse_example_spec(self) -> Any:
        return self.config


class CategoricalColumn(Column, _core._CategoricalColumn):  # type: ignore[misc,name-defined]
    """Its transformed feature is a sparse tensor of ids below `length`."""

    length: Any
    combiner: Any

    @property
    def _num_buckets(self) -> Any:
        return self.length

    def _get_sparse_tensors(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> Any:
        return self.IdWeightPair(inputs.get(self), None)


class DenseColumn(Column, _core._DenseColumn):  # type: ignore[misc,name-defined]
    """It gives `width` floats for each example."""

    width: Any

    @property
    def _variable_shape(self) -> tf.TensorShape:
        return tf.TensorShape([self.width])

    def _get_dense_tensor(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> Any:
        return inputs.get(self)


def flattened(tensor: Any) -> Any:
    """Join all the dimensions after the first."""
    if isinstance(tensor, tf.SparseTensor):
        return tf.sparse.reshape(tensor, [tensor.dense_shape[0], tf.reduce_prod(tensor.dense_shape[1:])])
    width = tensor.shape[1:].num_elements()
    return tf.reshape(tensor, [tf.shape(tensor)[0], -1] if width is None else [-1, width])


def _as_sparse(tensor: Any, absent: Any) -> tf.SparseTensor:
    if isinstance(tensor, tf.SparseTensor):
        return tensor
    tensor = flattened(tensor)
    indices = tf.where(tf.not_equal(tensor, absent))
    return tf.SparseTensor(indices, tf.gather_nd(tensor, indices), tf.shape(tensor, tf.int64))


@dataclass(frozen=True)
class SparseColumn(CategoricalColumn):
    column_name: str
    size: int
    combiner: str = field()
    dtype: tf.DType
    ids_of: Callable[[tf.SparseTensor], tf.SparseTensor] = field(repr=False, compare=False)

    @property
    def name(self) -> str:
        return self.column_name

    @property
    def length(self) -> int:
        return self.size

    @property
    def config(self) -> dict[str, Any]:
        return {self.name: tf.io.VarLenFeature(self.dtype)}

    def _transform_feature(self, inputs: Any) -> tf.SparseTensor:
        feature = inputs.get(self.name)
        return self.ids_of(_as_sparse(feature, "" if feature.dtype == tf.string else -1))


class _SparseColumnHashed(SparseColumn): ...


class _SparseColumnIntegerized(SparseColumn): ...


class _SparseColumnKeys(SparseColumn): ...


class _SparseColumnVocabulary(SparseColumn): ...


@dataclass(frozen=True)
class _WeightedSparseColumn(CategoricalColumn):
    sparse_id_column: SparseColumn
    weight_column_name: str
    dtype: tf.DType

    @property
    def name(self) -> str:
        return f"{self.sparse_id_column.name}_weighted_by_{self.weight_column_name}"

    @property
    def length(self) -> int:
        return self.sparse_id_column.length

    @property
    def combiner(self) -> str:
        return self.sparse_id_column.combiner

    @property
    def config(self) -> dict[str, Any]:
        return self.sparse_id_column.config | {self.weight_column_name: tf.io.VarLenFeature(self.dtype)}

    def _transform_feature(self, inputs: Any) -> tf.SparseTensor:
        return tf.cast(_as_sparse(inputs.get(self.weight_column_name), 0), tf.float32)

    def _get_sparse_tensors(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> Any:
        return self.IdWeightPair(inputs.get(self.sparse_id_column), inputs.get(self))


@dataclass(frozen=True)
class _RealValuedColumn(DenseColumn):
    column_name: str
    dimension: int
    default_value: tuple[float, ...] | None
    dtype: tf.DType
    normalizer: Callable[[Any], Any] | None = field(repr=False)

    @property
    def name(self) -> str:
        return self.column_name

    @property
    def width(self) -> int:
        return self.dimension

    @property
    def key(self) -> str:
        return repr(self).replace(repr(self.name), self.name, 1)

    @property
    def config(self) -> dict[str, Any]:
        default = self.default_value and list(self.default_value)
        return {self.name: tf.io.FixedLenFeature([self.dimension], self.dtype, default)}

    def _transform_feature(self, inputs: Any) -> tf.Tensor:
        feature = inputs.get(self.name)
        return tf.cast(self.normalizer(feature) if self.normalizer else feature, tf.float32)


@dataclass(frozen=True)
class _BucketizedColumn(CategoricalColumn, DenseColumn):
    source_column: _RealValuedColumn
    boundaries: tuple[float, ...]
    combiner = "sum"

    @property
    def name(self) -> str:
        return f"{self.source_column.name}_bucketized"

    @property
    def length(self) -> int:
        return len(self.boundaries) + 1

    @property
    def width(self) -> int:
        return self.length * self.source_column.dimension

    _num_buckets = width

    @property
    def config(self) -> dict[str, Any]:
        return self.source_column.config

    def _transform_feature(self, inputs: Any) -> tf.Tensor:
        values = tf.reshape(inputs.get(self.source_column), [-1, self.source_column.dimension])
        return tf.cast(tf.raw_ops.Bucketize(input=values, boundaries=self.boundaries), tf.int64)

    def _get_sparse_tensors(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> Any:
        # Each dimension has buckets of its own.
        ids = inputs.get(self) + tf.range(0, self.width, self.length, dtype=tf.int64)
        return self.IdWeightPair(_as_sparse(ids, -1), None)

    def _get_dense_tensor(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> Any:
        return tf.reshape(tf.one_hot(inputs.get(self), self.length), [-1, self.width])


@dataclass(frozen=True)
class _CrossedColumn(CategoricalColumn):
    columns: tuple[CategoricalColumn, ...]
    hash_bucket_size: int
    hash_key: int | None
    combiner: str = field()
    checkpoint: tuple[str, str] | None

    @property
    def name(self) -> str:
        return "_X_".join(column.name for column in self.columns)

    @property
    def length(self) -> int:
        return self.hash_bucket_size

    @property
    def config(self) -> dict[str, Any]:
        return {name: spec for column in self.columns for name, spec in column.config.items()}

    def _crossed_features(self, inputs: Any) -> Iterator[Any]:
        for column in self.columns:
            if isinstance(column, _CrossedColumn):
                yield from column._crossed_features(inputs)
            elif isinstance(column, SparseColumn):
                yield inputs.get(column.name)  # The values themselves, and not their ids.
            else:
                yield column._get_sparse_tensors(inputs).id_tensor

    def _transform_feature(self, inputs: Any) -> tf.SparseTensor:
        return hashed_cross(list(self._crossed_features(inputs)), self.hash_bucket_size, self.hash_key)


@dataclass(frozen=True)
class _OneHotColumn(DenseColumn):
    sparse_id_column: CategoricalColumn

    @property
    def name(self) -> str:
        return f"{self.sparse_id_column.name}_one_hot"

    @property
    def length(self) -> Any:
        return self.sparse_id_column.length

    width = length

    @property
    def config(self) -> Any:
        return self.sparse_id_column.config

    def _transform_feature(self, inputs: Any) -> tf.Tensor:
        ids, weights = self.sparse_id_column._get_sparse_tensors(inputs)
        rows = tf.one_hot(tf.sparse.to_dense(flattened(ids), default_value=-1), self.length)
        if weights is not None:
            rows *= tf.sparse.to_dense(flattened(weights))[..., tf.newaxis]
        return tf.reduce_sum(rows, axis=1)


@dataclass(frozen=True)
class _EmbeddingColumn(DenseColumn):
    sparse_id_column: CategoricalColumn
    dimension: int
    combiner: str
    initializer: Any = field(repr=False)
    checkpoint: tuple[str, str] | None
    max_norm: float | None
    trainable: bool

    @property
    def name(self) -> str:
        return f"{self.sparse_id_column.name}_embedding"

    @property
    def length(self) -> Any:
        return self.sparse_id_column.length

    @property
    def width(self) -> int:
        return self.dimension

    @property
    def config(self) -> Any:
        return self.sparse_id_column.config

    def _transform_feature(self, inputs: Any) -> Any:
        return self.sparse_id_column._get_sparse_tensors(inputs)

    def _get_dense_tensor(self, inputs: Any, weight_collections: Any = None, trainable: Any = None) -> Any:
        shape, is_trainable = [self.length, self.dimension], bool(trainable and self.trainable)
        shards = weights(
            "weights", shape, self.initializer, is_trainable, weight_collections, self.checkpoint
        )
        return looked_up(shards, inputs.get(self), self.combiner, self.max_norm)


def weights(
    name: str, shape: Any, initializer: Any, trainable: bool, collections: Any, checkpoint: Any = None
) -> list[Any]:
    """Make a model variable, and return its shards. `checkpoint` is a path and the name to load from it."""
    keys = {*(collections or ()), tf1.GraphKeys.GLOBAL_VARIABLES, tf1.GraphKeys.MODEL_VARIABLES}
    variable = tf1.get_variable(
        name, shape, tf.float32, initializer, trainable=trainable, collections=[*keys]
    )
    shards = [variable] if isinstance(variable, tf.Variable) else list(variable)
    if checkpoint:
        tf1.train.init_from_checkpoint(checkpoint[0], {checkpoint[1]: shards})
    return shards


def looked_up(shards: list[Any], ids_and_weights: Any, combiner: str, max_norm: float | None = None) -> Any:
    ids, id_weights = (None if tensor is None else flattened(tensor) for tensor in ids_and_weights)
    return tf1.nn.safe_embedding_lookup_sparse(shards, ids, id_weights, combiner, max_norm=max_norm)
