"""A `cache` file from an earlier run would stand in for the pipeline that is to be checked."""

from __future__ import annotations

import os
import zlib
from pathlib import Path
from typing import Any

from .job import job
from .patching import Hook, wrap
from .pipelines import dataset_ops

_cleared: set[Path] = set()


def install() -> None:
    wrap(dataset_ops.DatasetV2, "cache", _cache)


def _cache(plain: Hook, dataset: Any, filename: Any = "", *args: Any, **kwargs: Any) -> Any:
    if isinstance(filename, (str, bytes, os.PathLike)) and filename and "://" not in os.fsdecode(filename):
        path = Path(os.path.normpath(Path.cwd() / os.fsdecode(filename)))
        if job.mirror and Path(job.mirror) not in path.parents:
            filename = str(Path(job.scratch, f"cache-{zlib.crc32(bytes(path))}"))
        elif path not in _cleared and path.parent.is_dir():
            _cleared.add(path)
            for sibling in path.parent.iterdir():
                if sibling.name.startswith((f"{path.name}.index", f"{path.name}.data-")):
                    sibling.unlink()
    return plain(dataset, filename, *args, **kwargs)
