"""NumPy's dtypes, by the names that NumPy and TensorFlow share."""

import re

SMALL_INTEGERS = frozenset(["int8", "uint8", "int16", "uint16"])
NARROW_INTEGERS = SMALL_INTEGERS | {"int32", "uint32"}
NARROW_FLOATS = frozenset(["float16", "float32"])
NARROW = NARROW_INTEGERS | NARROW_FLOATS

_NAME = re.compile(r"(u?int|float|complex)\d+|bool")
_CODE = re.compile(r"[<>=|]?([uif])([1248])")
_KINDS = {"u": "uint", "i": "int", "f": "float"}
_ALIASES = {
    **dict.fromkeys(["d", "double", "float", "float_"], "float64"),
    **dict.fromkeys(["int", "int_", "intp", "long"], "int64"),
    **dict.fromkeys(["B", "ubyte"], "uint8"),
    **dict.fromkeys(["f", "single"], "float32"),
    **dict.fromkeys(["i", "intc"], "int32"),
    "bool_": "bool",
    "half": "float16",
    "short": "int16",
    "ushort": "uint16",
}


def dtype_spelled(spelling: str) -> str | None:
    """The dtype that an attribute of NumPy or a string such as ">u2" stands for."""
    if code := _CODE.fullmatch(spelling):
        return f"{_KINDS[code[1]]}{int(code[2]) * 8}"
    name = _ALIASES.get(spelling, spelling.lower())
    return name if _NAME.fullmatch(name) else None


def is_float(dtype: str | None) -> bool:
    return dtype is not None and dtype.startswith("float")


def is_integer(dtype: str | None) -> bool:
    return dtype is not None and dtype.startswith(("int", "uint"))


def widened(dtype: str) -> str:
    return "float64" if is_float(dtype) else "int64" if is_integer(dtype) else dtype


def summed(dtype: str) -> str:
    """The type of a sum or a product of integers."""
    return "uint64" if dtype.startswith("uint") else "int64"


def holds(dtype: str, number: int) -> bool:
    """For an integer dtype."""
    count: int = 2 ** int(dtype.rpartition("t")[2])
    least = 0 if dtype.startswith("u") else -count // 2
    return least <= number < least + count


def holding(dtype: str, number: int) -> str:
    """The type that NumPy 1 gave the result of an array of integers and a Python integer."""
    bits = int(dtype.rpartition("t")[2])
    kind = "uint" if dtype.startswith("u") and number >= 0 else "int"
    least_bits = bits if dtype.startswith(kind) else 2 * bits
    candidates = (f"{kind}{size}" for size in (8, 16, 32, 64) if size >= least_bits)
    return next((one for one in candidates if holds(one, number)), "float64")
