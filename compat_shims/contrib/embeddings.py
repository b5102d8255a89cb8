"""The embedding functions of `tf.contrib.layers`, which tf-slim left out."""

from typing import Any

import tensorflow as tf

from compat_shims import tf1

v1 = tf.compat.v1


def embed_sequence(
    ids: Any,
    vocab_size: int | None = None,
    embed_dim: int | None = None,
    unique: bool = False,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    scope: Any = None,
    reuse: Any = None,
) -> tf.Tensor:
    """Look up each id in the variable `embeddings`. The sizes may be left out when it is reused."""
    shape = [vocab_size, embed_dim] if vocab_size and embed_dim else None
    if shape is None and not reuse:
        raise ValueError(f"A new embedding needs vocab_size and embed_dim, not {vocab_size} and {embed_dim}.")
    with v1.variable_scope(scope, "EmbedSequence", [ids], reuse=reuse):
        look_up = embedding_lookup_unique if unique else v1.nn.embedding_lookup
        return look_up(_table(shape, initializer, regularizer, trainable), ids)


def bow_encoder(
    ids: Any,
    vocab_size: int,
    embed_dim: int,
    sparse_lookup: bool = True,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    scope: Any = None,
    reuse: Any = None,
) -> tf.Tensor:
    """Average the embeddings of each row of ids. With `sparse_lookup`, the id 0 is padding."""
    is_sparse = isinstance(ids, tf.SparseTensor)
    if not (vocab_size and embed_dim):
        raise ValueError(f"An embedding needs vocab_size and embed_dim, not {vocab_size} and {embed_dim}.")
    if is_sparse and not sparse_lookup:
        raise TypeError("Sparse ids need sparse_lookup=True.")
    with v1.variable_scope(scope, "bow_encoder", [ids], reuse=reuse):
        table = _table([vocab_size, embed_dim], initializer, regularizer, trainable)
        if sparse_lookup:
            words = ids if is_sparse else tf.sparse.from_dense(ids)
            return safe_embedding_lookup_sparse(table, words, default_id=0)
        return tf.reduce_mean(v1.nn.embedding_lookup(table, ids), 1)


def embedding_lookup_unique(
    params: Any, ids: Any, partition_strategy: str = "mod", name: str | None = None
) -> tf.Tensor:
    """Give what `embedding_lookup` gives, but fetch each distinct row once."""
    with v1.name_scope(name, "EmbeddingLookupUnique"):
        ids = tf.convert_to_tensor(ids)
        distinct, positions = tf.unique(tf.reshape(ids, [-1]))
        rows = v1.nn.embedding_lookup(params, distinct, partition_strategy)
        return tf.gather(rows, tf.reshape(positions, tf.shape(ids)))


def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: tf.SparseTensor,
    sparse_weights: tf.SparseTensor | None = None,
    combiner: str | None = None,
    default_id: int | None = None,
    name: str | None = None,
    partition_strategy: str = "div",
    max_norm: float | None = None,
) -> tf.Tensor:
    """`tf.nn.safe_embedding_lookup_sparse`, for which a combiner of None means the mean."""
    return v1.nn.safe_embedding_lookup_sparse(
        embedding_weights,
        sparse_ids,
        sparse_weights,
        combiner or "mean",
        default_id,
        name,
        partition_strategy,
        max_norm,
    )


def _table(shape: list[int] | None, initializer: Any, regularizer: Any, trainable: bool) -> Any:
    # This is tf-slim's function, so that an `arg_scope` for it applies.
    return tf1.contrib.framework.model_variable(
        "embeddings", shape=shape, initializer=initializer, regularizer=regularizer, trainable=trainable
    )
