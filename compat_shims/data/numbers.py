"""Read numbers from text as TensorFlow 1.15 did.

It refused an integer with a plus sign, a float of 32 or more characters, and the rarer spellings of floats.
It read a float that is all blanks as 0. Use TensorFlow's own functions once the data holds none of these.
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
    # An op for each type, and not for each column, keeps wide records fast.
    for dtype in dict.fromkeys(default.dtype for default in defaults if default.dtype != tf.string):
        places = [place for place, default in enumerate(defaults) if default.dtype == dtype]
        texts = tf.stack([columns[place] for place in places], -1)
        numbers = _numbers(texts, [defaults[place] for place in places])
        for place, column in zip(places, tf.unstack(numbers, len(places), -1), strict=True):
            columns[place] = column
    return list(columns)


def _numbers(texts: tf.Tensor, defaults: list[tf.Tensor]) -> tf.Tensor:
    # A column with no default is required, and its empty text is then refused.
    takes_default = tf.equal(texts, "") & tf.stack([tf.size(default) > 0 for default in defaults])
    numbers = string_to_number(tf.where(takes_default, "0", texts), defaults[0].dtype)
    return tf.where(takes_default, tf.stack([tf.reduce_sum(default) for default in defaults]), numbers)
