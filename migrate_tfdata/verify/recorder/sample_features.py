"""Decide what each sample feature holds. A spec says "string"; the ops that follow say which kind."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, Iterator

import numpy as np
import tensorflow as tf

SIDE, CHANNELS = 32, 3
_IMAGE_OPS = {"DecodeJpeg": "jpeg", "DecodeAndCropJpeg": "jpeg", "DecodeImage": "jpeg", "DecodePng": "png"}
# The first step of `decode_image` in 1.15, which has no op of its own.
_IMAGE_SCOPE = "decode_image"
_PASSING = ("Identity", "Cast", "Squeeze", "ExpandDims", "Mul", "Sub", "Add", "AddV2", "RealDiv", "Switch")
_PASSING_STRINGS = ("Reshape", "StaticRegexReplace", "RegexReplace")
_IMAGE_NAME = re.compile(r"(image|img|encoded|jpe?g|png)(_raw|_data|_bytes)?$", re.IGNORECASE)


@dataclass
class Feature:
    name: str
    # One of int, float, word, number, jpeg, png and raw.
    kind: str
    # None where records differ in length.
    count: int | None
    is_sequence: bool
    shape: tuple[int, ...] = (SIDE, SIDE, CHANNELS)
    raw_type: Any = None


def describe(parsed: dict[tuple[str, bool], tuple[Any, list[Any]]], decoders: list[str]) -> list[Feature]:
    features = []
    for (name, is_sequence), (spec, tensors) in parsed.items():
        kind = type(spec).__name__
        if kind == "SparseFeature":
            indices = tf.nest.flatten(spec.index_key)
            features += [Feature(key, "int", 1, is_sequence) for key in indices]
            name = spec.value_key
        is_fixed = kind == "FixedLenFeature" or (is_sequence and hasattr(spec, "shape"))
        count = (
            int(np.prod(list(spec.shape), dtype=int)) if is_fixed else 1 if kind == "SparseFeature" else None
        )
        feature = Feature(name, "int" if spec.dtype.is_integer else "float", count, is_sequence)
        if spec.dtype == tf.string:
            _describe_string(feature, [getattr(tensor, "values", tensor) for tensor in tensors], decoders)
        elif kind == "FixedLenSequenceFeature" and not is_sequence and list(spec.shape):
            feature.count = 2 * int(np.prod(list(spec.shape)))
        features.append(feature)
    return features


def _following(tensor: Any) -> Iterator[Any]:
    """The ops that use a tensor, also behind those that keep its values' number."""
    for op in tensor.consumers():
        yield op
        if op.type in _PASSING or (op.type in _PASSING_STRINGS and tensor.dtype == tf.string):
            for output in op.outputs:
                yield from _following(output)


def _describe_string(feature: Feature, tensors: list[Any], decoders: list[str]) -> None:
    # The decoder may be in a later `map`, where the tensor cannot be followed.
    feature.kind = decoders[0] if decoders and _IMAGE_NAME.search(feature.name) else "word"
    for op in (op for tensor in tensors for op in _following(tensor)):
        if op.type == "StringToNumber":
            feature.kind = "number"
        elif op.type == "DecodeRaw":
            feature.kind, feature.raw_type = "raw", op.outputs[0].dtype.as_numpy_dtype
            feature.shape = _wanted_shape(op.outputs[0], op.inputs[0].shape.ndims or 0) or feature.shape
        elif op.type in _IMAGE_OPS:
            feature.kind = _IMAGE_OPS[op.type]
            shape = _wanted_shape(op.outputs[0], 0) or ()
            if len(shape) in (2, 3):
                feature.shape = (shape[0], shape[1], 1 if shape[2:] in ((), (1,)) else CHANNELS)
        elif _IMAGE_SCOPE in op.name and feature.kind == "word":
            feature.kind = "jpeg"


def _wanted_shape(decoded: Any, batch_rank: int) -> tuple[int, ...] | None:
    """The shape that the program gives the decoded values. Sizes that it reads from the record are SIDE."""
    reshaped = [op.outputs[0] for op in _following(decoded) if op.type in ("Reshape", "EnsureShape")]
    candidates = [decoded] if decoded.shape[batch_rank:].is_fully_defined() else reshaped
    for tensor in candidates:
        if tensor.shape.ndims is not None:
            sizes = tensor.shape.as_list()[batch_rank:]
            return tuple(size or (CHANNELS if axis == 2 else SIDE) for axis, size in enumerate(sizes))
    return None
