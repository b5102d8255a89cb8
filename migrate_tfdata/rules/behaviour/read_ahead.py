"""Where the prefetch and the parallel maps that TF2 adds would change what a pipeline does."""

import ast

from migrate_tfdata.analysis.trace import Trace, Variable
from migrate_tfdata.analysis.values import Dataset

_MAY_STOP_READING = ("take", "take_while", "zip")
_REPEATS = ("repeat", "shuffle_and_repeat")


def harm_of_reading_ahead(trace: Trace, last: Dataset) -> str | None:
    stages = last.upstream()
    has_prefetch = any(stage.op == "prefetch" for stage in stages)
    if not has_prefetch and any(_shares_state(trace, stage) for stage in stages):
        return "TF2 would call this pipeline's Python code ahead of the loop"
    if any(stage.draws_with_op_seed or _shares_state(trace, stage) for stage in _read_too_far(last)):
        return "TF2 would make spare elements in each repetition, and so change those of the next"
    return None


def _read_too_far(last: Dataset) -> list[Dataset]:
    """The stages that a parallel map would read past the place where a repetition stops."""
    repeated = _stages_before(_REPEATS, last.upstream())
    cut_short = _stages_before(_MAY_STOP_READING, repeated)
    return _stages_before(("map",), cut_short)


def _stages_before(ops: tuple[str, ...], stages: list[Dataset]) -> list[Dataset]:
    """All that feed one of the stages with such an op."""
    inputs = (before for stage in stages if stage.op in ops for before in stage.upstream()[1:])
    return list(dict.fromkeys(inputs))


def _shares_state(trace: Trace, stage: Dataset) -> bool:
    """Whether the loop can tell when this stage's Python functions run."""
    for frame in (frame for callback in stage.callbacks for frame in callback.below()):
        if any(not _only_reads_input(node) for node in frame.effects - frame.callees.keys()):
            return True
        for node in frame.captured:
            is_changed = any(
                getattr(atom, "changed_at", 0) > stage.site.time for atom in frame.values.get(node, ())
            )
            variables = [
                definition.variable for definition in frame.reaching.get(node, ()) if definition.variable
            ]
            if is_changed or any(_may_be_rebound(trace, variable) for variable in variables):
                return True
    return stage.calls_python and not stage.callbacks


def _may_be_rebound(trace: Trace, variable: Variable) -> bool:
    """An attribute can be set over a class's default, and over a module's variable."""
    scope = variable.scope
    if scope is None or not variable.has_one_binding:
        return True
    return isinstance(scope.node, (ast.ClassDef, ast.Module)) and variable.name in trace.attribute_stores


def _only_reads_input(node: ast.AST) -> bool:
    called = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
    return called in (
        "count",
        "glob",
        "imread",
        "listdir",
        "load",
        "loads",
        "open",
        "read",
        "reader",
        "readlines",
    )
