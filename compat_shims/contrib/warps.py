"""The functions of `tf.contrib.image` that move each pixel on its own. Points are (row, column)."""

from typing import Any

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
_SMALLEST_SQUARE = 1e-10


def dense_image_warp(image: Any, flow: Any, name: str = "dense_image_warp") -> tf.Tensor:
    """Read each pixel at its own place minus its flow, bilinearly. Beyond the edge, the edge repeats."""
    with v1.name_scope(name):
        image, flow = tf.convert_to_tensor(image), tf.convert_to_tensor(flow)
        size = tf.shape(image)[1:3]
        places = _pixels(size, flow.dtype) - flow
        corner = tf.clip_by_value(tf.cast(tf.floor(places), tf.int32), 0, size - 2)
        beyond = tf.clip_by_value(tf.cast(places - tf.cast(corner, flow.dtype), image.dtype), 0, 1)
        down, across = tf.split(beyond, 2, axis=-1)

        def along_row(row: int) -> tf.Tensor:
            left, right = (tf.gather_nd(image, tf.add(corner, [row, end]), batch_dims=1) for end in (0, 1))
            return left + across * (right - left)

        upper, lower = along_row(0), along_row(1)
        return tf.reshape(upper + down * (lower - upper), tf.shape(image))


def interpolate_spline(
    train_points: Any,
    train_values: Any,
    query_points: Any,
    order: int,
    regularization_weight: float = 0.0,
    name: str = "interpolate_spline",
) -> tf.Tensor:
    """Fit a polyharmonic spline through each batch of points, and evaluate it at others."""
    with v1.name_scope(name):
        known, values, queries = map(tf.convert_to_tensor, (train_points, train_values, query_points))
        count, width = tf.shape(known)[1], tf.shape(known)[2] + 1
        smoothing = max(regularization_weight, 0) * tf.eye(count, count + width, dtype=known.dtype)
        # The last equations make the radial weights orthogonal to every affine function.
        orthogonality = tf.pad(tf.linalg.matrix_transpose(_affine(known)), [[0, 0], [0, 0], [0, width]])
        equations = tf.concat([_basis(known, known, order) + smoothing, orthogonality], 1)
        weights = tf.linalg.solve(equations, tf.pad(values, [[0, 0], [0, width], [0, 0]]))
        return _basis(queries, known, order) @ weights


def sparse_image_warp(
    image: Any,
    source_control_point_locations: Any,
    dest_control_point_locations: Any,
    interpolation_order: int = 2,
    regularization_weight: float = 0.0,
    num_boundary_points: int = 0,
    name: str = "sparse_image_warp",
) -> tuple[tf.Tensor, tf.Tensor]:
    """Move some points, and the rest of the image smoothly with them. Return the result and its flow."""
    with v1.name_scope(name):
        image, targets = tf.convert_to_tensor(image), tf.convert_to_tensor(dest_control_point_locations)
        moves = targets - source_control_point_locations
        batch, height, width, _ = image.shape.as_list()
        if num_boundary_points > 0:
            pins = tf.constant([_border(height, width, num_boundary_points)] * batch, targets.dtype)
            targets, moves = tf.concat([targets, pins], 1), tf.concat([moves, tf.zeros_like(pins)], 1)
        pixels = tf.tile(tf.reshape(_pixels([height, width], image.dtype), [1, -1, 2]), [batch, 1, 1])
        flow = interpolate_spline(targets, moves, pixels, interpolation_order, regularization_weight)
        flow = tf.reshape(flow, [batch, height, width, 2])
        return dense_image_warp(image, flow), flow


def _pixels(size: Any, dtype: tf.DType) -> tf.Tensor:
    return tf.cast(tf.stack(tf.meshgrid(tf.range(size[0]), tf.range(size[1]), indexing="ij"), -1), dtype)


def _border(height: int, width: int, steps: int) -> list[tuple[float, float]]:
    rows, columns = (np.linspace(0, size - 1, steps + 1).tolist() for size in (height, width))
    return [(y, x) for y in rows for x in columns if y in (0, height - 1) or x in (0, width - 1)]


def _affine(points: tf.Tensor) -> tf.Tensor:
    return tf.pad(points, [[0, 0], [0, 0], [0, 1]], constant_values=1)


def _basis(points: tf.Tensor, centres: tf.Tensor, order: int) -> tf.Tensor:
    """Return the radial function of each point's distance to each centre, then the affine terms."""
    offsets = points[:, :, tf.newaxis] - centres[:, tf.newaxis]
    squares = tf.maximum(tf.reduce_sum(tf.square(offsets), -1), _SMALLEST_SQUARE)
    radial = squares ** (order / 2)
    if order % 2 == 0:
        radial *= tf.math.log(squares) / 2
    return tf.concat([radial, _affine(points)], 2)
