"""Keep the shortcuts of narrow residual networks away from a fault in oneDNN, which 1.15.5 did not use.

On a CPU, TensorFlow 2.16 to 2.22 can corrupt memory in the filter gradient of a strided 1x1 convolution with
few input channels. The process crashes, or the gradient is wrong. Without the stride the kernel is sound.
"""

import contextlib
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from compat_shims.contrib.model_internals import wrap_gradient
from compat_shims.legacy import seeds
from compat_shims.scopes.switches import in_graph_scope

# oneDNN takes channels in blocks of at most this many, and the fault was seen only with a part of one.
_CHANNEL_BLOCK = 16
_OPS_IN_THE_TF1_GRADIENT = 3


def install() -> None:
    wrap_gradient("Conv2D", _gradients)


def _gradients(plain: Callable[..., Any], op: Any, outer: tf.Tensor) -> Any:
    if not (in_graph_scope() and _is_at_risk(op)):
        return plain(op, outer)
    images, kernel = op.inputs
    strides = op.get_attr("strides")
    with contextlib.nullcontext() if tf.executing_eagerly() else seeds.counted_as(_OPS_IN_THE_TF1_GRADIENT):
        seen = images[:, :: strides[1], :: strides[2]]
        return (
            tf.compat.v1.nn.conv2d_backprop_input(tf.shape(images), kernel, outer, strides, "VALID"),
            tf.compat.v1.nn.conv2d_backprop_filter(seen, tf.shape(kernel), outer, [1, 1, 1, 1], "VALID"),
        )


def _is_at_risk(op: Any) -> bool:
    images, kernel = op.inputs
    if not kernel.shape.is_fully_defined():
        return False
    height, width, channels, _ = kernel.shape.as_list()
    return bool(
        height == width == 1
        and channels % _CHANNEL_BLOCK != 0
        and images.shape.is_compatible_with([None, None, None, channels])
        and max(op.get_attr("strides")) > 1
        and tf.compat.as_str(op.get_attr("data_format")) == "NHWC"
        and tf.compat.as_str(op.get_attr("padding")) != "EXPLICIT"
    )
