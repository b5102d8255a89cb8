"""Datasets that read one file as TF1's readers did, for `flat_map` over file names. They are plain TF2.

Each element of a keyed dataset is the `(key, value)` pair that `reader.read` returned.
"""

from typing import Any

import numpy as np
import tensorflow as tf

__all__ = ["fixed_length_records", "keyed_lines", "keyed_records", "text_lines"]

# A TFRecord has a length of 8 bytes and two checksums of 4.
_RECORD_OVERHEAD = 16
_CHUNK_BYTES = 2**18


def keyed_records(filename: Any, compression_type: str = "") -> tf.data.Dataset:
    """Read as `TFRecordReader`, whose key is `file:offset`. Without keys, use `TFRecordDataset`."""

    def with_offset(offset: tf.Tensor, record: tf.Tensor) -> tuple[tf.Tensor, tuple[tf.Tensor, tf.Tensor]]:
        size = tf.cast(tf.strings.length(record), tf.int64) + _RECORD_OVERHEAD
        return offset + size, (_key(filename, offset), record)

    return tf.data.TFRecordDataset(filename, compression_type).scan(tf.constant(0, tf.int64), with_offset)


def keyed_lines(filename: Any, skip_header_lines: int = 0) -> tf.data.Dataset:
    """Read as `TextLineReader`, whose key is `file:line`. Without keys, use `text_lines`."""
    lines = text_lines(filename).enumerate(1).skip(skip_header_lines)
    return lines.map(lambda number, line: (_key(filename, number), line))


def text_lines(filename: Any) -> tf.data.Dataset:
    """Read as `TextLineReader`, which keeps a carriage return unless it ends the line.

    Use `TextLineDataset`, which drops them all, once the files are known to have none inside a line.
    """
    size = tf.maximum(_file_size(filename), 0)
    tail = size % _CHUNK_BYTES
    whole_chunks = tf.data.FixedLengthRecordDataset(filename, _CHUNK_BYTES, footer_bytes=tail)
    last_chunk = tf.data.FixedLengthRecordDataset(filename, tf.maximum(tail, 1), header_bytes=size - tail)
    # An empty chunk marks the end, where a line needs no line feed.
    chunks = whole_chunks.concatenate(last_chunk).concatenate(tf.data.Dataset.from_tensors(""))

    def split(begun: tf.Tensor, chunk: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        pieces = tf.strings.split([begun + chunk], "\n").values
        lengths = tf.strings.length(pieces)
        last_bytes = tf.strings.substr(pieces, tf.maximum(lengths - 1, 0), tf.ones_like(lengths))
        lengths -= tf.cast(tf.equal(last_bytes, "\r"), tf.int32)
        lines = tf.strings.substr(pieces, tf.zeros_like(lengths), lengths)
        has_last_line = tf.equal(chunk, "") & (lengths[-1] > 0)
        return pieces[-1], lines[: tf.size(lines) - 1 + tf.cast(has_last_line, tf.int32)]

    return chunks.scan(tf.constant(""), split).unbatch()


def fixed_length_records(
    filename: Any, record_bytes: int, header_bytes: int = 0, footer_bytes: int = 0, keyed: bool = False
) -> tf.data.Dataset:
    """Read as `FixedLengthRecordReader`, which ignores a partial last record. Its key is `file:index`.

    Use `FixedLengthRecordDataset` once the files are known to hold only whole records.
    """
    size = _file_size(filename)
    body = size - header_bytes - footer_bytes
    footer = footer_bytes + body % record_bytes
    records = tf.data.FixedLengthRecordDataset(filename, record_bytes, header_bytes, footer)
    # That would refuse a file that is shorter than its header.
    records = records.take(tf.where(size < 0, size, tf.maximum(body // record_bytes, 0)))
    return (
        records.enumerate().map(lambda index, record: (_key(filename, index), record)) if keyed else records
    )


def _file_size(filename: Any) -> tf.Tensor:
    """It is -1 for a file that cannot be read. Python would garble that error, so the dataset raises it."""

    def size_of(name: Any) -> np.int64:
        try:
            return np.int64(tf.io.gfile.stat(np.asarray(name).item()).length)
        except tf.errors.OpError:
            return np.int64(-1)

    return tf.ensure_shape(tf.numpy_function(size_of, [filename], tf.int64, stateful=False), [])


def _key(filename: Any, position: tf.Tensor) -> tf.Tensor:
    return tf.strings.join([filename, tf.as_string(position)], ":")
