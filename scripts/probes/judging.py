"""Say how a result differs from TensorFlow 1.15.5's."""

import numpy as np


def difference(old, new, types_count=True):
    """None if there is none. What 1.15.5 refused is not data, so it may have a result now."""
    if isinstance(old, str):
        return None
    if isinstance(new, str):
        return f"raises {new}"
    if type(old) is not type(new):
        return "has another structure"
    if isinstance(old, dict):
        if old.keys() != new.keys():
            return f"has the keys {sorted(new)}, not {sorted(old)}"
        old, new = [old[key] for key in old], [new[key] for key in old]
    if isinstance(old, list):
        found = (difference(*pair, types_count) for pair in zip(old, new))
        return (
            next(filter(None, found), None)
            if len(old) == len(new)
            else f"has {len(new)} items, not {len(old)}"
        )
    if old[1] != new[1] or (types_count and old[0] != new[0]):
        return f"is {new[0]}{list(new[1])}, not {old[0]}{list(old[1])}"
    before, after = (np.array(items, object if dtype == "object" else None) for dtype, _, items in (old, new))
    if before.dtype.kind in "fc":
        tolerance = 4e-3 if old[0] == "float16" else 2e-4
        differs = ~np.isclose(after, before, rtol=tolerance, atol=tolerance / 2, equal_nan=True)
    else:
        differs = before != after
    return f"holds {after[differs][:3]}, not {before[differs][:3]}" if differs.any() else None
