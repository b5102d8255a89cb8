"""The functions, methods and constants that NumPy removed without another name for them."""

from functools import partial
from typing import Any

import numpy as np
from numpy import fromstring as _parse_numbers
from numpy.typing import ArrayLike, DTypeLike, NDArray

__all__ = [
    "NINF",
    "NZERO",
    "PZERO",
    "asfarray",
    "asscalar",
    "casts",
    "fromstring",
    "in1d",
    "itemset",
    "msort",
    "newbyteorder",
    "trapz",
]

NINF, NZERO, PZERO = -np.inf, -0.0, 0.0
# NumPy 1.26 has only the old name, and 2.4 only the new.
trapz = vars(np).get("trapezoid") or vars(np)["trapz"]


def asfarray(a: ArrayLike, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """`np.asarray`, with `float64` in the place of a type that is not inexact."""
    return np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else np.float64)


def asscalar(a: NDArray[Any]) -> Any:
    return a.item()


class _Casts:
    """`np.cast`, which has a function for each type: `casts["float32"](values)`."""

    def __getitem__(self, dtype: DTypeLike) -> Any:
        return partial(self._cast, dtype)

    @staticmethod
    def _cast(dtype: DTypeLike, values: ArrayLike) -> NDArray[Any]:
        return np.asarray(values).astype(dtype)


casts = _Casts()


def fromstring(string: Any, dtype: DTypeLike = float, count: int = -1, sep: str = "") -> NDArray[Any]:
    """Parse numbers with `sep` between them, or else copy raw bytes."""
    if sep:
        return _parse_numbers(string, dtype, count, sep=sep)
    return np.frombuffer(string.encode() if isinstance(string, str) else string, dtype, count).copy()


def in1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, invert: bool = False) -> NDArray[Any]:
    return np.isin(ar1, ar2, assume_unique, invert).ravel()


def msort(a: ArrayLike) -> NDArray[Any]:
    return np.sort(a, axis=0)


def itemset(array: NDArray[Any], *arguments: Any) -> None:
    """`ndarray.itemset`: the last argument is stored, and a single integer before it is a flat index."""
    *indices, value = arguments
    index = indices[0] if len(indices) == 1 else tuple(indices) or 0
    (array if isinstance(index, tuple) else array.flat)[index] = value


def newbyteorder(value: Any, order: Any = "S") -> Any:
    """The method of that name, which only a dtype still has."""
    if isinstance(value, np.dtype):
        return value.newbyteorder(order)
    return value.view(value.dtype.newbyteorder(order))
