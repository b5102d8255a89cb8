"""The `inspect` command."""

import sys
from pathlib import Path

import click

from migrate_tfdata import terminal
from migrate_tfdata.files.errors import PathError
from migrate_tfdata.inspect.checkpoint import describe_checkpoint
from migrate_tfdata.inspect.checkpoint_paths import find_tables
from migrate_tfdata.inspect.description import Description
from migrate_tfdata.inspect.saved_dataset import METADATA_FILE, SPEC_FILE, describe_saved_dataset
from migrate_tfdata.inspect.tfrecord import describe_tfrecord

_DATASET_FILES = (SPEC_FILE, METADATA_FILE)


@click.command()
@click.argument("name", metavar="PATH")
def inspect(name: str) -> int:
    """Describe a TFRecord file, a saved dataset or a checkpoint, and check it for damage.

    A checkpoint is named by its prefix, its index file or its folder.

    Exit status: 0 intact; 1 damaged; 2 PATH cannot be read, or is none of these.
    """
    if not name:
        raise click.UsageError("PATH is empty")
    if "://" in name:
        raise PathError(f"{name}: only local paths can be inspected")
    description = _describe(Path(name))
    terminal.emit(description.text().encode(sys.stdout.encoding, "backslashreplace"))
    return int(bool(description.damage))


def _describe(path: Path) -> Description:
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise PathError(f"{path}: not a regular file or a folder")
    if path.name in _DATASET_FILES and path.is_file():
        return describe_saved_dataset(path.parent)
    if any((path / name).exists() for name in _DATASET_FILES):
        return describe_saved_dataset(path)
    if tables := find_tables(path):
        return describe_checkpoint(tables)
    if path.is_dir():
        raise PathError(f"{path}: not a saved dataset or a checkpoint; for TFRecords, name one file")
    if description := describe_tfrecord(path):
        return description
    raise PathError(f"{path}: not a TFRecord file, a saved dataset or a checkpoint")
