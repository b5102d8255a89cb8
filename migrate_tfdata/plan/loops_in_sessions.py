"""The datasets that a `for` loop reads in graph scope leave the graph, if it shares nothing with them."""

import ast

from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.selection import Selection
from migrate_tfdata.passes.eager_code import EagerCode
from migrate_tfdata.passes.sharing import shared_with_graph
from migrate_tfdata.plan.switches import is_on
from migrate_tfdata.rules.traps.loop_in_session import LoopInGraph, loops_in_graphs


def eager_loops(trace: Trace, selection: Selection) -> tuple[list[LoopInGraph], list[EagerCode]]:
    """The loops that can be fixed, and the code that then runs eagerly. Loops may share their datasets."""
    loops = [loop for loop in loops_in_graphs(trace) if is_on(Code.LOOP_IN_SESSION, loop.site)]
    if not loops:
        return [], []
    code = EagerCode(selection)
    try:
        for loop in loops:
            if isinstance(loop.dataset, (ast.Name, ast.Attribute)):
                code.follow(loop.site.frame, loop.dataset)
            else:
                code.add(loop.site.frame, loop.dataset)
    except RefusalError:
        return [], []
    if any(shared_with_graph(trace, [code])):
        return [], []
    return loops, [code]
