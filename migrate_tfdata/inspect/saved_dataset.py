"""Describe a folder that `Dataset.save` wrote."""

from pathlib import Path
from typing import Any

from google.protobuf import text_format
from google.protobuf.message import DecodeError

from migrate_tfdata.inspect.description import DamageError, Description, decoded, literal
from migrate_tfdata.inspect.element_spec import spec_code
from migrate_tfdata.inspect.messages import dtype_name, message
from migrate_tfdata.inspect.records import RecordReader, detect_compression
from migrate_tfdata.inspect.small_files import read_small
from migrate_tfdata.wording import counted

SPEC_FILE, METADATA_FILE = "dataset_spec.pb", "snapshot.metadata"
# From this version, a shard is a TFRecord file with a record for each tensor of each element.
_RECORD_VERSION = 2


def describe_saved_dataset(folder: Path) -> Description:
    description = Description([f"{folder}: saved dataset"])
    compression, spec = "", None
    try:
        content = read_small(folder / METADATA_FILE)
        if distributed := _distributed_metadata(content):
            description.lines[0] += " (distributed); its chunks are not checked"
            compression, spec = decoded(distributed.compression), spec_code(distributed.element_spec)
        else:
            compression = _check_run(folder, message("Snapshot").FromString(content), description)
    except FileNotFoundError:
        description.add_damage(folder / METADATA_FILE, "it is missing, so the save did not finish")
    except (DecodeError, DamageError):
        description.add_damage(folder / METADATA_FILE, "it cannot be decoded")

    if (folder / SPEC_FILE).exists():
        try:
            spec = spec_code(read_small(folder / SPEC_FILE))
        except (DecodeError, DamageError):
            description.add_damage(folder / SPEC_FILE, "it does not hold an element spec")
    elif not spec:
        description.lines.append(f"there is no {SPEC_FILE}, so `load` needs an element_spec")
    if spec:
        option = f", compression={literal(compression)}" if compression else ""
        load = f"dataset = tf.data.Dataset.load({literal(str(folder))}{option})"
        description.add_section([*f"element_spec = {spec}".split("\n"), load])
    return description


def _distributed_metadata(content: bytes) -> Any:
    try:
        metadata = text_format.Parse(content, message("DistributedSnapshot")(), allow_unknown_field=True)
    except (text_format.ParseError, UnicodeDecodeError, RecursionError):
        return None
    return metadata if metadata.element_spec else None


def _check_run(folder: Path, metadata: Any, description: Description) -> str:
    """Read the shards of the latest save, and return their compression, which nothing records."""
    if not metadata.run_id.isalnum():
        raise DecodeError
    run = folder / metadata.run_id.decode()
    if not (folder / SPEC_FILE).exists():
        description.lines.append(f"its tensors are {', '.join(map(dtype_name, metadata.dtypes))}")
    if stale := {shard.parent.name for shard in folder.glob("*/*.shard")} - {run.name}:
        description.lines.append(f"left by earlier saves, and not loaded: {', '.join(sorted(stale))}")
    if not metadata.finalized:
        description.add_damage(folder / METADATA_FILE, "the save did not finish")
        return ""
    if metadata.version != _RECORD_VERSION:
        description.lines[0] += f"; its shards have version {metadata.version} and are not checked"
        return ""

    tensors, compression = 0, ""
    for path in filter(Path.is_file, sorted(run.glob("*.shard/*.snapshot"))):
        with path.open("rb") as file:
            if (found := detect_compression(file)) is None:
                description.add_damage(path, "it does not start with a record", 0)
                continue
            reader = RecordReader(path, file, found, description)
            for _ in reader.batches():
                pass
        tensors, compression = tensors + reader.count, found or compression
    elements = counted(metadata.num_elements, "element")
    description.lines[0] += f"{compression and f' ({compression})'}, {elements}"
    if not description.damage and tensors < (expected := metadata.num_elements * len(metadata.dtypes)):
        description.add_damage(run, f"its shards hold {tensors} of the {expected} tensors that were saved")
    return compression
