"""The first layer of a deep model, and the whole of a linear one."""

from collections.abc import Iterable, Mapping
from typing import Any

import tensorflow as tf

from compat_shims import internals, tf1
from compat_shims.contrib.columns import kinds


def input_from_feature_columns(
    columns_to_tensors: Mapping[Any, Any],
    feature_columns: Iterable[Any],
    weight_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
    cols_to_outs: dict[Any, Any] | None = None,
) -> tf.Tensor:
    outputs = {}
    with tf1.variable_scope(scope, "input_from_feature_columns"):
        inputs = _transformations(columns_to_tensors)
        for column in _in_order(feature_columns):
            if not isinstance(column, kinds.DenseColumn):
                raise ValueError(f"Put {column.name!r} in an embedding_column or a one_hot_column.")
            with tf1.variable_scope(None, column.name):
                outputs[column] = kinds.flattened(
                    column._get_dense_tensor(inputs, weight_collections, trainable)
                )
        if cols_to_outs is not None:
            cols_to_outs.update(outputs)
        return tf.concat(list(outputs.values()), axis=1)


def weighted_sum_from_feature_columns(
    columns_to_tensors: Mapping[Any, Any],
    feature_columns: Iterable[Any],
    num_outputs: int,
    weight_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> tuple[tf.Tensor, dict[Any, list[Any]], Any]:
    """Return the sum, the weights of each column, and the bias."""

    def zeros(name: str, shape: list[Any], checkpoint: Any = None) -> list[Any]:
        return kinds.weights(name, shape, tf1.zeros_initializer(), trainable, weight_collections, checkpoint)

    def term_and_weights(column: Any, inputs: Any) -> tuple[tf.Tensor, list[Any]]:
        if isinstance(column, kinds.CategoricalColumn):
            checkpoint = column.checkpoint if isinstance(column, kinds._CrossedColumn) else None
            shards = zeros("weights", [column._num_buckets, num_outputs], checkpoint)
            return kinds.looked_up(shards, column._get_sparse_tensors(inputs), column.combiner), shards
        if not isinstance(column, kinds._RealValuedColumn):
            raise ValueError(f"A linear model takes the sparse column behind {column.name!r} as it is.")
        values = kinds.flattened(inputs.get(column))
        shards = zeros("weight", [values.shape[1], num_outputs])
        return tf.matmul(values, tf.concat(shards, axis=0)), shards

    terms, weights = [], {}
    with tf1.variable_scope(scope, "weighted_sum_from_feature_columns"):
        inputs = _transformations(columns_to_tensors)
        for column in _in_order(feature_columns):
            with tf1.variable_scope(None, column.name):
                term, weights[column] = term_and_weights(column, inputs)
            terms.append(tf.reshape(term, [-1, num_outputs]))
        (bias,) = zeros("bias_weight", [num_outputs])
        return tf.nn.bias_add(tf.add_n(terms), bias), weights, bias


def _transformations(features: Mapping[Any, Any]) -> Any:
    """Its `get` gives a feature, or what a column makes of it, and builds each once."""
    return internals.feature_columns()._LazyBuilder(features)


def _in_order(columns: Iterable[Any]) -> list[Any]:
    return sorted(set(columns), key=lambda column: column.key)
