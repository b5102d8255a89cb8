"""The types in the helpers' signatures."""

from collections.abc import Callable
from typing import TypeAlias

import tensorflow as tf

Integer: TypeAlias = int | tf.Tensor
Transformation: TypeAlias = Callable[[tf.data.Dataset], tf.data.Dataset]
