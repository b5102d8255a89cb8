"""Read numbers from text as TensorFlow 1.15 did, for programs that skip or catch the errors.

It refused an integer with a plus sign, a float of 32 or more characters, and the rarer spellings of floats. It
read a float that is all blanks as 0. Use TensorFlow's own functions once the data holds none of these.
"""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

_REFUSED_INTEGER = r"^\s*\+"
_REFUSED_FLOAT = r"(?is)^.{32}|infinity|nan\(|0x.*[.p]"


def string_to_number(
    string_tensor: Any = None, out_type: Any = tf.float32, name: str | None = None, input: Any = None
) -> tf.Tensor:
    """Convert each string, or raise `InvalidArgumentError` where 1.15 did."""
    text = string_tensor if input is None else input
    is_integer = tf.as_dtype(out_type).is_integer
    # The mark makes the op refuse the text, and the error still shows it.
    text = tf.strings.regex_replace(text, _REFUSED_INTEGER if is_integer else _REFUSED_FLOAT, r"?\0")
    if not is_integer:
        text = tf.strings.regex_replace(text, r"^\s+$", "0")
    return tf.strings.to_number(text, out_type, name)


def decode_csv(
    records: Any,
    record_defaults: Sequence[Any],
    field_delim: str = ",",
    use_quote_delim: bool = True,
    name: str | None = None,
    na_value: str = "",
    select_cols: Sequence[int] | None = None,
) -> list[tf.Tensor]:
    """Split each record into its columns, whose numbers `string_to_number` reads."""
    defaults = [tf.convert_to_tensor(default) for default in record_defaults]
    as_text = [default if default.dtype == tf.string else "" for default in defaults]
    columns = tf.io.decode_csv(records, as_text, field_delim, use_quote_delim, na_value, select_cols, name)
    return [_column(text, default) for text, default in zip(columns, defaults, strict=True)]


def _column(text: tf.Tensor, default: tf.Tensor) -> tf.Tensor:
    if default.dtype == tf.string:
        return text
    # A column with no default is required, and its empty text is then refused.
    takes_default = tf.equal(text, "") & (tf.size(default) > 0)
    numbers = string_to_number(tf.where(takes_default, "0", text), default.dtype)
    return tf.where(takes_default, tf.reduce_sum(default), numbers)
