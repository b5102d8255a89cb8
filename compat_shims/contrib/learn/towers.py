"""The linear and the deep part of the canned `contrib.learn` models, with 1.15's variables and optimizers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from compat_shims import tf1
from compat_shims.contrib.columns.kinds import Column
from compat_shims.contrib.columns.layers import input_from_feature_columns, weighted_sum_from_feature_columns

_DEEP_RATE, _LINEAR_RATE = 0.05, 0.2


@dataclass
class Tower:
    columns: Sequence[Any]
    optimizer: Any
    clip_norm: float | None

    name = ""
    """That of its variable scope, and of the collection of its variables."""

    def scope(self) -> Any:
        # One machine has one shard, which still shows in the names of the optimizer's variables.
        return tf1.variable_scope(self.name, partitioner=tf1.min_max_variable_partitioner(0))

    def logits(self, features: dict[Any, Any], width: int, is_training: bool) -> tf.Tensor:
        raise NotImplementedError

    def train(self, loss: tf.Tensor, counts_step: bool = True) -> Any:
        raise NotImplementedError

    def _has_contrib_columns(self) -> bool:
        return all(isinstance(column, Column) for column in self.columns)

    def _optimize(self, loss: tf.Tensor, rate: float, usual_optimizer: str, counts_step: bool) -> Any:
        return tf1.contrib.layers.optimize_loss(
            loss,
            tf1.train.get_global_step(),
            rate,
            self.optimizer() if callable(self.optimizer) else self.optimizer or usual_optimizer,
            clip_gradients=self.clip_norm,
            variables=[one for one in tf1.get_collection(self.name) if one.trainable],
            name=self.name,
            summaries=[],
            increment_global_step=counts_step,
        )


@dataclass
class Deep(Tower):
    hidden_units: Sequence[int]
    activation_fn: Any
    dropout: float | None

    name = "dnn"

    def logits(self, features: dict[Any, Any], width: int, is_training: bool) -> tf.Tensor:
        layers, activation = tf1.contrib.layers, self.activation_fn
        if isinstance(activation, str):
            activation = {"relu": tf.nn.relu, "sigmoid": tf.sigmoid, "tanh": tf.tanh}[activation]
        with tf1.variable_scope("input_from_feature_columns") as input_scope:
            if self._has_contrib_columns():
                net = input_from_feature_columns(features, self.columns, [self.name], scope=input_scope)
            else:
                net = tf1.feature_column.input_layer(features, self.columns, [self.name])
        for index, units in enumerate(self.hidden_units):
            net = layers.fully_connected(
                net, units, activation, variables_collections=[self.name], scope=f"hiddenlayer_{index}"
            )
            if self.dropout is not None and is_training:
                net = layers.dropout(net, keep_prob=1 - self.dropout)
        return layers.fully_connected(net, width, None, variables_collections=[self.name], scope="logits")

    def train(self, loss: tf.Tensor, counts_step: bool = True) -> Any:
        return self._optimize(loss, _DEEP_RATE, "Adagrad", counts_step)


class Linear(Tower):
    name = "linear"

    @property
    def rate(self) -> float:
        return min(_LINEAR_RATE, 1 / math.sqrt(len(self.columns)))

    def logits(self, features: dict[Any, Any], width: int, is_training: bool) -> tf.Tensor:
        if self._has_contrib_columns():
            scope = tf1.get_variable_scope()
            return weighted_sum_from_feature_columns(features, self.columns, width, [self.name], scope=scope)[
                0
            ]
        return tf1.feature_column.linear_model(features, self.columns, width, weight_collections=[self.name])

    def train(self, loss: tf.Tensor, counts_step: bool = True) -> Any:
        return self._optimize(loss, self.rate, "Ftrl", counts_step)


class LinearAlone(Linear):
    """With no deep part, the optimizer's variables have other names, and a named optimizer a fixed rate."""

    def train(self, loss: tf.Tensor, counts_step: bool = True) -> Any:
        optimizer = self.optimizer or tf1.train.FtrlOptimizer(self.rate)
        if isinstance(optimizer, str):
            optimizer = tf1.contrib.layers.OPTIMIZER_CLS_NAMES[optimizer](_LINEAR_RATE)
        elif callable(optimizer):
            optimizer = optimizer()
        variables = tf1.get_collection(self.name)
        gradients = tf.gradients(loss, variables)
        if self.clip_norm:
            gradients, _ = tf.clip_by_global_norm(gradients, self.clip_norm)
        return optimizer.apply_gradients(zip(gradients, variables, strict=True), tf1.train.get_global_step())
