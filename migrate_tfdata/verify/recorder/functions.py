"""Call a `module:function`, and read what it returns to the end."""

from __future__ import annotations

import functools
import importlib
import sys
from pathlib import Path
from typing import Any

import tensorflow as tf

from . import pipelines, sessions
from .encoding import has_values, leaves
from .job import job
from .log import log
from .shim import needs_shim
from .slices import Slicer

_v1 = tf.compat.v1


def drain() -> None:
    assert job.function
    name = job.target
    if name.endswith(".py"):
        sys.path.insert(0, str(Path(name).parent))
        name = Path(name).stem
    function: Any = functools.reduce(getattr, job.function.split("."), importlib.import_module(name))
    if needs_shim(getattr(function, "__globals__", {})) or _is_on_shim(function):
        with importlib.import_module("compat_shims").graph():
            _read(function())
    else:
        _read(function())


def _is_on_shim(function: Any) -> bool:
    shim = sys.modules.get("compat_shims.v1")
    names = vars(sys.modules[function.__module__]) if hasattr(function, "__module__") else {}
    return shim is not None and any(value is shim for value in names.values())


def _read(result: Any) -> None:
    is_dataset = isinstance(result, pipelines.dataset_ops.DatasetV2)
    if not tf.executing_eagerly():
        if is_dataset:
            result = _v1.data.make_initializable_iterator(result)
        _read_in_session(result.get_next() if hasattr(result, "get_next") else result)
    elif is_dataset or hasattr(result, "__next__"):
        for _ in result:
            pass
    else:
        log.take(pipelines.new_pass(pipelines.unknown()), _tensors(result))


def _tensors(element: Any) -> list[tuple[str, Any]]:
    found = list(leaves(element))
    if not found or not all(tf.is_tensor(tensor) and has_values(tensor) for _, tensor in found):
        raise TypeError(f"{job.function} must return a dataset, an iterator or tensors, not {element!r}")
    return found


def _read_in_session(element: Any) -> None:
    named = _tensors(element)
    tensors = [tensor for _, tensor in named]
    graph = tensors[0].graph
    with graph.as_default(), _v1.Session() as session:
        session.run([_v1.global_variables_initializer(), _v1.local_variables_initializer()])
        session.run(_v1.tables_initializer())
        session.run([op for op in graph.get_operations() if op.type == "MakeIterator"])
        coordinator = tf.train.Coordinator()
        _v1.train.start_queue_runners(session, coordinator)
        sessions.whole_element[:] = named
        if not Slicer([], {}, ()).slice([], tensors).sources:
            values = zip((path for path, _ in named), session.run(tensors))
            log.take(pipelines.new_pass(pipelines.unknown()), values)
            return
        try:
            while True:
                session.run(tensors)
        except tf.errors.OutOfRangeError:
            # An error in a queue runner looks like the end of the data until this raises it.
            coordinator.request_stop()
            coordinator.join()
