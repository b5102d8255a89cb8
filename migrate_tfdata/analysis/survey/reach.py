"""Which code builds a flow's pipeline, as far as names show. The model that reads it is no part of that."""

import ast
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from migrate_tfdata.analysis.focus import Routine, routine_at, summary_of
from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import FUNCTIONS, blocks_of, last_name
from migrate_tfdata.symbols import curated
from migrate_tfdata.trees import children, walk

# These carry on a pipeline that was begun on an earlier line.
_LATER_PARTS = curated.names("make_initializer") | {name.rpartition(".")[2] for name in curated.BATCHERS}
_BLOCK_PARTS = (ast.stmt, ast.ExceptHandler, ast.match_case)
_TARGETS = (ast.Name, ast.Attribute, ast.Subscript)


class _Step(NamedTuple):
    """A simple statement, a whole inner function, or the header of a block."""

    lines: range
    reads: set[str]
    changes: set[str]


def routines_round_flow(module: Module, line: int) -> set[Routine]:
    """The function that has the flow at this line, and all that it calls. This needs no tree."""
    own = routine_at(module, line)
    return {own, *_routines_reached(module, summary_of(own).mentions)}


def pipeline_code(module: Module, line: int) -> tuple[set[int], set[Routine]]:
    """The lines of that function which build the pipeline, and the routines that those call."""
    _, start = routine_at(module, line)
    functions = (node for node in module.syntax.scopes.by_node if isinstance(node, FUNCTIONS))
    own: list[ast.stmt] = [node for node in functions if node.lineno == start]
    steps = list(_steps(own or module.syntax.tree.body, module, line))
    ends = _ends_of_pipeline(steps, line)
    lines: set[int] = set()
    names: set[str] = set()
    for step in reversed(steps):
        if step in ends or not step.changes.isdisjoint(names):
            lines.update(step.lines)
            names |= step.reads
    return lines, _routines_reached(module, names)


def _ends_of_pipeline(steps: list[_Step], line: int) -> list[_Step]:
    """The step at this line, and those that give its queue a batching op or its iterator a dataset."""
    ends: list[_Step] = []
    derived: set[str] = set()
    for step in steps:
        is_derived = not step.reads.isdisjoint(derived)
        if line in step.lines or is_derived:
            derived |= step.changes
        if line in step.lines or (is_derived and step.reads & _LATER_PARTS):
            ends.append(step)
    return ends


def _steps(block: Sequence[ast.stmt], module: Module, line: int) -> Iterator[_Step]:
    for statement in block:
        blocks = [inner for inner in blocks_of(statement) if inner]
        last_line = statement.end_lineno or statement.lineno
        if isinstance(statement, FUNCTIONS) and not statement.lineno < line <= last_line:
            if routine_at(module, statement.lineno) == routine_at(module, line):
                yield _Step(range(statement.lineno, last_line + 1), _names([statement]), {statement.name})
            continue
        header = [part for part in children(statement) if not isinstance(part, _BLOCK_PARTS)]
        stop = max(blocks[0][0].lineno, statement.lineno + 1) if blocks else last_line + 1
        yield _Step(range(statement.lineno, stop), _names(header), _changed_names(statement, header))
        for inner in blocks:
            yield from _steps(inner, module, line)


def _changed_names(statement: ast.stmt, header: list[ast.AST]) -> set[str]:
    """A method that is called for its effect, as in `files.append(name)`, changes its object."""
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=receiver))):
            return {last_name(receiver)}
    targets = (node for part in header for node in walk(part) if isinstance(node, _TARGETS))
    return {last_name(target) for target in targets if isinstance(target.ctx, ast.Store)}


def _names(parts: Sequence[ast.AST]) -> set[str]:
    nodes = (node for part in parts for node in walk(part) if isinstance(node, _TARGETS))
    return {last_name(node) for node in nodes if isinstance(node.ctx, ast.Load)} - {""}


def _routines_reached(module: Module, names: Collection[str]) -> set[Routine]:
    """Those that these names may mean in this module, and all that they call."""
    pending: list[tuple[Module, Collection[str]]] = [(module, names)]
    found: set[Routine] = set()
    for home, mentions in pending:
        for other in (home, *home.imported):
            for routine in other.summary.routines:
                if routine.name in mentions and (other, routine.line) not in found:
                    found.add((other, routine.line))
                    pending.append((other, routine.mentions))
    return found
