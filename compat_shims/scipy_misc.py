"""The image functions of `scipy.misc` in SciPy 1.2, on Pillow. This imports neither SciPy nor TensorFlow.

All that make an image from an array share one habit: an array that is not `uint8` is stretched so that its
least value becomes 0 and its greatest 255. To stop using them, call Pillow and scale the array yourself.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageFilter

__all__ = [
    "bytescale",
    "fromimage",
    "imfilter",
    "imread",
    "imresize",
    "imrotate",
    "imsave",
    "imshow",
    "toimage",
]

_RESAMPLING = {
    "nearest": Image.Resampling.NEAREST,
    "lanczos": Image.Resampling.LANCZOS,
    "bilinear": Image.Resampling.BILINEAR,
    "bicubic": Image.Resampling.BICUBIC,
    "cubic": Image.Resampling.BICUBIC,
}
_FILTERS = {
    "blur": ImageFilter.BLUR,
    "contour": ImageFilter.CONTOUR,
    "detail": ImageFilter.DETAIL,
    "edge_enhance": ImageFilter.EDGE_ENHANCE,
    "edge_enhance_more": ImageFilter.EDGE_ENHANCE_MORE,
    "emboss": ImageFilter.EMBOSS,
    "find_edges": ImageFilter.FIND_EDGES,
    "sharpen": ImageFilter.SHARPEN,
    "smooth": ImageFilter.SMOOTH,
    "smooth_more": ImageFilter.SMOOTH_MORE,
}
_COLOUR_MODES = {3: ("RGB", "YCbCr"), 4: ("RGBA", "CMYK")}
_GREY_PALETTE = [[level] * 3 for level in range(256)]


def bytescale(
    data: NDArray[Any], cmin: Any = None, cmax: Any = None, high: int = 255, low: int = 0
) -> NDArray[np.uint8]:
    """Map `cmin` to `low` and `cmax` to `high`. An array of `uint8` is returned as it is."""
    if data.dtype == np.uint8:
        return data
    if not 0 <= low <= high <= 255:
        raise ValueError(f"low and high must be in order and within 0 to 255, not {low} and {high}")
    least, span = _extent(data, cmin, cmax)
    if span < 0:
        raise ValueError("cmax is less than cmin")
    levels = (data - least) * ((high - low) / (span or 1)) + low
    scaled: NDArray[np.uint8] = (np.clip(levels, low, high) + 0.5).astype(np.uint8)
    return scaled


def _extent(data: NDArray[Any], cmin: Any, cmax: Any) -> tuple[Any, float]:
    """The least value and the distance to the greatest, in the precision that NumPy 1 gave them."""
    least = np.asarray(data.min() if cmin is None else cmin)
    greatest = np.asarray(data.max() if cmax is None else cmax)
    # Python numbers leave the precision of a float array alone, in every NumPy.
    is_unsigned_below_zero = data.dtype.kind == "u" and least < 0
    return float(least) if is_unsigned_below_zero else least.item(), float(greatest - least)


def toimage(
    arr: ArrayLike,
    high: int = 255,
    low: int = 0,
    cmin: Any = None,
    cmax: Any = None,
    pal: ArrayLike | None = None,
    mode: str | None = None,
    channel_axis: int | None = None,
) -> Image.Image:
    """Make a Pillow image of a matrix, or of an array in which one of three axes has 3 or 4 channels."""
    data = np.asarray(arr)
    if data.dtype.kind == "c":
        raise ValueError("an image cannot hold complex numbers")
    if data.ndim == 3:
        pixels = np.moveaxis(data, _channel_axis(data.shape, channel_axis), 2)
        modes = _COLOUR_MODES[pixels.shape[2]]
        if mode not in (None, *modes):
            raise ValueError(f"mode {mode!r} does not fit an array of shape {data.shape}")
        return _image(mode or modes[0], bytescale(pixels, cmin, cmax, high, low))
    if data.ndim != 2:
        raise ValueError(f"an array of shape {data.shape} is not an image")
    if mode == "F":
        return _image(mode, data.astype(np.float32))
    if mode == "1":
        return _image(mode, data > high)
    if mode == "I":
        least, span = _extent(data, cmin, cmax)
        return _image(mode, ((data * 1.0 - least) * (high - low) / span + low).astype(np.uint32))
    if mode not in (None, "L", "P"):
        raise ValueError(f"mode {mode!r} does not fit an array of shape {data.shape}")
    image = _image("L", bytescale(data, cmin, cmax, high, low))
    if pal is not None or mode == "P":
        image.putpalette(np.asarray(_GREY_PALETTE if pal is None else pal).astype(np.uint8).tobytes())
    return image


def _channel_axis(shape: tuple[int, ...], given: int | None) -> int:
    """Unless it is given, this is the first axis of length 3, or else the first of length 4."""
    axes = [given] if given is not None else [shape.index(size) for size in _COLOUR_MODES if size in shape]
    if not axes or shape[axes[0]] not in _COLOUR_MODES:
        raise ValueError(f"an array of shape {shape} has no axis of 3 or 4 channels where one is needed")
    return axes[0]


def _image(mode: str, pixels: NDArray[Any]) -> Image.Image:
    height, width = pixels.shape[:2]
    return Image.frombytes(mode, (width, height), pixels.tobytes())


def fromimage(im: Image.Image, flatten: bool = False, mode: str | None = None) -> NDArray[Any]:
    """Copy an image into an array. A palette is looked up, and `flatten` gives grey levels in `float32`."""
    if not isinstance(im, Image.Image):
        raise TypeError(f"expected a Pillow image, not {type(im).__name__}")
    if mode is None and im.mode == "P":
        mode = "RGBA" if "transparency" in im.info else "RGB"
    image = im if mode in (None, im.mode) else im.convert(mode)
    if flatten or image.mode == "1":
        image = image.convert("F" if flatten else "L")
    return np.array(image)


def imread(name: Any, flatten: bool = False, mode: str | None = None) -> NDArray[Any]:
    """Read an image from a path or an open file."""
    with Image.open(name) as image:
        # Pillow used to read the grey levels of a 16-bit PNG as 32-bit integers.
        is_deep_png = image.format == "PNG" and image.mode == "I;16"
        return fromimage(image.convert("I") if is_deep_png else image, flatten, mode)


def imsave(name: Any, arr: ArrayLike, format: str | None = None) -> None:
    """Write an array, whose channels come last, to a path or an open file."""
    toimage(arr, channel_axis=2).save(name, format)


def imresize(arr: ArrayLike, size: Any, interp: str = "bilinear", mode: str | None = None) -> NDArray[Any]:
    """`size` is a height and a width, or a percentage if it is an integer, or a fraction if it is a float."""
    image = toimage(arr, mode=mode)
    if isinstance(size, (int, np.integer)):
        size = size / 100
    if isinstance(size, (float, np.floating)):
        size = (image.height * float(size), image.width * float(size))
    return fromimage(_resized(image, int(size[1]), int(size[0]), _RESAMPLING[interp]))


def _resized(image: Image.Image, width: int, height: int, resampling: Image.Resampling) -> Image.Image:
    """Pillow used to do the width first. Newer releases choose the order, which rounds differently."""
    if image.mode == "RGBA" and resampling is not Image.Resampling.NEAREST:
        return _resized(image.convert("RGBa"), width, height, resampling).convert("RGBA")
    return image.resize((width, image.height), resampling).resize((width, height), resampling)


def imrotate(arr: ArrayLike, angle: float, interp: str = "bilinear") -> NDArray[Any]:
    """Turn an image counterclockwise by `angle` degrees, within its own bounds."""
    return fromimage(toimage(arr).rotate(angle, _RESAMPLING[interp]))


def imfilter(arr: ArrayLike, ftype: str) -> NDArray[Any]:
    """Apply one of Pillow's fixed filters, such as "blur"."""
    if ftype not in _FILTERS:
        raise ValueError(f"there is no filter {ftype!r}; choose from {', '.join(_FILTERS)}")
    return fromimage(toimage(arr).filter(_FILTERS[ftype]))


def imshow(arr: ArrayLike) -> None:
    """Open an array in the system's image viewer."""
    toimage(arr).show()
