"""With no threads to stop, a request to stop matters only if it ends a loop, or carries an error to `join`.

while not coord.should_stop():              while True:
    if work() < 0:                              if work() < 0:
        coord.request_stop()                        break
"""

import ast

from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.analysis.values import Method, Plumbing, atoms
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import Facts
from migrate_tfdata.passes.blocks import loop_round

_PLAIN_LOOP = "end the loop with `break`, and let errors pass"


def keep_stop_requests(builder: Builder) -> None:
    facts = builder.facts
    for statement in sorted(builder.graph.removal.statements, key=position):
        if not isinstance(statement, ast.Expr) or not isinstance(call := statement.value, ast.Call):
            continue
        for method in filter(_is_of_coordinator, atoms(facts.value(call.func), Method)):
            if method.name == "request_stop":
                _keep_request(builder, statement, call)
            elif method.name not in ("join", "stop"):
                raise facts.refusal(call, f"the coordinator's `{method.name}` has no eager form", _PLAIN_LOOP)


def _is_of_coordinator(method: Method) -> bool:
    return isinstance(method.receiver, Plumbing) and method.receiver.kind in ("threads", "supervisor")


def _keep_request(builder: Builder, statement: ast.stmt, call: ast.Call) -> None:
    facts = builder.facts
    carries_error = bool(call.args or call.keywords)
    if carries_error and not _ends_a_handler(facts, statement):
        raise facts.refusal(call, "this hands the coordinator an error to raise later", _PLAIN_LOOP)
    loop = _loop_that_asks(builder, statement)
    if loop and not _ends_the_turn(facts, loop, statement):
        raise facts.refusal(call, "this asks a loop to stop later", _PLAIN_LOOP)
    if not loop and _stops_an_outer_loop(builder, statement):
        raise facts.refusal(call, "this asks a loop further out to stop", _PLAIN_LOOP)
    if loop or carries_error:
        builder.graph.removal.stop_requests[statement] = loop


def _ends_a_handler(facts: Facts, statement: ast.stmt) -> bool:
    handler = facts.parent(statement)
    return isinstance(handler, ast.ExceptHandler) and bool(handler.type) and handler.body[-1] is statement


def _loop_that_asks(builder: Builder, statement: ast.stmt) -> ast.For | ast.While | None:
    """The loop round a request, if it asks whether to stop and has the same coordinator in each turn."""
    loop = loop_round(builder.facts, statement)
    return loop if loop and _asks(builder, loop) else None


def _stops_an_outer_loop(builder: Builder, statement: ast.stmt) -> bool:
    """Whether a loop that asks is running, in this function or in one that calls it."""
    frames = builder.facts.frames[builder.facts.scope(statement)]
    sites = (frame.statements[statement] for frame in frames if statement in frame.statements)
    return any(_asks(builder, loop) for site in sites for _, loop in site.loops)


def _asks(builder: Builder, loop: ast.AST) -> bool:
    asks = any(builder.facts.is_inside(test, loop) for test in builder.graph.removal.stop_tests)
    return asks and "Coordinator" not in ast.unparse(loop)


def _ends_the_turn(facts: Facts, loop: ast.For | ast.While, statement: ast.stmt) -> bool:
    around = facts.ancestors(statement)
    holders = [statement, *(one for one in around[: around.index(loop)] if isinstance(one, ast.stmt))]
    return isinstance(loop, ast.While) and all(facts.block(holder)[-1] is holder for holder in holders)
