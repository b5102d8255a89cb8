"""String ops for TF1 code."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from compat_shims.data import numbers
from compat_shims.legacy.seeds import counted_as


def decode_csv(
    records: Any,
    record_defaults: Sequence[Any],
    field_delim: str = ",",
    use_quote_delim: bool = True,
    name: str | None = None,
    na_value: str = "",
    select_cols: Sequence[int] | None = None,
) -> list[tf.Tensor]:
    with counted_as(_op_count(records, *record_defaults)):
        return numbers.decode_csv(
            records, record_defaults, field_delim, use_quote_delim, name, na_value, select_cols
        )


def to_number(
    string_tensor: Any = None, out_type: Any = tf.float32, name: str | None = None, input: Any = None
) -> tf.Tensor:
    with counted_as(_op_count(string_tensor if input is None else input)):
        return numbers.string_to_number(string_tensor, out_type, name, input)


def _op_count(*inputs: Any) -> int:
    """1.15.5 built one op, and a constant for each input that was not a tensor."""
    return 1 + sum(not tf.is_tensor(one) for one in inputs)


def split(
    input: Any = None,
    sep: Any = None,
    maxsplit: int = -1,
    result_type: str = "SparseTensor",
    source: Any = None,
    name: str | None = None,
) -> Any:
    """Asked for a ragged result, 1.15.5 split a scalar into a vector, where `tf.compat.v1` adds a row."""
    if result_type == "RaggedTensor":
        return tf.strings.split(source if input is None else input, sep, maxsplit, name)
    return tf.compat.v1.strings.split(input, sep, maxsplit, result_type, source, name)
