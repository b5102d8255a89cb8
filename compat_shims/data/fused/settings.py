"""The arguments of the fused op, and its random stream."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from compat_shims.data.annotations import Integer

_DRAWS_PER_COUNTER_STEP = 4
_ZERO_OP_SEED = np.int64(2**31 - 1)

# The stages' functions need no AutoGraph, which would take longer than tracing them does.
as_written = tf.autograph.experimental.do_not_convert


class Settings(NamedTuple):
    """All are int64 scalars. A negative `count` repeats without end."""

    buffer_size: tf.Tensor
    count: tf.Tensor
    graph_seed: tf.Tensor
    op_seed: tf.Tensor

    @classmethod
    def of(
        cls, buffer_size: Integer, count: Integer | None, graph_seed: Integer, op_seed: Integer
    ) -> "Settings":
        size, epochs, first, second = (
            tf.cast(value, tf.int64) if tf.is_tensor(value) else tf.constant(value, tf.int64)
            for value in (buffer_size, -1 if count is None else count, graph_seed, op_seed)
        )
        tf.debugging.assert_positive(size, message="buffer_size must be greater than zero.")
        # Two zeros would ask a dataset op for random seeds.
        return cls(
            size, epochs, first, tf.where(tf.equal(first, 0) & tf.equal(second, 0), _ZERO_OP_SEED, second)
        )

    def draw(self, position: tf.Tensor) -> tf.Tensor:
        """Return one number of the Philox stream. The op drew once for each element that it yielded."""
        step = self._stream_near(position, _DRAWS_PER_COUNTER_STEP)
        return tf.gather(step, position % _DRAWS_PER_COUNTER_STEP)

    def draws(self, start: tf.Tensor, length: Integer) -> tf.Tensor:
        skipped = start % _DRAWS_PER_COUNTER_STEP
        return self._stream_near(start, skipped + length)[skipped:]

    def _stream_near(self, position: tf.Tensor, length: Integer) -> tf.Tensor:
        """It starts with the step of the counter that `position` falls in."""
        draws = tf.raw_ops.StatelessRandomUniformFullIntV2(
            shape=[length],
            key=tf.cast([self.graph_seed], tf.uint64),
            counter=tf.cast([position // _DRAWS_PER_COUNTER_STEP, self.op_seed], tf.uint64),
            alg=tf.random.Algorithm.PHILOX.value,
            dtype=tf.uint32,
        )
        return tf.cast(draws, tf.int64)
