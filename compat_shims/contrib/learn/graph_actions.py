"""Run some tensors in a session of their own. In eager code, use their values."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import tensorflow as tf

_v1 = tf.compat.v1


def run_feeds_iter(
    output_dict: Mapping[Any, Any], feed_dicts: Iterable[Any], restore_checkpoint_path: str | None = None
) -> Iterator[Any]:
    if not output_dict or not feed_dicts:
        raise ValueError("There must be something to fetch, and at least one feed.")
    graphs = (fetch.graph for fetch in output_dict.values() if hasattr(fetch, "graph"))
    with _v1.Session(graph=next(graphs, None)) as session:
        if not restore_checkpoint_path:
            session.run(_v1.global_variables_initializer())
        elif _v1.global_variables():
            _v1.train.Saver().restore(session, restore_checkpoint_path)
        session.run(_v1.local_variables_initializer())
        session.run(_v1.tables_initializer())
        coordinator = tf.train.Coordinator()
        threads = _v1.train.start_queue_runners(session, coordinator)
        try:
            for feed in feed_dicts:
                yield session.run(output_dict, feed)
        finally:
            coordinator.request_stop()
            coordinator.join(threads)


def run_feeds(
    output_dict: Mapping[Any, Any], feed_dicts: Iterable[Any], restore_checkpoint_path: str | None = None
) -> list[Any]:
    return list(run_feeds_iter(output_dict, feed_dicts, restore_checkpoint_path))


def run_n(
    output_dict: Mapping[Any, Any],
    feed_dict: Any = None,
    restore_checkpoint_path: str | None = None,
    n: int = 1,
) -> list[Any]:
    return run_feeds(output_dict, (feed_dict for _ in range(n)), restore_checkpoint_path)


def infer(restore_checkpoint_path: str | None, output_dict: Mapping[Any, Any], feed_dict: Any = None) -> Any:
    return run_n(output_dict, feed_dict, restore_checkpoint_path)[0]
