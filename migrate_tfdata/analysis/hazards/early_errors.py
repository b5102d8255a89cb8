"""An op that can fail did so when it was run. Eagerly it fails where it is built, run or not."""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.hazards.hazard import Hazard, may_catch
from migrate_tfdata.analysis.risks import can_fail
from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.analysis.trace import Definition, Frame, Run, Trace
from migrate_tfdata.analysis.values import Tensor, atoms, leaves, sources_of

OP_ERRORS = ("DataLossError", "InvalidArgumentError", "NotFoundError", "OpError")


def early_errors(trace: Trace) -> Iterator[Hazard]:
    """Ops on elements and feeds move to their runs, so this is about the others."""
    if not (trace.runs or trace.sessions):
        return
    uses = _Uses(trace)
    for frame in trace.frames:
        for node in (node for node in frame.ops if can_fail(frame, node)):
            value = frame.values.get(node, ())
            if atoms(leaves(value), Tensor) and not sources_of(value) and not uses.surely_runs(frame, node):
                reason = "this op may fail, and eager mode would run it here, where TF1 only built it"
                yield Hazard(frame, node, reason, "build it where it is run, or delete it if it never is")


class _Uses:
    def __init__(self, trace: Trace) -> None:
        self._runs: dict[tuple[Frame, ast.stmt], list[Run]] = {}
        for run in trace.runs:
            frame, node = run.site[:2]
            self._runs.setdefault((frame, frame.module.syntax.statement_of(node)), []).append(run)
        self._readers: dict[Definition, list[tuple[Frame, ast.AST]]] = {}
        for frame in trace.frames:
            for read, definitions in frame.reaching.items():
                for definition in definitions:
                    self._readers.setdefault(definition, []).append((frame, read))

    def surely_runs(self, frame: Frame, op: ast.AST) -> bool:
        """A value that is handed on counts as run."""
        pending, seen = [(frame, op)], set[Definition]()
        for home, node in pending:
            statement = home.module.syntax.statement_of(node)
            if runs := self._runs.get((home, statement)):
                if any(_runs_whenever_built(run, frame, op) for run in runs):
                    return True
            elif isinstance(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign)) and not _starts_pipeline(
                statement
            ):
                made = {home.definitions[part] for part in ast.walk(statement) if part in home.definitions}
                pending += (reader for one in made - seen for reader in self._readers.get(one, ()))
                seen |= made
            elif not (isinstance(statement, ast.Expr) and statement.value is op):
                return True
        return False


def _starts_pipeline(statement: ast.stmt) -> bool:
    return "Dataset" in ast.unparse(statement)


def _runs_whenever_built(run: Run, frame: Frame, op: ast.AST) -> bool:
    if run.site.frame is frame and contains(run.site.node, op):
        return True
    branches = (
        outer for outer in run.site.frame.module.syntax.ancestors(run.site.node) if isinstance(outer, ast.If)
    )
    is_optional = run.site.frame is frame and any(not contains(branch, op) for branch in branches)
    return not is_optional and not may_catch(run.site, *OP_ERRORS)
