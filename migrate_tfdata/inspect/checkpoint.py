"""Describe a checkpoint: an index with data files (V2), or tables that hold the values themselves (V1)."""

import math
import re
from pathlib import Path
from typing import Any, BinaryIO

from google.protobuf.message import DecodeError
from google_crc32c import extend

from migrate_tfdata.inspect.checksums import crc_of_next, masked
from migrate_tfdata.inspect.description import DamageError, Description, decoded, table
from migrate_tfdata.inspect.messages import dtype_name, message, shape_code
from migrate_tfdata.inspect.sorted_table import read_varint, table_items
from migrate_tfdata.wording import counted

_OBJECT_GRAPH = b"_CHECKPOINTABLE_OBJECT_GRAPH"
# The keys of a partitioned tensor's slices start with this. The whole tensor has an entry too.
_SLICE_MARK = b"\0"


def describe_checkpoint(tables: list[Path]) -> Description:
    description = Description()
    tensors: dict[bytes, Any] = {}
    for path in tables:
        try:
            _read_table(path, tensors, description)
        except DamageError as error:
            description.add_damage(path, str(error), error.offset)
        except DecodeError:
            description.add_damage(path, "an entry cannot be decoded")
    shard = re.search(r"-\d{5}-of-(\d{5})$", tables[0].name)
    if shard and len(tables) < int(shard[1]):
        description.add_damage(tables[0], f"only {len(tables)} of the {int(shard[1])} shards can be found")

    keys = "object paths" if _OBJECT_GRAPH in tensors else "variable names"
    prefix = str(tables[0]).removesuffix(".index")
    description.lines.append(f"{prefix}: checkpoint, {counted(len(tensors), 'tensor')} under {keys}")
    rows = [
        (decoded(name), dtype_name(entry.dtype), shape_code(entry.shape)) for name, entry in tensors.items()
    ]
    description.add_section(table(("name", "type", "shape"), sorted(rows)))
    return description


def _read_table(path: Path, tensors: dict[bytes, Any], description: Description) -> None:
    items = table_items(path)
    key, header = next(items, (None, b""))
    if key != b"":
        raise DamageError("it has no checkpoint header")
    # The two headers give their first field different wire types, so neither passes for the other.
    if (slices := message("SavedSlices").FromString(header)).HasField("meta"):
        tensors.update((tensor.name, tensor) for tensor in slices.meta.tensors)
        for _ in items:
            pass
        return

    shard_count = message("BundleHeader").FromString(header).num_shards
    shards: dict[int, list[tuple[str, Any]]] = {}
    for key, value in items:
        entry = message("BundleEntry").FromString(value)
        if not key.startswith(_SLICE_MARK):
            tensors[key] = entry
        if not entry.slices:
            name = (
                f"a slice of {decoded(key[1:].partition(_SLICE_MARK)[0])}"
                if key.startswith(_SLICE_MARK)
                else decoded(key)
            )
            shards.setdefault(entry.shard_id, []).append((name, entry))
    for shard, entries in sorted(shards.items()):
        data = Path(f"{str(path).removesuffix('.index')}.data-{shard:05d}-of-{shard_count:05d}")
        _check_data(data, entries, description)


def _check_data(path: Path, entries: list[tuple[str, Any]], description: Description) -> None:
    if not path.is_file():
        description.add_damage(path, f"it is missing, with {counted(len(entries), 'tensor')}")
        return
    size = path.stat().st_size
    with path.open("rb") as file:
        for name, entry in sorted(entries, key=lambda pair: pair[1].offset):
            if not 0 <= entry.offset <= size - entry.size:
                description.add_damage(path, f"it is cut short, from {name} on", size)
                return
            file.seek(entry.offset)
            if not _is_intact(file, entry):
                description.add_damage(path, f"{name} does not match its checksum", entry.offset)


def _is_intact(file: BinaryIO, entry: Any) -> bool:
    end, crc = entry.offset + entry.size, 0
    dtype = dtype_name(entry.dtype)
    count = min(math.prod(dim.size for dim in entry.shape.dim), entry.size)
    try:
        # Lengths are stored as varints, but enter the checksum at a fixed width.
        if dtype == "string":
            for _ in range(count):
                length = read_varint(file)
                crc = extend(crc, length.to_bytes(8 if length >> 32 else 4, "little"))
        elif dtype == "variant":
            for _ in range(count):
                length = read_varint(file)
                crc = extend(crc, length.to_bytes(8, "little"))
                crc = crc_of_next(file, min(length + 4, end - file.tell()), crc)
    except (DamageError, OverflowError):
        return False
    return bool(masked(crc_of_next(file, end - file.tell(), crc)) == entry.crc32c)
