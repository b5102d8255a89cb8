"""What NumPy 1 did with the values that enter a pipeline or leave a run."""

import copy
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

__all__ = ["by_value", "narrow_lists", "uneven_array", "widen_scalar"]

# From the lowest kind of number to the highest.
_KINDS = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 2}
_OPERATORS = "add and floordiv lshift mod mul or pow rshift sub truediv xor"


def widen_scalar(value: Any) -> Any:
    """Return a NumPy scalar in 64 bits, as NumPy 1 did before arithmetic with a Python number.

    Anything else is returned as it is. Use `int()` or `float()` wherever the value is known to be a scalar.
    """
    scalar = value[()] if isinstance(value, np.ndarray) and value.ndim == 0 else value
    if isinstance(scalar, np.integer) and not isinstance(scalar, np.uint64):
        return np.int64(scalar)
    # No integer type holds both a `uint64` and a Python integer.
    return np.float64(scalar) if isinstance(scalar, (np.floating, np.uint64)) else value


def uneven_array(rows: Any) -> NDArray[Any]:
    """Return `np.asarray(rows)`, or an array of objects if the rows differ in length.

    Use `np.array(rows)` if they never differ, and `np.array(rows, dtype=object)` if they always do.
    """
    try:
        return np.asarray(rows)
    except ValueError:
        return np.array(rows, dtype=object)


def narrow_lists(values: Any) -> Any:
    """Give each list of numbers in a structure the 32 bits that a graph gave it, whatever its items' types.

    Integers that do not fit keep 64 bits. Use `np.array(values, np.float32)` where the type is known.
    """
    if isinstance(values, dict):
        narrowed = copy.copy(values)
        narrowed.update((key, narrow_lists(part)) for key, part in values.items())
        return narrowed
    if isinstance(values, tuple):
        parts = map(narrow_lists, values)
        return type(values)(*parts) if hasattr(values, "_fields") else tuple(parts)
    if not isinstance(values, list) or not _holds_only_numbers(values):
        return values
    array = np.array(values)
    if array.dtype == np.int64 and np.array_equal(array, array.astype(np.int32)):
        return array.astype(np.int32)
    return array.astype(np.float32) if array.dtype == np.float64 else array


def _holds_only_numbers(values: Any) -> bool:
    return all(map(_holds_only_numbers, values)) if isinstance(values, (list, tuple)) else _is_numeric(values)


def by_value(operand: Any) -> Any:
    """Make the one operation that a scalar is given to choose its result's type as NumPy 1 did.

    Beside an array, a scalar then counts by its value and not by its type: a `uint8` array times 256 is
    `uint16`, and a `float32` array stays so beside an `np.float64`. Use `astype` where the types are known.
    """
    return _ByValue(operand) if _is_numeric(operand) and np.ndim(operand) == 0 else operand


def _is_numeric(value: Any) -> bool:
    is_numpy = isinstance(value, (np.ndarray, np.generic))
    return value.dtype.kind in _KINDS if is_numpy else isinstance(value, (int, float, complex))


class _ByValue:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return getattr(ufunc, method)(*_in_common_type(inputs), **options)

    def __array_function__(
        self, function: Callable[..., Any], types: Any, arguments: Sequence[Any], options: Mapping[str, Any]
    ) -> Any:
        conditions = 1 if function is np.where else 0
        return function(*arguments[:conditions], *_in_common_type(arguments[conditions:]), **options)


def _add_operator(name: str) -> None:
    apply = getattr(operator, f"__{name}__")
    setattr(_ByValue, f"__{name}__", lambda self, other: apply(*_in_common_type([self, other])))
    setattr(_ByValue, f"__r{name}__", lambda self, other: apply(*_in_common_type([other, self])))


for _name in _OPERATORS.split():
    _add_operator(_name)


def _in_common_type(operands: Sequence[Any]) -> list[Any]:
    values = [operand.value if isinstance(operand, _ByValue) else operand for operand in operands]
    numbers = [value for value in values if value is not None]
    if not all(map(_is_numeric, numbers)) or all(type(number) in (int, float) for number in numbers):
        return values
    dtype = _result_type([np.asarray(number) for number in numbers])
    return [None if value is None else np.asanyarray(value).astype(dtype, copy=False)[()] for value in values]


def _result_type(operands: list[NDArray[Any]]) -> np.dtype[Any]:
    arrays = [operand.dtype for operand in operands if operand.ndim]
    scalars = [operand for operand in operands if not operand.ndim]
    highest_array = max((_KINDS[dtype.kind] for dtype in arrays), default=-1)
    if any(_KINDS[scalar.dtype.kind] > highest_array for scalar in scalars):
        return np.result_type(*(operand.dtype for operand in operands))
    result = np.result_type(*arrays)
    for scalar in scalars:
        least = np.min_scalar_type(scalar)
        if least.kind == "u" and result.kind != "u":
            # Beside a signed type, a positive integer takes the signed type that holds it.
            signed = np.min_scalar_type(-int(scalar) - 1)
            least = signed if signed.itemsize == least.itemsize else least
        result = np.promote_types(result, least)
    return result
