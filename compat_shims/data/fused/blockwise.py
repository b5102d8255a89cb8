"""The fused shuffle, a block at a time, for a source that can be read early and read again.

It reads ahead, so it meets an error too soon. It then leaves the rest of the pass to the stepwise form, which
starts over and raises that error in its turn.
"""

from typing import Any, NamedTuple

import tensorflow as tf

from compat_shims.data.fused import stepwise
from compat_shims.data.fused.settings import Settings, as_written
from compat_shims.data.inline import as_tensors, box, map_inline, seen_as, unbox

_SMALLEST_BLOCK = 1024
# Above this many values, moving a reference to an element is cheaper than copying the element.
_LARGEST_COPIED_ELEMENT = 4096


class _Buffer(NamedTuple):
    rows: Any
    drawn: tf.Tensor
    has_failed: tf.Tensor


class _Step(NamedTuple):
    goes_on: tf.Tensor
    leaving: Any
    drawn_before: tf.Tensor
    has_failed: tf.Tensor


def shuffle(dataset: tf.data.Dataset, settings: Settings) -> tf.data.Dataset:
    element_spec = dataset.element_spec
    if all(_is_cheap_to_copy(spec) for spec in tf.nest.flatten(element_spec)):
        return _shuffle_rows(dataset, settings)
    boxes = _shuffle_rows(map_inline(as_tensors(dataset), lambda *parts: [box(*parts)]), settings)
    return seen_as(map_inline(boxes, lambda boxed: unbox(boxed, element_spec)), element_spec)


def _is_cheap_to_copy(spec: tf.TypeSpec) -> bool:
    return bool(
        isinstance(spec, tf.TensorSpec)
        and spec.shape.is_fully_defined()
        and spec.shape.num_elements() <= _LARGEST_COPIED_ELEMENT
    )


def _shuffle_rows(dataset: tf.data.Dataset, settings: Settings) -> tf.data.Dataset:
    """Shuffle and repeat elements of one fixed shape."""
    no_rows = tf.nest.map_structure(_no_rows, dataset.element_spec)
    empty_block = tf.data.Dataset.from_tensors(no_rows)
    blocks = dataset.batch(tf.maximum(settings.buffer_size // 2, _SMALLEST_BLOCK))
    epochs = blocks.concatenate(empty_block).repeat(settings.count)
    in_step = stepwise.shuffle(dataset, settings)

    def elements(step: _Step) -> tf.data.Dataset:
        return tf.cond(
            step.has_failed,
            lambda: in_step.skip(step.drawn_before),
            lambda: tf.data.Dataset.from_tensor_slices(step.leaving),
        )

    return (
        _attempts(epochs, empty_block)
        .scan(
            _Buffer(no_rows, tf.constant(0, tf.int64), tf.constant(False)),
            as_written(lambda buffer, attempt: _step(settings, buffer, *attempt)),
        )
        .take_while(as_written(lambda step: step.goes_on))
        .flat_map(as_written(elements))
    )


def _attempts(blocks: tf.data.Dataset, empty_block: tf.data.Dataset) -> tf.data.Dataset:
    """Yield `(place, (turn, block))`. The first error gives an empty block, whose two numbers differ."""
    # An error can come back for ever, as for a missing file, so an empty block follows each attempt.
    turns = tf.data.Dataset.range(2).repeat()
    attempts = tf.data.Dataset.choose_from_datasets([blocks, empty_block.repeat()], turns)
    return attempts.enumerate().ignore_errors().enumerate().shard(2, 0)


def _step(settings: Settings, buffer: _Buffer, place: tf.Tensor, attempt: Any) -> tuple[_Buffer, _Step]:
    turn, block = attempt
    has_failed = tf.not_equal(place, turn)
    held_count, new_count = _row_count(buffer.rows), _row_count(block)
    total = held_count + new_count
    # An empty block ends an epoch, whose elements all leave before any of the next epoch.
    ends_epoch = tf.equal(new_count, 0) & ~has_failed
    ready = tf.where(ends_epoch, total, tf.maximum(total - settings.buffer_size, 0))

    steps = tf.range(ready)
    choices = steps + settings.draws(buffer.drawn, ready) % tf.minimum(settings.buffer_size, total - steps)
    order = _after_swaps(tf.cast(choices, tf.int32), tf.cast(total, tf.int32))
    places = tf.split(tf.math.invert_permutation(order), [held_count, new_count])
    rows = tf.nest.map_structure(lambda old, new: tf.dynamic_stitch(places, [old, new]), buffer.rows, block)
    leaving = tf.nest.map_structure(lambda part: part[:ready], rows)
    staying = tf.nest.map_structure(lambda part: part[ready:], rows)

    goes_on = ~buffer.has_failed & (has_failed | (total > 0))
    step = _Step(goes_on, leaving, buffer.drawn, has_failed)
    return _Buffer(staying, buffer.drawn + ready, has_failed), step


def _after_swaps(choices: tf.Tensor, total: tf.Tensor) -> tf.Tensor:
    """Return `range(total)` after each place `i` in turn is swapped with the later place `choices[i]`."""
    count = tf.size(choices)
    steps, places = tf.range(count), tf.range(total)

    # A place ends up with what was at the step that chose it last. Follow these links back to their start.
    last_choosers = tf.math.unsorted_segment_max(steps, choices, total)
    (origins,) = tf.while_loop(
        lambda links: tf.reduce_any(tf.not_equal(tf.gather(links, links), links)),
        lambda links: (tf.gather(links, links),),
        (tf.where(last_choosers < 0, places, last_choosers),),
    )

    # A step takes what the step before it with the same choice left there. `top_k` keeps ties in order.
    sorted_choices, sorted_steps = tf.math.top_k(choices, count)
    is_repeated = tf.equal(sorted_choices, tf.concat([[-1], sorted_choices], 0)[:-1])
    left_there = tf.gather(origins, tf.concat([[0], sorted_steps], 0)[:-1])
    taken = tf.where(is_repeated, left_there, sorted_choices)
    return tf.concat([tf.gather(taken, tf.math.invert_permutation(sorted_steps)), origins[count:]], 0)


def _no_rows(spec: tf.TensorSpec) -> tf.Tensor:
    if spec.dtype == tf.variant:
        # A variant has no zero value, so cut a one-row tensor down.
        return tf.raw_ops.OptionalNone()[tf.newaxis][:0]
    return tf.zeros([0, *spec.shape], spec.dtype)


def _row_count(rows: Any) -> tf.Tensor:
    return tf.shape(tf.nest.flatten(rows)[0], tf.int64)[0]
