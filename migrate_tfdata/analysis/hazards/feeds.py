"""A placeholder refused values of another shape, and hid their sizes from the functions of its dataset."""

import ast
from collections.abc import Iterator
from itertools import takewhile

from migrate_tfdata.analysis.hazards.hazard import Hazard, caught_round, may_catch
from migrate_tfdata.analysis.trace import Run, Site, Trace
from migrate_tfdata.analysis.values import Const, Placeholder, Static, atoms


def catches_refused_feed(run: Run) -> bool:
    """Whether the program goes on after a value of the wrong shape is fed here."""
    # A bare `except` that ends a loop over elements is there for the end of the data.
    is_meant = "ValueError" in caught_round(run.site) or not run.reads or _goes_on_after_errors(run.site)
    return is_meant and may_catch(run.site, "ValueError")


def _goes_on_after_errors(site: Site) -> bool:
    """Whether a `try` inside the innermost loop has a handler that stays in the loop."""
    around = site.frame.module.syntax.ancestors(site.node)
    inside_loop = takewhile(lambda outer: not isinstance(outer, (ast.For, ast.While)), around)
    handlers = (one for outer in inside_loop if isinstance(outer, ast.Try) for one in outer.handlers)
    return any(not isinstance(one.body[-1], (ast.Break, ast.Raise, ast.Return)) for one in handlers)


def hidden_sizes(trace: Trace) -> Iterator[Hazard]:
    for stage in (stage for stage in trace.datasets if atoms(stage.sources, Placeholder)):
        frame, call = stage.site[:2]
        code = [(frame, call)]
        code += [
            (inner, inner.scope.node) for callee in frame.callees.get(call, ()) for inner in callee.below()
        ]
        for home, node in ((home, node) for home, part in code for node in ast.walk(part)):
            operands = [home.values.get(child, ()) for child in ast.iter_child_nodes(node)]
            is_size = any(atom.of_tensor for value in operands for atom in atoms(value, Static))
            is_test = isinstance(node, ast.Compare) and (Const(None),) in operands
            is_test |= isinstance(node, ast.BoolOp) or (
                isinstance(node, ast.Attribute) and node.attr == "is_fully_defined"
            )
            if is_size and is_test:
                reason = "it asks whether a size is unknown, which only a placeholder's can be"
                yield Hazard(home, node, reason, "take the size from `tf.shape`")
