"""Recorded arrays, and when two count as the same."""

import base64
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import numpy.typing as npt

from migrate_tfdata.verify.recording import Event

_SHOWN_VALUES = 6
_SHOWN_CHARACTERS = 60
# One rounding step of these types is above any usual tolerance.
_COARSE_TYPES = {"float16": 2e-3, "bfloat16": 2e-2}


class Array:
    """A large array is known by a sketch of its values, which has a `stride`, or by a digest."""

    def __init__(self, encoded: Event) -> None:
        self.encoded = encoded
        self.dtype: str = encoded["dtype"]
        self.shape: tuple[int, ...] = tuple(encoded["shape"])

    @cached_property
    def values(self) -> npt.NDArray[Any]:
        if "strings" in self.encoded:
            return np.array(self.encoded["strings"], object)
        return np.frombuffer(base64.b64decode(self.encoded["data"]), self.encoded["stored"])

    @cached_property
    def scale(self) -> npt.NDArray[Any]:
        """For each value, the size of the largest in its column, since a column may have its own unit."""
        sizes = np.nan_to_num(np.abs(self.values).astype(float)).clip(max=1)
        has_columns = len(self.shape) > 1 and sizes.size == math.prod(self.shape) >= 4 * self.shape[-1] > 0
        table = sizes.reshape(-1, self.shape[-1] if has_columns else 1)
        return np.broadcast_to(table.max(axis=0, initial=0), table.shape).reshape(-1)

    @property
    def is_inexact(self) -> bool:
        return self.dtype.startswith(("float", "bfloat", "complex"))

    @property
    def kind(self) -> str:
        return "float" if self.is_inexact else "int" if "int" in self.dtype else self.dtype

    def sorted_rows(self) -> list[list[Any]] | None:
        if not self.shape or not self.values.size or self.values.size != math.prod(self.shape):
            return None
        return sorted(self.values.reshape(self.shape[0], -1).tolist(), key=repr)

    def describe(self, start: int = 0) -> str:
        """Show the values from a position among those that were recorded."""
        head = f"{self.dtype}{list(self.shape)}"
        stride, size = self.encoded.get("stride", 1), math.prod(self.shape)
        if start * stride >= size > 0:
            return (
                f"{head} with a weighted mean of {self.values[start]:.7g} over {stride} neighbouring values"
            )
        if size <= _SHOWN_VALUES:
            start = 0
        shown = self.values[start : start + (_SHOWN_VALUES if stride == 1 else 1)]
        text = " ".join(map(self._show, shown)) + " ..." * (start + len(shown) < size)
        if start:
            index = [int(position) for position in np.unravel_index(start * stride, self.shape)]
            return f"{head} from {index}: {text}"
        return f"{head} {text}".rstrip()

    def _show(self, value: Any) -> str:
        if not isinstance(value, str):
            return f"{value:.7g}" if self.is_inexact or "stride" in self.encoded else str(value)
        return repr(value[:_SHOWN_CHARACTERS].encode("latin-1")) + "..." * (len(value) > _SHOWN_CHARACTERS)


@dataclass(frozen=True)
class Tolerance:
    """Floats are the same within this much of their size, or of that of their neighbours, up to 1."""

    amount: float

    def same(self, old: Array, new: Array) -> bool:
        return old.encoded == new.encoded or (old.dtype == new.dtype and self.same_numbers(old, new))

    def same_numbers(self, old: Array, new: Array) -> bool:
        """Like `same`, but whatever their types."""
        digests = {array.encoded.get("sha256") for array in (old, new)}
        if old.shape != new.shape or (old.dtype == new.dtype and len(digests) > 1):
            return False
        return self.first_difference(old, new) is None

    def among(self, wanted: Array, arrays: list[Array]) -> bool:
        is_exact = any(wanted.encoded == array.encoded for array in arrays)
        return is_exact or any(self.same(wanted, array) for array in arrays)

    def first_difference(self, old: Array, new: Array) -> int | None:
        if old.values.shape != new.values.shape or (old.dtype == "string") != (new.dtype == "string"):
            return 0
        if old.is_inexact or new.is_inexact or "stride" in old.encoded:
            amount = max(self.amount, _COARSE_TYPES.get(old.dtype, 0))
            equal = np.isclose(new.values, old.values, rtol=amount, atol=amount * old.scale, equal_nan=True)
        else:
            equal = old.values == new.values
        return None if equal.all() else int(equal.argmin())

    def describe_both(self, old: Array, new: Array) -> tuple[str, str]:
        start = self.first_difference(old, new) or 0 if old.shape == new.shape else 0
        return old.describe(start), new.describe(start)
