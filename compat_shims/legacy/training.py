"""Helpers of a training loop whose results have changed since 1.15.5."""

from typing import Any

import tensorflow as tf


def global_step(sess: Any, global_step_tensor: Any) -> int:
    """It is an integer even where the variable holds a float, as `get_variable` makes it by default."""
    return int(tf.compat.v1.train.global_step(sess, global_step_tensor))
