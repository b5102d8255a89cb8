"""A graph kept the Python functions of all its datasets. TensorFlow 2.22 frees them with the dataset object.

A stage keeps the objects of its inputs, but only the handle of a dataset that is its data, or that its
function reads.
"""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.hazards.hazard import Hazard
from migrate_tfdata.analysis.reads import reads_through
from migrate_tfdata.analysis.trace import Definition, Frame, Trace
from migrate_tfdata.analysis.values import Dataset, Function, atoms, join, leaves

_REASON = "TF2 may free the Python function of a dataset that this stage reads"


def lost_callbacks(trace: Trace) -> Iterator[Hazard]:
    if not any(stage.calls_python for stage in trace.datasets):
        return
    for stage in trace.datasets:
        frame, call = stage.site[:2]
        if stage.op in ("from_tensors", "from_tensor_slices"):
            if any(map(_needs_python, stage.inputs)):
                yield Hazard(frame, call, _REASON, "join the datasets with `concatenate` or `zip`")
        elif any(_may_lose_a_dataset(stage, home, read) for home, read in _reads_in_functions(stage)):
            yield Hazard(frame, call, _REASON, "give that dataset a variable which is assigned only once")


def _needs_python(last: Dataset) -> bool:
    """A dataset that is built inside a stage's function lives as long as that stage."""
    return not last.is_nested and any(stage.calls_python for stage in last.upstream())


def _reads_in_functions(stage: Dataset) -> Iterator[tuple[Frame, ast.AST]]:
    """What the stage's functions read, also through the functions and lambdas that they call."""
    frame, call = stage.site[:2]
    seen: set[Function] = set()
    yield from reads_through(frame, call, seen)
    for function in atoms(join(*(argument.value for argument in stage.arguments.values())), Function):
        if isinstance(function.node, ast.Lambda):
            for node in ast.walk(function.node.body):
                yield from reads_through(function.closure, node, seen)


def _may_lose_a_dataset(stage: Dataset, frame: Frame, read: ast.AST) -> bool:
    datasets = filter(_needs_python, atoms(leaves(frame.values.get(read, ())), Dataset))
    if all(dataset in stage.upstream()[1:] for dataset in datasets):
        return False
    return any(map(_may_be_replaced, frame.reaching.get(read, ())))


def _may_be_replaced(definition: Definition) -> bool:
    variable, site = definition.variable, definition.site
    if variable is None:
        return False
    is_in_loop = any(frame is site.frame for frame, _ in site.loops)
    return is_in_loop or not variable.has_one_binding
