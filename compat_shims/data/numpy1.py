"""What NumPy 1 did with the values that enter a pipeline or leave a run."""

from typing import Any

import numpy as np

__all__ = ["widen_scalar"]


def widen_scalar(value: Any) -> Any:
    """Return a NumPy scalar in 64 bits, as NumPy 1 did before arithmetic with a Python number.

    Anything else is returned as it is. Use `int()` or `float()` wherever the value is known to be a scalar.
    """
    if isinstance(value, np.integer) and not isinstance(value, np.uint64):
        return np.int64(value)
    return np.float64(value) if isinstance(value, np.floating) else value
