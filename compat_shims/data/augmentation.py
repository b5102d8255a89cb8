"""The image augmentation of the Keras that went with TensorFlow 1.15.

tf-keras swaps the rows and the columns of each transform, so `width_shift_range` moves a picture up and down.
It also turns about another centre, and no longer stretches the contrast before it changes the brightness.
Use `tf_keras.preprocessing.image` once the ranges are set for that. Both need SciPy.
"""

from typing import Any

import numpy as np
import tf_keras

_image = tf_keras.preprocessing.image
_GEOMETRY = ("theta", "tx", "ty", "shear", "zx", "zy")


def apply_affine_transform(
    x: Any,
    theta: float = 0,
    tx: float = 0,
    ty: float = 0,
    shear: float = 0,
    zx: float = 1,
    zy: float = 1,
    row_axis: int = 0,
    col_axis: int = 1,
    channel_axis: int = 2,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    order: int = 1,
) -> Any:
    """`tx` and `zx` act along the rows' axis, and the angles are in degrees."""
    if (theta, tx, ty, shear, zx, zy) == (0, 0, 0, 0, 1, 1):
        return x
    from scipy import ndimage

    turn, slant = np.deg2rad([theta, shear])
    rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    linear = rotation @ np.array([[1, -np.sin(slant)], [0, np.cos(slant)]]) @ np.diag([zx, zy])
    centre = (np.array([x.shape[row_axis], x.shape[col_axis]]) + 1) / 2
    offset = centre + rotation @ np.array([tx, ty]) - linear @ centre
    planes = [
        ndimage.affine_transform(plane, linear, offset, order=order, mode=fill_mode, cval=cval)
        for plane in np.moveaxis(x, channel_axis, 0)
    ]
    return np.stack(planes, channel_axis)


class ImageDataGenerator(_image.ImageDataGenerator):  # type: ignore[misc, name-defined]
    """With a seed, it yields the batches that it yielded on TensorFlow 1.15."""

    def apply_transform(self, x: Any, transform_parameters: dict[str, Any]) -> Any:
        others = dict(transform_parameters)
        geometry = {name: others.pop(name) for name in _GEOMETRY if name in others}
        brightness = others.pop("brightness", None)
        moved = apply_affine_transform(
            x,
            **geometry,
            row_axis=self.row_axis - 1,
            col_axis=self.col_axis - 1,
            channel_axis=self.channel_axis - 1,
            fill_mode=self.fill_mode,
            cval=self.cval,
            order=self.interpolation_order,
        )
        flipped = super().apply_transform(moved, others)
        return flipped if brightness is None else _image.apply_brightness_shift(flipped, brightness)


def random_rotation(
    x: Any, rg: float, row_axis: int = 1, col_axis: int = 2, channel_axis: int = 0, *fill: Any, **options: Any
) -> Any:
    """Turn by up to `rg` degrees."""
    theta = np.random.uniform(-rg, rg)
    return _transformed(x, {"theta": theta}, channel_axis, *fill, **options)


def random_shift(
    x: Any,
    wrg: float,
    hrg: float,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    *fill: Any,
    **options: Any,
) -> Any:
    """Move by up to these fractions of the width and the height."""
    down, across = np.random.uniform([-hrg, -wrg], [hrg, wrg]) * [x.shape[row_axis], x.shape[col_axis]]
    return _transformed(x, {"tx": down, "ty": across}, channel_axis, *fill, **options)


def random_shear(
    x: Any,
    intensity: float,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    *fill: Any,
    **options: Any,
) -> Any:
    """Slant by up to `intensity` degrees."""
    shear = np.random.uniform(-intensity, intensity)
    return _transformed(x, {"shear": shear}, channel_axis, *fill, **options)


def random_zoom(
    x: Any,
    zoom_range: Any,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    *fill: Any,
    **options: Any,
) -> Any:
    """Stretch each axis by a factor in this range."""
    low, high = zoom_range
    zx, zy = (1, 1) if low == high == 1 else np.random.uniform(low, high, 2)
    return _transformed(x, {"zx": zx, "zy": zy}, channel_axis, *fill, **options)


def _transformed(
    x: Any,
    geometry: dict[str, Any],
    channel_axis: int,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    interpolation_order: int = 1,
) -> Any:
    # The centre was taken from the first two axes, whichever of them held the channels.
    return apply_affine_transform(
        x, **geometry, channel_axis=channel_axis, fill_mode=fill_mode, cval=cval, order=interpolation_order
    )
