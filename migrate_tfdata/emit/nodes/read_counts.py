"""How often a wire is read. One that is read exactly once needs no variable."""

import ast
from itertools import takewhile

from migrate_tfdata.analysis.scopes import COMPREHENSIONS, blocks_of
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.flow.graph import Op, Step, Use, Wire

# The count of a read that may be repeated or skipped.
_SEVERAL = 2
_REPEATS_OR_SKIPS = (*COMPREHENSIONS, ast.Lambda, ast.IfExp, ast.BoolOp)


def read_count(facts: Facts, wire: Wire, steps: list[Step], use: Use) -> int:
    """Count the reads of a wire's present value, by the steps that are left and then by their use."""
    count = 0
    for step in steps:
        count += _reads_by(facts, wire, step)
        if wire in step.outputs:
            may_leave_it = _is_compound(step)
            return count + _SEVERAL if may_leave_it else count
    return count + _reads_by(facts, wire, use) + use.results.count(wire)


def _reads_by(facts: Facts, wire: Wire, reader: Step | Use) -> int:
    if not isinstance(reader, (Op, Use)):
        return list(reader.inputs.values()).count(wire)
    reads = (node for node, read in reader.inputs.items() if read is wire)
    return sum(1 if _is_plain_read(facts, node, reader) else _SEVERAL for node in reads)


def _is_plain_read(facts: Facts, node: ast.AST, reader: Op | Use) -> bool:
    is_stored = facts.is_stored_variable(node)
    is_changed = isinstance(reader, Op) and reader.inputs[node] in reader.changed
    if is_stored or is_changed or _is_compound(reader):
        return False
    tops = [reader.node] if isinstance(reader, Op) else reader.results
    around = takewhile(lambda outer: outer not in tops, [node, *facts.module(node).syntax.ancestors(node)])
    return not any(isinstance(outer, _REPEATS_OR_SKIPS) for outer in (*around, *tops) if outer is not node)


def _is_compound(step: Step | Use) -> bool:
    return isinstance(step, Op) and isinstance(step.node, ast.stmt) and any(blocks_of(step.node))
