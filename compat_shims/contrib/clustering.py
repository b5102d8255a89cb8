"""K-means of `tf.contrib.factorization`. Core has the same classes, but derives another seed for them."""

import functools
from typing import Any

import tensorflow as tf

from compat_shims import tf1


class KMeans(tf1.python.ops.clustering_ops.KMeans):  # type: ignore[misc]
    def __init__(
        self,
        inputs: Any,
        num_clusters: Any,
        initial_clusters: Any = "random",
        distance_metric: str = "squared_euclidean",
        use_mini_batch: bool = False,
        mini_batch_steps_per_iteration: int = 1,
        random_seed: int = 0,
        kmeans_plus_plus_num_retries: int = 2,
        kmc2_chain_length: int = 200,
    ) -> None:
        start = _seeded(initial_clusters, distance_metric, random_seed, kmeans_plus_plus_num_retries)
        steps = (use_mini_batch, mini_batch_steps_per_iteration)
        choice = (random_seed, kmeans_plus_plus_num_retries, kmc2_chain_length)
        super().__init__(inputs, num_clusters, start, distance_metric, *steps, *choice)


class KMeansClustering(tf1.estimator.experimental.KMeans):  # type: ignore[misc]
    def __init__(
        self,
        num_clusters: int,
        model_dir: str | None = None,
        initial_clusters: Any = "random",
        distance_metric: str = "squared_euclidean",
        random_seed: int = 0,
        use_mini_batch: bool = True,
        mini_batch_steps_per_iteration: int = 1,
        kmeans_plus_plus_num_retries: int = 2,
        relative_tolerance: float | None = None,
        config: Any = None,
        feature_columns: Any = None,
    ) -> None:
        start = _seeded(initial_clusters, distance_metric, random_seed, kmeans_plus_plus_num_retries)
        clusters = (num_clusters, model_dir, start, distance_metric, random_seed)
        steps = (use_mini_batch, mini_batch_steps_per_iteration, kmeans_plus_plus_num_retries)
        super().__init__(*clusters, *steps, relative_tolerance, config, feature_columns)


def _seeded(start: Any, metric: str, seed: int, retries: int) -> Any:
    """Replace the name of a way to choose the first centres by a function that uses the seed as it is."""
    if not isinstance(start, str):
        return start
    ways = {
        "random": functools.partial(_any_points, seed),
        "kmeans_plus_plus": functools.partial(_spread_points, seed, retries, metric == "cosine"),
    }
    return ways.get(start, start)


def _any_points(seed: int, shards: list[tf.Tensor], wanted: tf.Tensor) -> tf.Tensor:
    points = tf.concat(shards, 0)
    count = tf.shape(points, tf.int64)[0]
    picked = tf.gather(points, tf.random.uniform([wanted], 0, count, tf.int64, seed))
    # A batch that is too small is taken whole, and later batches give the rest.
    return tf.cond(count <= tf.cast(wanted, tf.int64), lambda: points, lambda: picked)


def _spread_points(
    seed: int, retries: int, by_angle: bool, shards: list[tf.Tensor], wanted: Any
) -> tf.Tensor:
    return tf.raw_ops.KmeansPlusPlusInitialization(
        points=tf.math.l2_normalize(shards[0], 1) if by_angle else shards[0],
        num_to_sample=tf.cast(wanted, tf.int64),
        seed=seed,
        num_retries_per_sample=retries,
    )
