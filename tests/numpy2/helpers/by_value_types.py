"""On NumPy 1.18 this prints what NumPy itself gives, and on later releases what `by_value` does."""

import numpy as np

if np.__version__.startswith("1.18."):
    def by_value(operand):
        return operand
else:
    from compat_shims.data import by_value

NUMBERS = [1, -1, 127, 200, 256, -200, 40000, 70000, 2**31, 0.5, 1e5, 1e39]
SCALARS = [np.int64(3), np.int64(300), np.int32(-3), np.uint8(200), np.float32(0.5), np.float64(2)]
np.seterr(all="ignore")
for dtype in "bool", "uint8", "int8", "uint16", "int16", "int32", "int64", "float16", "float32":
    for value in np.array([1, 100]).astype(dtype), np.dtype(dtype).type(100):
        print(dtype, value.ndim, *[(value * by_value(one)).dtype for one in NUMBERS + SCALARS])
        print(*[np.maximum(by_value(one), value).dtype for one in NUMBERS + SCALARS])
        print(*[np.where(True, value, by_value(one)).dtype for one in NUMBERS + SCALARS])
pixels = np.uint8([200, 3])
print(by_value(300) - pixels, np.clip(pixels, by_value(-1), None), [0] * by_value(2), by_value(7) // 2)
pixels += by_value(300)
print(pixels)
