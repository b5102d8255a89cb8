"""The fused shuffle, one element at a time, so errors and side effects come when they did in 1.15.

Each read of the input is an event. `_take_in` puts its element in the buffer and says whether the op would
have stopped reading there. If so, `_give_out` draws an element.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import tensorflow as tf

from compat_shims.data.fused.settings import Settings, as_written
from compat_shims.data.inline import as_tensors, box, for_ever, map_inline, seen_as, unbox

# The op stopped filling its buffer once that held the ends of so many epochs.
_MOST_EPOCH_ENDS = 3
_NEVER = tf.int64.max
_STATE_KEY = -1


class _Event(NamedTuple):
    """What a kind of event adds to the buffer, and its thresholds. As data, they spare each step a branch."""

    new_elements: Any = 0
    new_ends: Any = 0
    yields_at_elements: Any = _NEVER
    yields_at_ends: Any = _NEVER
    goes_on_at_elements: Any = 0
    goes_on_at_position: Any = 0


class _State(NamedTuple):
    """The buffer holds the positions from `front` up to `back`. Positions count on across epochs."""

    front: tf.Tensor
    back: tf.Tensor
    epoch_ends: tf.Tensor


_STATE_SPEC = _State(*(tf.TensorSpec(shape, tf.int64) for shape in ([], [], [None])))


class _Buffer(NamedTuple):
    """A table from positions to elements, which also keeps the state. `scan` would copy it at every step."""

    table: tf.Tensor

    def put(self, key: int | tf.Tensor, parts: Sequence[tf.Tensor]) -> None:
        self._insert(key, box(*parts))

    def get(self, key: int | tf.Tensor, spec: Any) -> list[tf.Tensor]:
        return unbox(self._find(key), spec)

    def move(self, source: tf.Tensor, target: tf.Tensor) -> None:
        self._insert(target, self._find(source))
        tf.raw_ops.LookupTableRemoveV2(table_handle=self.table, keys=[source])

    def _insert(self, key: int | tf.Tensor, value: tf.Tensor) -> None:
        tf.raw_ops.LookupTableInsertV2(table_handle=self.table, keys=_int64(key), values=value)

    def _find(self, key: int | tf.Tensor) -> tf.Tensor:
        return tf.raw_ops.LookupTableFindV2(
            table_handle=self.table, keys=_int64(key), default_value=tf.raw_ops.OptionalNone()
        )


def shuffle(dataset: tf.data.Dataset, settings: Settings) -> tf.data.Dataset:
    # The input stays out of the functions, where tf.data would not rebuild it for each iterator.
    tables = tf.data.Dataset.from_tensors(0).flat_map(as_written(_one_table_for_ever))
    events = tf.data.Dataset.zip(tables, _events(as_tensors(dataset), settings))
    # tf.data does not call a function that only returns one of its arguments.
    steps = map_inline(events, _take_in).take_while(as_written(lambda goes_on, *_: goes_on))
    steps = steps.filter(as_written(lambda _, yields, *rest: yields))
    elements = map_inline(steps, partial(_give_out, settings, dataset.element_spec))
    return seen_as(elements, dataset.element_spec)


def _one_table_for_ever(_: tf.Tensor) -> tf.data.Dataset:
    table = tf.raw_ops.AnonymousMutableHashTable(key_dtype=tf.int64, value_dtype=tf.variant)
    _Buffer(table).put(_STATE_KEY, _State(_int64(0), _int64(0), tf.zeros([0], tf.int64)))
    return for_ever(table)


def _events(elements: tf.data.Dataset, settings: Settings) -> tf.data.Dataset:
    """Pair each element with its event. The other events carry a blank element."""
    blank = tuple(
        tf.raw_ops.OptionalNone() if spec.dtype == tf.variant else tf.zeros([], spec.dtype)
        for spec in elements.element_spec
    )
    element, end_of_epoch, end_of_input = (
        _Event(*map(_int64, event))
        for event in (
            _Event(new_elements=1, yields_at_elements=settings.buffer_size, yields_at_ends=_MOST_EPOCH_ENDS),
            # An empty input is not repeated for ever.
            _Event(new_ends=1, goes_on_at_position=tf.cast(settings.count < 0, tf.int64)),
            _Event(yields_at_elements=0, goes_on_at_elements=1),
        )
    )
    tags = tf.data.Dataset.from_tensors((element,)).flat_map(as_written(for_ever))
    epoch = tf.data.Dataset.zip(tags, elements)
    epochs = epoch.concatenate(tf.data.Dataset.from_tensors((end_of_epoch, blank))).repeat(settings.count)
    return epochs.concatenate(tf.data.Dataset.from_tensors((end_of_input, blank)).repeat())


def _take_in(table: tf.Tensor, read: tuple[_Event, Sequence[tf.Tensor]]) -> list[tf.Tensor]:
    buffer, (event, parts) = _Buffer(table), read
    front, back, ends = buffer.get(_STATE_KEY, _STATE_SPEC)
    buffer.put(back, parts)
    back += event.new_elements
    passed = tf.reduce_sum(tf.cast(ends < front, tf.int32), 0, keepdims=True)
    ends = tf.concat([tf.slice(ends, passed, [-1]), tf.fill([event.new_ends], back)], 0)

    held = back - front
    yields = (held >= event.yields_at_elements) | (tf.size(ends, tf.int64) >= event.yields_at_ends)
    goes_on = (held >= event.goes_on_at_elements) & (back >= event.goes_on_at_position)
    buffer.put(_STATE_KEY, _State(front + tf.cast(yields, tf.int64), back, ends))
    return [goes_on, yields, table, front, back, ends]


def _give_out(settings: Settings, element_spec: Any, *step: tf.Tensor) -> list[tf.Tensor]:
    _, _, table, front, back, ends = step
    buffer = _Buffer(table)
    # An epoch's elements all leave before any of the next.
    limit = tf.minimum(tf.reduce_min(tf.where(ends > front, ends, back), 0), back)
    chosen = front + settings.draw(front) % (limit - front)
    leaving = buffer.get(chosen, element_spec)
    buffer.move(front, chosen)
    return leaving


def _int64(value: int | tf.Tensor) -> tf.Tensor:
    return tf.convert_to_tensor(value, tf.int64)
