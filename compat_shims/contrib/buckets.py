"""`bucket` and `bucket_by_sequence_length` of `tf.contrib.training`, which batch through queues."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import tensorflow as tf

v1 = tf.compat.v1


def bucket(
    tensors: Any,
    which_bucket: Any,
    batch_size: Any,
    num_buckets: int,
    num_threads: int = 1,
    capacity: int = 32,
    bucket_capacities: Sequence[int] | None = None,
    shapes: Sequence[Any] | None = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    keep_input: Any = True,
    shared_name: str | None = None,
    name: str | None = None,
) -> tuple[tf.Tensor, Any]:
    """Batch the examples of each bucket apart. Return the bucket of the next full batch, and that batch."""
    sizes = _for_each_bucket("batch_size", batch_size, num_buckets)
    capacities = _for_each_bucket("bucket_capacities", bucket_capacities or capacity, num_buckets)
    with v1.name_scope(name, "bucket"):
        fields = [v1.convert_to_tensor_or_sparse_tensor(field) for field in _listed(tensors)]
        example = [tf.io.serialize_sparse(field) if _is_sparse(field) else field for field in fields]
        types, shapes = [part.dtype for part in example], shapes or [part.shape for part in example]
        make_queue = tf.queue.PaddingFIFOQueue if dynamic_pad else tf.queue.FIFOQueue
        waiting = [
            make_queue(limit, types, shapes, shared_name=shared_name and f"{shared_name}_{index}")
            for index, limit in enumerate(capacities)
        ]
        is_uneven = allow_smaller_final_batch or isinstance(batch_size, list | tuple)
        rows = tf.TensorShape([None if is_uneven else tf.get_static_value(tf.cast(batch_size, tf.int32))])
        batch_shapes = [tf.TensorShape([]), *map(rows.concatenate, shapes)]
        ready = tf.queue.PaddingFIFOQueue(capacity, [tf.int32, *types], batch_shapes, shared_name=shared_name)

        movers = []
        for index, (queue, size) in enumerate(zip(waiting, sizes, strict=True)):
            batch = queue.dequeue_up_to(size) if allow_smaller_final_batch else queue.dequeue_many(size)
            movers.append(ready.enqueue([index, *tf.nest.flatten(batch)]))
        _fill(waiting, [_sort_into(waiting, example, which_bucket, keep_input)] * num_threads)
        _fill([ready], movers)

        source, *parts = ready.dequeue()
        batch = [_as_batch_of(field, part) for field, part in zip(fields, parts, strict=True)]
    # As from `tf.train.batch`, a list of one tensor comes back as that tensor.
    return source, batch[0] if len(batch) == 1 and not isinstance(tensors, dict) else _like(tensors, batch)


def bucket_by_sequence_length(
    input_length: Any,
    tensors: Any,
    batch_size: Any,
    bucket_boundaries: Sequence[int],
    num_threads: int = 1,
    capacity: int = 32,
    bucket_capacities: Sequence[int] | None = None,
    shapes: Sequence[Any] | None = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    keep_input: Any = True,
    shared_name: str | None = None,
    name: str | None = None,
) -> tuple[tf.Tensor, Any]:
    """Batch examples of similar length. Return their lengths, and the batch."""
    if not bucket_boundaries or any(low >= high for low, high in itertools.pairwise(bucket_boundaries)):
        raise ValueError(f"bucket_boundaries must be increasing lengths, not {bucket_boundaries!r}.")
    with v1.name_scope(name, "bucket_by_sequence_length"):
        length = tf.convert_to_tensor(input_length, tf.int32)
        _, (lengths, *batch) = bucket(
            [length, *_listed(tensors)],
            tf.math.count_nonzero(length >= list(bucket_boundaries), dtype=tf.int32),
            batch_size,
            len(bucket_boundaries) + 1,
            num_threads,
            capacity,
            bucket_capacities,
            None if shapes is None else [[], *shapes],
            dynamic_pad,
            allow_smaller_final_batch,
            keep_input,
            shared_name,
        )
    return lengths, _like(tensors, batch)


def _sort_into(queues: list[Any], example: list[tf.Tensor], which: Any, keep: Any) -> tf.Operation:
    """Return the op that puts one example into its queue. A bucket out of range drops it."""
    branches = [functools.partial(queue.enqueue, example) for queue in queues]
    chosen = tf.where(keep, tf.convert_to_tensor(which, tf.int32), -1)
    return tf.group(
        [v1.cond(tf.equal(chosen, index), enqueue, tf.no_op) for index, enqueue in enumerate(branches)]
    )


def _fill(queues: list[Any], enqueue_ops: list[tf.Operation]) -> None:
    """Give each op a thread, and close the queues when the last of them runs out of input."""
    runner = v1.train.QueueRunner(
        queues[0],
        enqueue_ops,
        close_op=tf.group([queue.close() for queue in queues]),
        cancel_op=tf.group([queue.close(cancel_pending_enqueues=True) for queue in queues]),
        queue_closed_exception_types=(tf.errors.OutOfRangeError, tf.errors.CancelledError),
    )
    v1.train.add_queue_runner(runner)


def _for_each_bucket(label: str, value: Any, count: int) -> list[Any]:
    values = list(value) if isinstance(value, list | tuple) else [value] * count
    if len(values) != count:
        raise ValueError(f"{label} has {len(values)} entries for {count} buckets.")
    return values


def _is_sparse(field: Any) -> bool:
    return isinstance(field, tf.SparseTensor)


def _as_batch_of(field: Any, part: tf.Tensor) -> Any:
    if not _is_sparse(field):
        return part
    rank = field.shape.rank
    return tf.io.deserialize_many_sparse(part, field.dtype, None if rank is None else rank + 1)


def _listed(tensors: Any) -> list[Any]:
    return [tensors[key] for key in sorted(tensors, key=str)] if isinstance(tensors, dict) else list(tensors)


def _like(tensors: Any, values: list[Any]) -> Any:
    return dict(zip(sorted(tensors, key=str), values, strict=True)) if isinstance(tensors, dict) else values
