"""Read what a run has written into named arrays, so that files are compared by their content."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from migrate_tfdata.verify.recorder.encoding import LARGEST_WHOLE_ARRAY, encode, with_sorted_features
from migrate_tfdata.verify.recording import Event

_LARGEST_TEXT = 16 << 20
# Models are compared by their variables, and the rest is code, logs and caches.
_NO_DATA = re.compile(
    r"(^|/)(checkpoint|__pycache__/.*|\.(keras|cache|config|nv)/.*)$|tfevents|\.data-\d+-of-\d+|\.ckpt"
    r"|\.(py|ipynb|index|meta|pb|pbtxt|h5|hdf5|keras|tflite|lock|lockfile|snapshot|metadata)$"
    r"|(^|[/._-])(logs?|timeline)([._-][^/]*)?$"
)
_TOKEN = re.compile(r"(-?\d+\.\d*(?:e[-+]?\d+)?|-?\d+e[-+]\d+)|(-?\w+)")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]*)?(e[-+]?[0-9]+)?")
# How a tensor or a NumPy value is shown says nothing about it.
_WRAPPING = re.compile(r"tf\.Tensor|\bnp\.\w+|\barray\b|\bnumpy=|shape=\([^)]*\)|dtype=\w+|\bid=\d+")


def is_data(path: Path, file: Path) -> bool:
    """`file` holds what was written to `path`. Keras saves a model under any name."""
    with file.open("rb") as stream:
        is_keras_model = b"keras_version" in stream.read(1 << 16)
    return not (is_keras_model or _NO_DATA.search(path.as_posix()))


def file_parts(file: Path, limit: int) -> Event:
    # These load protobuf, which a program that writes nothing need not wait for.
    from migrate_tfdata.inspect.description import Description
    from migrate_tfdata.inspect.records import RecordReader, detect_compression

    with file.open("rb") as stream:
        if (compression := detect_compression(stream)) is not None:
            batches = RecordReader(file, stream, compression, Description()).batches()
            return _record_parts((record for batch in batches for record in batch), limit)
    with suppress(ValueError, OSError):
        if file.suffix == ".npy":
            return {"array": encode(np.load(file))}
        if file.suffix == ".npz":
            return {name: encode(array) for name, array in np.load(file).items()}
        if file.stat().st_size <= _LARGEST_TEXT:
            return text_parts(file.read_bytes().decode())
    with file.open("rb") as stream:
        digest = hashlib.sha256()
        while piece := stream.read(1 << 20):
            digest.update(piece)
    return {"SHA-256": encode(digest.hexdigest())}


def text_parts(text: str) -> Event:
    """Decimals have a tolerance, and all else must be equal."""
    tokens = _TOKEN.findall(_WRAPPING.sub("", text[:_LARGEST_TEXT]))
    return {
        "words": encode(np.array([word or "#" for _, word in tokens], object)),
        "decimals": encode(np.array([float(number) for number, _ in tokens if number])),
    }


def printed_parts(text: str) -> Event:
    """Also its first numbers of any kind, which can be compared where the words differ."""
    tokens = ("".join(token) for token in _TOKEN.findall(_WRAPPING.sub("", text[:_LARGEST_TEXT])))
    numbers = [float(token) for token in tokens if _NUMBER.fullmatch(token)]
    return {**text_parts(text), "numbers": encode(np.array(numbers[:LARGEST_WHOLE_ARRAY]))}


def _record_parts(records: Iterator[bytes], limit: int) -> Event:
    """The first records feature by feature, and the rest as a digest."""
    columns: dict[str, list[Any]] = defaultdict(list)
    rest, count = hashlib.sha256(), 0
    for count, record in enumerate(records, 1):
        if count > limit:
            rest.update(with_sorted_features(record))
            continue
        for name, values in _features(record):
            columns[f"lengths of {name}"] += [len(values)]
            columns[name] += [_shortened(value) for value in values]
    parts = {"number of records": encode(count)}
    for name, values in sorted(columns.items()):
        parts[name] = encode(np.array(values, object if values and isinstance(values[0], bytes) else None))
    return {**parts, f"records after the first {limit}": encode(rest.hexdigest())}


def _features(record: bytes) -> list[tuple[str, Any]]:
    from google.protobuf.message import DecodeError

    from migrate_tfdata.inspect.messages import message

    found = []
    with suppress(DecodeError):
        parsed = message("Record").FromString(record)
        named = [(entry.key, entry.value) for entry in parsed.context.entries]
        for entry in parsed.feature_lists.entries:
            found.append((f"steps of {entry.key!r}", [len(entry.value.steps)]))
            named += [(entry.key, step) for step in entry.value.steps]
        for key, feature in named:
            lists = message("Feature").FromString(feature).ListFields()
            found += [
                (f"{kind.name} feature {key.decode('latin-1')!r}", items.value) for kind, items in lists
            ]
    return found or [("record", [record])]


def _shortened(value: Any) -> Any:
    is_long = isinstance(value, bytes) and len(value) > 200
    return value[:100] + hashlib.sha256(value).hexdigest().encode() if is_long else value
