"""Turn elements into named arrays, and arrays into the JSON that docs/verify.md defines."""

from __future__ import annotations

import base64
import functools
import hashlib
import os
import re
import zlib
from typing import Any, Iterable, Iterator, Mapping

import numpy as np

from .job import job

LARGEST_WHOLE_ARRAY = 65536
_SKETCH_SIZE = 8192
_MODEL_SKETCH_SIZE = 31
_LONGEST_WHOLE_STRING = 256
_SPARSE_PARTS = ("indices", "values", "dense_shape")


def leaves(element: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Name each dense part of a structure as Python would reach it."""
    if isinstance(element, Mapping):
        for key in sorted(element, key=str):
            yield from leaves(element[key], f"{path}[{key!r}]")
    elif all(hasattr(element, name) for name in _SPARSE_PARTS):
        for name in _SPARSE_PARTS:
            yield f"{path}.{name}", getattr(element, name)
    elif hasattr(element, "row_splits"):
        yield f"{path}.row_splits", element.row_splits
        yield from leaves(element.values, f"{path}.values")
    elif isinstance(element, (tuple, list)):
        fields = getattr(element, "_fields", None)
        for index, item in enumerate(element):
            yield from leaves(item, f"{path}.{fields[index]}" if fields else f"{path}[{index}]")
    elif element is not None:
        yield path, element


def has_values(tensor: Any) -> bool:
    """Nested datasets and handles have none that could be compared."""
    return getattr(getattr(tensor, "dtype", None), "name", "variant") not in ("variant", "resource")


def encode(value: Any) -> dict[str, Any]:
    array = np.array(value, object) if isinstance(value, (bytes, str)) else np.asarray(value)
    flat = array.reshape(-1)
    if array.dtype.kind in "OSU":
        return {"dtype": "string", "shape": array.shape, **_strings(flat)}
    encoded: dict[str, Any] = {"dtype": array.dtype.name, "shape": array.shape}
    if array.dtype.kind not in "biufc" or "float8" in array.dtype.name:
        flat = flat.astype(np.float32)
    flat = flat.astype(flat.dtype.newbyteorder("<"), copy=False)
    if flat.size > LARGEST_WHOLE_ARRAY:
        if flat.dtype.kind in "biu":
            encoded["sha256"] = hashlib.sha256(flat.tobytes()).hexdigest()
        flat, encoded["stride"] = _thinned(flat)
    return {**encoded, "stored": flat.dtype.str, "data": base64.b64encode(flat.tobytes()).decode()}


def _thinned(flat: Any) -> tuple[Any, int]:
    """Every nth value, then a weighted mean of each n values, so that no value or position is left out."""
    stride = (flat.size // _SKETCH_SIZE) | 1
    weights = np.linspace(0.5, 1.5, stride) / stride
    whole = flat.size // stride * stride
    means = [flat[:whole].reshape(-1, stride) @ weights, [flat[whole:] @ weights[: flat.size - whole]]]
    return np.concatenate([flat[::stride], *means]), stride


def sketch(value: Any) -> str:
    """A few random sums of the values. They are linear, and keep the length of a difference roughly."""
    flat = np.asarray(value, object if isinstance(value, bytes) else None).reshape(-1)
    if flat.dtype.kind in "OSU":
        flat = np.array([zlib.crc32(_portable(bytes(item)).encode()) for item in flat])
    elif flat.dtype.kind not in "biuf":
        flat = np.abs(flat) if flat.dtype.kind == "c" else flat.astype(np.float32)
    if flat.size > _MODEL_SKETCH_SIZE:
        rows, rest = divmod(flat.size, _MODEL_SKETCH_SIZE)
        factors = _factors(rows + 1)
        sums = np.einsum("i,ij->j", factors[:rows], flat[: flat.size - rest].reshape(rows, -1))
        sums[:rest] += factors[rows] * flat[flat.size - rest :].astype(float)
        flat = sums
    return base64.b64encode(flat.astype("<f8").tobytes()).decode()


@functools.lru_cache(maxsize=None)
def _factors(count: int) -> Any:
    uniform = np.random.RandomState(0).uniform(-1, 1, count)
    return uniform + np.copysign(0.5, uniform)


def squeezed(shape: Iterable[int]) -> tuple[int, ...]:
    return tuple(size for size in shape if size != 1)


def _strings(flat: Any) -> dict[str, Any]:
    texts = [_portable(item if isinstance(item, bytes) else str(item).encode()) for item in flat]
    if len(texts) <= _SKETCH_SIZE:
        return {"strings": texts}
    digest = hashlib.sha256(ascii(texts).encode()).hexdigest()
    return {"strings": texts[:_SKETCH_SIZE], "sha256": digest}


def _portable(text: bytes) -> str:
    """File names must not depend on where the project or its copy lies."""
    if b"/" in text:
        if job.mirror:
            text = text.replace(os.fsencode(job.mirror), b"")
        text = without_projects(text, job.projects)
    if text.startswith(b"\n"):
        text = with_sorted_features(text)
    if len(text) > _LONGEST_WHOLE_STRING:
        text = text[:_LONGEST_WHOLE_STRING] + b"...sha256:" + hashlib.sha256(text).hexdigest().encode()
    return text.decode("latin-1")


def without_projects(text: bytes, projects: Iterable[str]) -> bytes:
    """A name in an Example or in a long record was read from a file, and is the same anywhere."""
    if len(text) > _LONGEST_WHOLE_STRING or text.startswith(b"\n"):
        return text
    for project in sorted(set(projects) - {os.sep}, key=len, reverse=True):
        name = os.fsencode(project)
        if name in text:
            text = re.sub(rb"(?<![\w.-])%b(?![\w.-])" % re.escape(name), b"<project>", text)
    return text


def with_sorted_features(text: bytes) -> bytes:
    """Each release of protobuf writes an Example's features in another order. Other bytes do not change."""
    try:
        return b"".join(head + b"".join(map(b"".join, sorted(_fields(body)))) for head, body in _fields(text))
    except (ValueError, IndexError):
        return text


def _fields(message: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The tag with the length, and the content, of fields 1 and 2. An Example's outer levels have no more."""
    start = 0
    while start < len(message):
        end = start + 2
        while message[end - 1] & 0x80:
            end += 1
        length = sum((byte & 0x7F) << 7 * index for index, byte in enumerate(message[start + 1 : end][:5]))
        if message[start] not in b"\x0a\x12" or end + length > len(message):
            raise ValueError("not an Example")
        yield message[start:end], message[end : end + length]
        start = end + length
