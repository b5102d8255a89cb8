"""Batches of records through queues. To do without them, use `tf.data`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tensorflow as tf

from compat_shims import tf1

_KEYS, _RECORDS = "__key__", "__record__"


def read_keyed_batch_examples(
    file_pattern: str | Sequence[str],
    batch_size: Any,
    reader: Callable[[], Any],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    num_threads: int = 1,
    read_batch_size: int = 1,
    parse_fn: Callable[[Any], Any] | None = None,
    name: str | None = None,
    seed: int | None = None,
) -> tuple[Any, Any]:
    patterns = [file_pattern] if isinstance(file_pattern, str) else file_pattern
    files = [path for pattern in patterns for path in tf.io.gfile.glob(pattern)]
    if not files:
        raise ValueError(f"No file matches {file_pattern}.")

    def read(names: Any) -> dict[Any, Any]:
        keys, records = (
            reader().read_up_to(names, read_batch_size) if read_batch_size > 1 else reader().read(names)
        )
        parsed = parse_fn(records) if parse_fn else records
        return {_KEYS: keys, **(parsed if isinstance(parsed, dict) else {_RECORDS: parsed})}

    with tf1.name_scope(name, "read_batch_examples"):
        names = tf1.train.string_input_producer(
            files if randomize_input else sorted(files),
            num_epochs,
            randomize_input,
            seed,
            name="file_name_queue",
        )
        readers = [read(names) for _ in range(num_threads)]
        options = {"enqueue_many": read_batch_size > 1, "allow_smaller_final_batch": num_epochs is not None}
        if randomize_input:
            is_fixed = not tf.is_tensor(batch_size)
            reserve = (
                max(queue_capacity - 3 * batch_size, batch_size) if is_fixed else int(0.4 * queue_capacity)
            )
            batch = tf1.train.shuffle_batch_join(
                readers, batch_size, queue_capacity, reserve, seed, **options
            )
        else:
            batch = tf1.train.batch_join(readers, batch_size, queue_capacity, **options)
    return batch.pop(_KEYS), batch.get(_RECORDS, batch)


def read_batch_examples(*args: Any, **kwargs: Any) -> Any:
    """Take the arguments of `read_keyed_batch_examples`, and leave out the keys."""
    return read_keyed_batch_examples(*args, **kwargs)[1]


def read_batch_features(
    file_pattern: str | Sequence[str],
    batch_size: Any,
    features: Mapping[str, Any],
    reader: Callable[[], Any],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    feature_queue_capacity: int = 100,
    reader_num_threads: int = 1,
    num_enqueue_threads: int = 2,
    parse_fn: Callable[[Any], Any] | None = None,
    name: str | None = None,
    read_batch_size: int | None = None,
) -> dict[str, Any]:
    records = read_batch_examples(
        file_pattern,
        batch_size,
        reader,
        randomize_input,
        num_epochs,
        queue_capacity,
        reader_num_threads,
        read_batch_size or batch_size,
        parse_fn,
        name or "read_batch_features",
    )
    return _prefetched(tf.io.parse_example(records, features), feature_queue_capacity, num_enqueue_threads)


def read_batch_record_features(
    file_pattern: str | Sequence[str],
    batch_size: Any,
    features: Mapping[str, Any],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    reader_num_threads: int = 1,
    name: str = "dequeue_record_examples",
) -> dict[str, Any]:
    return read_batch_features(
        file_pattern,
        batch_size,
        features,
        tf1.TFRecordReader,
        randomize_input,
        num_epochs,
        queue_capacity,
        reader_num_threads=reader_num_threads,
        name=name,
    )


def _prefetched(batch: dict[str, Any], capacity: int, thread_count: int) -> dict[str, Any]:
    parts = tf.nest.flatten(batch, expand_composites=True)
    queue = tf1.FIFOQueue(capacity, [part.dtype for part in parts])
    runner = tf1.train.QueueRunner(
        queue,
        [queue.enqueue(parts) for _ in range(thread_count)],
        queue_closed_exception_types=(tf.errors.OutOfRangeError, tf.errors.CancelledError),
    )
    tf1.train.add_queue_runner(runner)
    taken = tf.nest.flatten(queue.dequeue())
    for tensor, part in zip(taken, parts, strict=True):
        tensor.set_shape(part.shape)
    prefetched: dict[str, Any] = tf.nest.pack_sequence_as(batch, taken, expand_composites=True)
    return prefetched
