"""Where every end of the data is in sight, `next` takes the elements that no `for` loop takes.

    try:                                        try:
        sess.run(train_op)                          train_step(next(iterator))
    except tf.errors.OutOfRangeError:           except StopIteration:
        report()                                    report()

If one handler cannot change, none does, and the steps go on raising TensorFlow's error.
"""

import ast
from typing import NamedTuple

from migrate_tfdata.analysis import trace
from migrate_tfdata.analysis.scopes import contains
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.endings import END, caught_by, end_handler, may_end_out_of_sight, way_up
from migrate_tfdata.flow.facts import Facts, own_nodes, word_of
from migrate_tfdata.flow.graph import ModelRun, Run
from migrate_tfdata.passes.takes import Model, Takes


class _Catch(NamedTuple):
    """Where the end of the data goes. Without a handler, it ends the program."""

    block: ast.Try | None = None
    handler: ast.ExceptHandler | None = None


def catch_stop_iteration(builder: Builder, model: Model) -> None:
    facts, graph = builder.facts, builder.graph
    steps = [run for run in graph.model_runs if run.readings or (run.takes and not run.has_other_end)]
    # These fetch the data that a loop then feeds to the model.
    fetches = [run for run in graph.runs if run.takes and graph.model_runs]
    taking: list[ModelRun | Run] = [*steps, *fetches]
    if not taking or any(run.scope.owner("next") for run in taking):
        return
    takes = Takes(facts, model)
    other_takes = {call.site.node for call in facts.trace.runs if takes.may_meet_an_end(call)}
    other_takes -= {run.node for run in steps if not run.has_other_end} | {run.node for run in fetches}
    handlers: dict[ast.ExceptHandler, None] = {}
    caught: set[ModelRun | Run] = set()
    for run in (one for one in taking if not one.loop):
        for call in facts.runs[run.node]:
            catch = _catch_of(facts, call)
            if catch is None or not _can_catch_stop_iteration(facts, catch, other_takes):
                if run.end_is_caught:
                    return
            elif catch.handler and caught_by(facts, catch.handler.type) == {END}:
                handlers[catch.handler] = None
                caught.add(run)
    graph.stop_handlers = list(handlers)
    for run in taking:
        run.end_is_caught = False
    for step in steps:
        step.calls_next = bool(step.readings) or step in caught


def _catch_of(facts: Facts, call: trace.Run) -> _Catch | None:
    """None if something out of sight may catch the end first."""
    for frame, node, around in way_up(call):
        for index, outer in enumerate(around):
            if not isinstance(outer, ast.Try) or not any(contains(part, node) for part in outer.body):
                continue
            if handler := end_handler(facts, outer):
                return None if may_end_out_of_sight(frame, around[:index]) else _Catch(outer, handler)
        if may_end_out_of_sight(frame, around):
            return None
    return _Catch()


def _can_catch_stop_iteration(facts: Facts, catch: _Catch, other_takes: set[ast.AST]) -> bool:
    """Whether the handler would go on catching what it caught, and nothing else."""
    block, handler = catch
    if block is None or handler is None:
        return True
    calls = _calls(facts, block)
    if any(call in other_takes or word_of(call.func) in ("next", "__next__") for call in calls):
        return False
    if facts.readers.get(handler) or any(isinstance(node, ast.Raise) for node in ast.walk(handler)):
        return False
    return caught_by(facts, handler.type) in ({END}, {"Exception"}, {"BaseException"})


def _calls(facts: Facts, block: ast.Try) -> list[ast.Call]:
    """Those in its body, and those with effects in the functions that the body calls."""
    calls = [node for node in own_nodes(block.body) if isinstance(node, ast.Call)]
    frames = [frame for call in calls for callee in facts.callees(call) for frame in callee.below()]
    return calls + [node for frame in frames for node in frame.effects if isinstance(node, ast.Call)]
