"""The projective transforms of `tf.contrib.image`.

A transform is the first eight entries of a 3 by 3 matrix, which takes an output pixel to its source.
"""

import functools
from typing import Any

import tensorflow as tf

v1 = tf.compat.v1


def transform(
    images: Any,
    transforms: Any,
    interpolation: str = "NEAREST",
    output_shape: Any = None,
    name: str | None = None,
) -> tf.Tensor:
    """Transform a batch, one image, or one image without channels. What lies outside becomes 0."""
    with v1.name_scope(name, "transform"):
        images = tf.convert_to_tensor(images)
        batch = _as_batch(images)
        # The second version of this op has no gradient.
        result = tf.raw_ops.ImageProjectiveTransformV3(
            images=batch,
            transforms=_rows(transforms, 8),
            output_shape=tf.shape(batch)[1:3] if output_shape is None else output_shape,
            fill_value=0.0,
            interpolation=interpolation.upper(),
        )
        if output_shape is None:
            result.set_shape(batch.shape)
        added = {2: [0, 3], 3: [0]}.get(images.shape.rank)
        return tf.squeeze(result, added) if added else result


def rotate(images: Any, angles: Any, interpolation: str = "NEAREST", name: str | None = None) -> tf.Tensor:
    """Turn images counterclockwise about their centres, by angles in radians."""
    with v1.name_scope(name, "rotate"):
        images = tf.convert_to_tensor(images)
        size = tf.cast(tf.shape(_as_batch(images)), tf.float32)
        return transform(images, angles_to_projective_transforms(angles, size[1], size[2]), interpolation)


def translate(
    images: Any, translations: Any, interpolation: str = "NEAREST", name: str | None = None
) -> tf.Tensor:
    with v1.name_scope(name, "translate"):
        return transform(images, translations_to_projective_transforms(translations), interpolation)


def angles_to_projective_transforms(
    angles: Any, image_height: Any, image_width: Any, name: str | None = None
) -> tf.Tensor:
    with v1.name_scope(name, "angles_to_projective_transforms"):
        angles = _rows(angles, 1)[:, 0]
        cosine, sine, zero = tf.cos(angles), tf.sin(angles), tf.zeros_like(angles)
        right, bottom = image_width - 1, image_height - 1
        # These keep the centre where it is.
        across = (right - (cosine * right - sine * bottom)) / 2
        down = (bottom - (sine * right + cosine * bottom)) / 2
        return tf.stack([cosine, -sine, across, sine, cosine, down, zero, zero], 1)


def translations_to_projective_transforms(translations: Any, name: str | None = None) -> tf.Tensor:
    with v1.name_scope(name, "translations_to_projective_transforms"):
        across, down = tf.unstack(_rows(translations, 2), 2, axis=1)
        one, zero = tf.ones_like(across), tf.zeros_like(across)
        return tf.stack([one, zero, -across, zero, one, -down, zero, zero], 1)


def compose_transforms(*transforms: Any) -> tf.Tensor:
    """Return the one transform that does all of these, in order."""
    matrices = map(flat_transforms_to_matrices, transforms)
    return matrices_to_flat_transforms(functools.reduce(tf.matmul, matrices))


def flat_transforms_to_matrices(transforms: Any) -> tf.Tensor:
    return tf.reshape(tf.pad(_rows(transforms, 8), [[0, 0], [0, 1]], constant_values=1), [-1, 3, 3])


def matrices_to_flat_transforms(transform_matrices: Any) -> tf.Tensor:
    entries, scale = tf.split(tf.reshape(transform_matrices, [-1, 9]), [8, 1], axis=1)
    return entries / scale


def _rows(values: Any, width: int) -> tf.Tensor:
    """Accept the numbers for one image as well as those for a batch."""
    return tf.reshape(tf.convert_to_tensor(values, tf.float32), [-1, width])


def _as_batch(images: tf.Tensor) -> tf.Tensor:
    match images.shape.rank:
        case 2:
            return images[tf.newaxis, :, :, tf.newaxis]
        case 3:
            return images[tf.newaxis]
        case 4:
            return images
    raise TypeError(f"Images need a known rank of 2, 3 or 4, but their shape is {images.shape}.")
